/* The paths through which libdrm finds a GPU. The machine's own GPUs and tracing are hidden. */
#include "simulator/node/node.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define PRIMARY "/dev/dri/card0"
#define RENDER "/dev/dri/renderD128"
#define PCI "/sys/dev/char/226:*/device"

/* The first pattern that matches decides. */
static const struct {
    const char *pattern;
    struct node_file file;
} files[] = {
    {"/dev/dri", {FILE_FOLDER}},
    {"/dev/dri/", {FILE_FOLDER}},
    {PRIMARY, {FILE_NODE, .minor = NODE_PRIMARY_MINOR}},
    {RENDER, {FILE_NODE, .minor = NODE_RENDER_MINOR}},
    {"/dev/dri/*", {FILE_MISSING}},
    {"/dev/kfd", {FILE_MISSING}},
    {"/dev/nvidia*", {FILE_MISSING}},
    {"/dev/dxg", {FILE_MISSING}},
    {PCI, {FILE_FOLDER}},
    {PCI "/drm", {FILE_FOLDER}},
    {PCI "/subsystem", {FILE_LINK, .text = "../../../bus/pci"}},
    {PCI "/uevent", {FILE_TEXT, .text = "DRIVER=amdgpu\nPCI_SLOT_NAME=" NODE_PCI_SLOT "\n"}},
    {PCI "/vendor", {FILE_TEXT, .text = "0x1002\n"}},
    {PCI "/subsystem_vendor", {FILE_TEXT, .text = "0x1002\n"}},
    {PCI "/subsystem_device", {FILE_TEXT, .text = "0x0e3a\n"}},
    {"/sys/dev/char/226:*", {FILE_MISSING}},
    {"/sys/class/drm*", {FILE_MISSING}},
    {"/sys/kernel/tracing*", {FILE_MISSING}},
    {"/sys/kernel/debug*", {FILE_MISSING}},
};

static bool matches(const char *pattern, const char *path)
{
    return fnmatch(pattern, path, 0) == 0;
}

static struct node_file number_file(uint32_t value)
{
    struct node_file file = {FILE_TEXT};

    snprintf(file.text, sizeof(file.text), "%#06x\n", value);
    return file;
}

/* The client whose descriptor `path` names, if it lies in `folder`. */
static struct client *client_at(const char *path, const char *folder)
{
    char *end;

    if (!path || strncmp(path, folder, strlen(folder)) != 0)
        return NULL;
    path += strlen(folder);

    long fd = strtol(path, &end, 10);

    return end > path && !*end ? client_find((int)fd) : NULL;
}

static struct node_file find(const char *path)
{
    struct client *client;

    if ((client = client_at(path, "/proc/self/fdinfo/")))
        return (struct node_file){FILE_FDINFO, .client = client};
    if ((client = client_at(path, "/proc/self/fd/")))
        return client->minor == NODE_RENDER_MINOR ? (struct node_file){FILE_LINK, .text = RENDER}
                                                  : (struct node_file){FILE_LINK, .text = PRIMARY};
    if (!path || (strncmp(path, "/dev/", 5) != 0 && strncmp(path, "/sys/", 5) != 0))
        return (struct node_file){FILE_REAL};

    if (matches(PCI "/device", path))
        return number_file(profile_current()->chip->device_id);
    if (matches(PCI "/revision", path))
        return number_file(profile_current()->chip->pci_revision);
    for (size_t i = 0; i < LENGTH(files); i++) {
        if (matches(files[i].pattern, path))
            return files[i].file;
    }
    return (struct node_file){FILE_REAL};
}

struct node_file node_file_find(const char *path)
{
    struct node_file file = find(path);

    if (file.kind != FILE_REAL)
        hook_file(path, &file);
    return file;
}

/* Each open gets a copy of its own, so what is written to it is forgotten. */
static int open_text(const struct node_file *file, int flags)
{
    char text[1024] = "";
    FILE *out = fmemopen(text, sizeof(text), "w");

    if (!out)
        return -1;
    if (file->kind == FILE_FDINFO)
        client_print_fdinfo(file->client, out);
    else
        fputs(file->text, out);
    fclose(out);

    int fd = memfd_create("text", flags & O_CLOEXEC ? MFD_CLOEXEC : 0);

    if (fd >= 0 && pwrite(fd, text, strlen(text), 0) < 0) {
        close(fd);
        return -1;
    }
    return fd;
}

int node_file_open(const struct node_file *file, int flags)
{
    if (file->open_error) {
        errno = file->open_error;
        return -1;
    }
    switch (file->kind) {
    case FILE_NODE:
        return client_open(file->minor, flags);
    case FILE_TEXT:
    case FILE_FDINFO:
        return open_text(file, flags);
    case FILE_ELSEWHERE:
        return open(file->text, flags);
    default:
        errno = file->kind == FILE_MISSING ? ENOENT : EISDIR;
        return -1;
    }
}
