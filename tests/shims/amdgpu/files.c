#include "simulator/node/next.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/shims/amdgpu/extras.h"

#define RADV_INSTANCE "/sys/kernel/tracing/instances/amd_rmv"

static bool matches(const char *pattern, const char *path)
{
    return fnmatch(pattern, path, 0) == 0;
}

/* Without a simulated tracefs, RADV finds its pipes empty. */
static struct node_file file_of_radvs_tracer(const char *path)
{
    const char *tracefs = getenv("AMDGPU_NODE_TRACEFS");
    struct node_file file = {FILE_TEXT};

    if (matches(RADV_INSTANCE, path)) {
        file.kind = FILE_FOLDER;
    } else if (matches(RADV_INSTANCE "/events/amdgpu/*/id", path)) {
        strcpy(file.text, "1500\n");
    } else if (matches(RADV_INSTANCE "/per_cpu/*", path) && tracefs && *tracefs) {
        file.kind = FILE_ELSEWHERE;
        snprintf(file.text, sizeof(file.text), "%s/instances/amd_rmv%s", tracefs,
                 path + strlen(RADV_INSTANCE));
    }
    return file;
}

/* Unloading RADV loses what its globals point to, and LeakSanitizer then blames another library. */
static void pin_radv_under_leak_checks(void)
{
    if (dlsym(RTLD_DEFAULT, "__lsan_do_leak_check"))
        dlopen("libvulkan_radeon.so", RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

void hook_file(const char *path, struct node_file *file)
{
    if (file->kind == FILE_NODE)
        pin_radv_under_leak_checks();

    if (matches(RADV_INSTANCE "*", path))
        *file = file_of_radvs_tracer(path);
    else if (matches("/dev/dri*", path) && fault_strikes(FAULT_NO_NODE))
        *file = (struct node_file){FILE_MISSING};
    else if (file->kind == FILE_NODE && fault_strikes(FAULT_NO_PERMISSION))
        file->open_error = EACCES;
    else if (file->kind == FILE_FDINFO && fault_strikes(FAULT_NO_FDINFO))
        *file = (struct node_file){FILE_TEXT, .text = "pos:\t0\nflags:\t02100002\n"};
}

#pragma GCC visibility push(default)

int mkdir(const char *path, mode_t mode)
{
    if (node_file_find(path).kind != FILE_REAL)
        return fail(EACCES);
    if (NEXT(mkdir)(path, mode))
        return -1;
    if (ftrace_is_instance(path))
        ftrace_fill_instance(path);
    return 0;
}

int rmdir(const char *path)
{
    if (node_file_find(path).kind != FILE_REAL)
        return fail(EACCES);
    return ftrace_is_instance(path) ? ftrace_remove_instance(path) : NEXT(rmdir)(path);
}
