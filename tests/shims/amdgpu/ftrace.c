/* The kernel's tracefs, as an ordinary folder that holds a folder `instances`. Making a folder in
 * that fills it with an instance's files. Its per-CPU pipes are plain files that grow by whole
 * pages of the kernel's ring buffer, so a reader never waits and takes nothing away. */
#include "tests/shims/amdgpu/extras.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define EVENT_FOLDER "events/amdgpu/amdgpu_vm_update_ptes"
#define EVENT_ID 1500
#define MAX_DESTINATIONS 32
#define OTHER_CLOCK_AHEAD UINT64_C(1000000000000) /* Of any clock but `mono`. */

/* From the kernel's ring buffer. */
#define MAX_SHORT_EVENT 112
#define TYPE_TIME_EXTEND 30
#define DELTA_BITS 27
#define MISSED_EVENTS (UINT64_C(1) << 31)

struct page {
    uint64_t time, commit;
    uint32_t words[(PAGE_BYTES - 16) / 4];
};

struct common_fields {
    uint16_t type;
    uint8_t flags, preempt_count;
    int32_t pid;
};

/* X(C's type, the kernel's, name) */
#define FIELDS(X)                      \
    X(uint64_t, "u64", start)          \
    X(uint64_t, "u64", end)            \
    X(uint64_t, "u64", flags)          \
    X(uint32_t, "unsigned int", nptes) \
    X(uint64_t, "u64", incr)           \
    X(int32_t, "pid_t", pid)           \
    X(uint64_t, "u64", vm_ctx)         \
    X(uint32_t, "__data_loc u64[]", dst)

struct own_fields {
#define X(type, kernels, name) type name;
    FIELDS(X)
#undef X
    char destinations[8 * MAX_DESTINATIONS]; /* Unaligned, as in the kernel. */
};

/* Where the event's own fields start. */
static size_t fields_offset(void)
{
    return sizeof(struct common_fields) + (fault_is_chosen(FAULT_MOVED_FIELDS) ? 24 : 0);
}

static const char *tracefs(void)
{
    const char *folder = getenv("AMDGPU_NODE_TRACEFS");

    return folder && *folder ? folder : NULL;
}

/* ---- Instances ------------------------------------------------------------------------------ */

bool ftrace_is_instance(const char *path)
{
    char copy[PATH_MAX], instances[PATH_MAX];
    struct stat parent, wanted;

    if (!tracefs())
        return false;
    snprintf(copy, sizeof(copy), "%s", path);
    snprintf(instances, sizeof(instances), "%s/instances", tracefs());
    return !stat(dirname(copy), &parent) && !stat(instances, &wanted) &&
           parent.st_dev == wanted.st_dev && parent.st_ino == wanted.st_ino;
}

static FILE *create(const char *instance, const char *name)
{
    char path[PATH_MAX];

    snprintf(path, sizeof(path), "%s/%s", instance, name);
    for (char *slash = path + strlen(instance); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdirat(AT_FDCWD, path, 0755);
    }

    FILE *file = fopen(path, "we");

    if (!file)
        abort();
    return file;
}

static void create_text(const char *instance, const char *name, const char *text)
{
    FILE *file = create(instance, name);

    fputs(text, file);
    fclose(file);
}

static void create_format(const char *instance)
{
    FILE *out = create(instance, EVENT_FOLDER "/format");

    fprintf(out,
            "name: amdgpu_vm_update_ptes\nID: %d\nformat:\n"
            "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
            "\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
            "\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;\n"
            "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n",
            EVENT_ID);
#define X(type, kernels, name)                                                           \
    fprintf(out, "\tfield:%s %s;\toffset:%zu;\tsize:%zu;\tsigned:%d;\n", kernels, #name, \
            fields_offset() + offsetof(struct own_fields, name), sizeof(type), (type)-1 < 1);
    FIELDS(X)
#undef X
    fputs("\nprint fmt: \"start:0x%010llx dst:\\n%s\", REC->start, "
          "__print_array(__get_dynamic_array(dst), REC->nptes, 8)\n",
          out);
    fclose(out);
}

void ftrace_fill_instance(const char *instance)
{
    create_text(instance, "trace_clock", "[local] global counter uptime perf mono mono_raw boot\n");
    create_text(instance, "tracing_on", "1\n");
    create_text(instance, "options/overwrite", "1\n");
    create_text(instance, "events/header_page",
                "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
                "\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"
                "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
                "\tfield: char data;\toffset:16;\tsize:4080;\tsigned:1;\n");
    for (long cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF) || cpu < 2; cpu++) {
        char name[64];

        snprintf(name, sizeof(name), "per_cpu/cpu%ld/trace_pipe_raw", cpu);
        create_text(instance, name, "");
    }
    if (fault_is_chosen(FAULT_NO_EVENT))
        return;
    create_text(instance, EVENT_FOLDER "/enable", "0\n");
    create_format(instance);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    return unlinkat(AT_FDCWD, path, type == FTW_DP ? AT_REMOVEDIR : 0);
}

/* Whether this process has one of its files open. The kernel would ask that of all. */
static bool is_busy(const char *instance)
{
    char folder[PATH_MAX], target[PATH_MAX];
    glob_t descriptors;
    bool busy = false;

    if (!realpath(instance, folder) || glob("/proc/self/fd/*", 0, NULL, &descriptors))
        return false;
    for (size_t i = 0; i < descriptors.gl_pathc; i++) {
        ssize_t length = readlink(descriptors.gl_pathv[i], target, sizeof(target));

        busy |= length > (ssize_t)strlen(folder) && !strncmp(target, folder, strlen(folder)) &&
                target[strlen(folder)] == '/';
    }
    globfree(&descriptors);
    return busy;
}

int ftrace_remove_instance(const char *instance)
{
    if (!is_busy(instance))
        return nftw(instance, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    errno = EBUSY;
    return -1;
}

/* ---- Events --------------------------------------------------------------------------------- */

/* All under node_lock. */
static struct page page;
static uint64_t last_time;
static unsigned pages_written;
static bool missed;

static bool holds(const char *instance, const char *name, const char *start)
{
    char path[PATH_MAX + 64], text[8] = "";

    snprintf(path, sizeof(path), "%s/%s", instance, name);

    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool found =
        fd >= 0 && read(fd, text, sizeof(text) - 1) > 0 && strncmp(text, start, strlen(start)) == 0;

    if (fd >= 0)
        close(fd);
    return found;
}

static void write_page(const char *instance)
{
    char path[PATH_MAX + 64];
    struct page copy = page;
    /* Two CPUs take turns, but RADV reads only as many as one socket has. */
    unsigned cpu = strstr(instance, "/instances/amd_rmv") ? 0 : pages_written % 2;

    if (!holds(instance, "tracing_on", "1") || !holds(instance, EVENT_FOLDER "/enable", "1"))
        return;
    copy.time += holds(instance, "trace_clock", "mono") ? 0 : OTHER_CLOCK_AHEAD;
    copy.commit |= missed && holds(instance, "options/overwrite", "1") ? MISSED_EVENTS : 0;
    snprintf(path, sizeof(path), "%s/per_cpu/cpu%u/trace_pipe_raw", instance, cpu);

    int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);

    if (fd >= 0 && (write(fd, &copy, sizeof(copy)) != sizeof(copy) || close(fd)))
        abort();
}

void ftrace_flush(void)
{
    char path[PATH_MAX];
    DIR *instances;

    if (!page.commit)
        return;
    snprintf(path, sizeof(path), "%s/instances", tracefs());
    if ((instances = opendir(path))) {
        for (const struct dirent *entry; (entry = readdir(instances));) {
            snprintf(path, sizeof(path), "%s/instances/%s", tracefs(), entry->d_name);
            if (entry->d_name[0] != '.')
                write_page(path);
        }
        closedir(instances);
    }
    page = (struct page){0};
    pages_written++;
    missed = false;
}

/* Returns room for an event of `size` bytes, behind its header. */
static char *reserve(size_t size)
{
    struct timespec clock;

    if (page.commit + size + 16 > sizeof(page.words))
        ftrace_flush();
    clock_gettime(CLOCK_MONOTONIC, &clock);

    uint64_t now = (uint64_t)clock.tv_sec * 1000000000 + (uint64_t)clock.tv_nsec;
    uint64_t delta = page.commit ? now - last_time : 0;
    uint32_t *word = page.words + page.commit / 4;

    if (!page.commit)
        page.time = now;
    last_time = now;
    if (delta >> DELTA_BITS) {
        *word++ = TYPE_TIME_EXTEND | (uint32_t)delta << 5;
        *word++ = (uint32_t)(delta >> DELTA_BITS);
        delta = 0;
    }
    *word++ = (size <= MAX_SHORT_EVENT ? size / 4 : 0) | (uint32_t)delta << 5;
    if (size > MAX_SHORT_EVENT)
        *word++ = size + 4;
    page.commit = (uint64_t)(word - page.words) * 4 + size;
    return (char *)word;
}

void ftrace_update_ptes(const struct client *client, const struct pte_run *run)
{
    const uint64_t entries = run->size / run->step;
    const struct common_fields common = {EVENT_ID, .pid = gettid()};
    struct own_fields fields = {
        .start = run->address / PAGE_BYTES,
        .end = (run->address + run->size) / PAGE_BYTES,
        .flags = run->flags,
        .nptes = entries < MAX_DESTINATIONS ? entries : MAX_DESTINATIONS,
        .incr = run->step,
        .pid = client->submissions ? getpid() : 0, /* The kernel learns it at the first. */
        .vm_ctx = (uint64_t)getpid() << 16 | client->id,
    };
    const size_t array = offsetof(struct own_fields, destinations), length = 8 * fields.nptes;

    if (!tracefs())
        return;
    if (fault_is_chosen(FAULT_LOST_EVENTS) && run->flags & PTE_SYSTEM && entries >= 512) {
        ftrace_flush();
        missed = true;
        return;
    }
    fields.dst = length << 16 | (fields_offset() + array);
    for (size_t i = 0; i < fields.nptes; i++)
        memcpy(fields.destinations + 8 * i, &(uint64_t){run->physical + i * run->step}, 8);

    char *event = reserve(fields_offset() + array + length);

    memcpy(event, &common, sizeof(common));
    memcpy(event + fields_offset(), &fields, array + length);
}
