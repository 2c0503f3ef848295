#include "cli/input/process.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/program/memory.h"
#include "base/program/message.h"
#include "base/text/phrase.h"
#include "base/text/slice.h"
#include "trace/journal/journal.h"

/* For the process to take up the request. Writing the file may take any time. */
#define ANSWER_TIMEOUT_MS 5000

/* Returns 0 for anything but a plain, positive number. */
static pid_t parse_pid(const char *text)
{
    const long long pid = text[strspn(text, "0123456789")] ? 0 : strtoll(text, NULL, 10);
    return pid <= INT_MAX ? (pid_t)pid : 0;
}

/* The one character that the kernel escapes in a map's path. */
static void restore_newlines(char *path)
{
    for (char *at = path; (at = strstr(at, "\\012"));) {
        *at++ = '\n';
        memmove(at, at + 3, strlen(at + 3) + 1);
    }
}

/* In another mount namespace the same path may be another file, or none. */
static char *path_from_here(const char *task, const char *path)
{
    struct stat here, there;
    char *through_root = new_text("%s/root%s", task, path);
    if (!stat(through_root, &there) &&
        (stat(path, &here) || here.st_dev != there.st_dev || here.st_ino != there.st_ino))
        return through_root;
    free(through_root);
    return new_text("%s", path);
}

/* Returns as process_journals_add() does, or -ENODATA for a thread that has ended. */
static int add_from_maps(struct process_journals *journals, pid_t pid, const char *task)
{
    FILE *maps = fopen(phrase("%s/maps", task).text, "re");
    if (!maps)
        return errno == ENOENT ? -ENODATA : -errno;

    int result = -ENODATA;
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, maps) > 0;) {
        result = result == -ENODATA ? 0 : result;
        line[strcspn(line, "\n")] = 0;
        const char *access = strchr(line, ' ');
        char *path = strchr(line, '/');
        if (!path || !access)
            continue;
        restore_newlines(path);
        const bool named = ends_with(path, TRACE_JOURNAL_SUFFIX);
        const bool deleted = ends_with(path, TRACE_JOURNAL_SUFFIX " (deleted)");
        if (!strncmp(access, " rw-s ", 6))
            journals->maps_queue |= named || deleted || strstr(path, TRACE_QUEUE_PREFIX) == path;
        /* The layer keeps one shared mapping without access of each journal. */
        if (strncmp(access, " ---s ", 6) != 0)
            continue;
        if (named)
            *APPEND(journals->at, journals->count) =
                (struct process_journal){pid, path_from_here(task, path)};
        else if (deleted)
            result = -ESTALE;
    }
    fclose(maps);
    free(line);
    return result;
}

int process_journals_add(struct process_journals *journals, pid_t pid)
{
    DIR *tasks = opendir(phrase("/proc/%d/task", pid).text);
    if (!tasks)
        return errno == ENOENT ? -ESRCH : -errno;

    /* Any living thread will do. The first need not be one. */
    int result = -ENODATA;
    for (const struct dirent *entry; result == -ENODATA && (entry = readdir(tasks));) {
        const struct phrase task = phrase("/proc/%d/task/%d", pid, parse_pid(entry->d_name));
        result = add_from_maps(journals, pid, task.text);
    }
    closedir(tasks);
    return result == -ENODATA ? -ESRCH : result;
}

void process_journals_close(struct process_journals *journals)
{
    for (size_t i = 0; i < journals->count; i++)
        free(journals->at[i].path);
    free(journals->at);
    *journals = (struct process_journals){0};
}

struct relative {
    pid_t pid, parent;
    bool descends;
};

/* Returns 0 for a process that has ended. */
static pid_t parent_of(pid_t pid)
{
    char text[1024];
    FILE *file = fopen(phrase("/proc/%d/stat", pid).text, "re");
    if (!file)
        return 0;
    text[fread(text, 1, sizeof text - 1, file)] = 0;
    fclose(file);

    /* "PID (NAME) STATE PARENT", and 16 fields later the number of threads. A process whose first
     * thread has ended looks like a zombie while its others run. */
    char state = 0, *at = strrchr(text, ')');
    if (!at || !at[1] || !(state = at[2]))
        return 0;
    const pid_t parent = (pid_t)strtol(at + 3, &at, 10);
    long threads = 0;
    for (int field = 0; field < 16; field++)
        threads = strtol(at, &at, 10);
    return state == 'Z' && threads <= 1 ? 0 : parent;
}

static int by_pid(const void *left, const void *right)
{
    return ((const struct relative *)left)->pid - ((const struct relative *)right)->pid;
}

pid_t *process_descendants(pid_t ancestor, size_t *count)
{
    struct relative *all = NULL;
    size_t total = 0;
    DIR *proc = opendir("/proc");
    for (const struct dirent *entry; proc && (entry = readdir(proc));) {
        const pid_t pid = parse_pid(entry->d_name), parent = pid ? parent_of(pid) : 0;
        if (parent)
            *APPEND(all, total) = (struct relative){pid, parent, parent == ancestor};
    }
    if (proc)
        closedir(proc);
    if (all)
        qsort(all, total, sizeof *all, by_pid);

    /* One pass finds them all, unless pids have wrapped around. */
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t i = 0; i < total; i++) {
            const struct relative *parent =
                bsearch(&(struct relative){all[i].parent}, all, total, sizeof *all, by_pid);
            if (parent && parent->descends && !all[i].descends)
                grew = all[i].descends = true;
        }
    }

    pid_t *descendants = NULL;
    *count = 0;
    for (size_t i = 0; i < total; i++) {
        if (all[i].descends)
            *APPEND(descendants, *count) = all[i].pid;
    }
    free(all);
    return descendants;
}

int process_journals_find(struct process_journals *journals, pid_t pid)
{
    int result = process_journals_add(journals, pid);
    if (!journals->count && result != -ESTALE) {
        size_t count;
        pid_t *descendants = process_descendants(pid, &count);
        for (size_t i = 0; i < count; i++) {
            if (process_journals_add(journals, descendants[i]) == -ESTALE)
                result = -ESTALE;
        }
        free(descendants);
    }
    return result;
}

bool process_journals_open(struct process_journals *journals, const char *operand)
{
    *journals = (struct process_journals){0};
    const pid_t pid = parse_pid(operand);
    if (!pid) {
        say_error("'%s' is not a process id", operand);
        return false;
    }

    const int result = process_journals_find(journals, pid);
    if (journals->count)
        return true;
    if (result == -ESRCH)
        say_error("there is no process %d", pid);
    else if (result == -ESTALE)
        say_error("the journal of process %d has been deleted", pid);
    else if (result)
        say_error("cannot look into process %d: %s", pid, strerror(-result));
    else
        say_error("neither process %d nor any of its children is being recorded: it was started "
                  "without the layer, or has created no Vulkan device yet",
                  pid);
    return false;
}

char *process_journal_trigger(const struct process_journal *journal, const char *name,
                              struct error *error)
{
    char written[TRACE_REQUEST_NAME_SIZE];
    if (trace_journal_trigger(journal->path, TRACE_REQUEST_FILE, name, ANSWER_TIMEOUT_MS, written,
                              error))
        return NULL;
    const int folder = (int)(strrchr(journal->path, '/') - journal->path);
    return new_text("%.*s/%s", folder, journal->path, written);
}

char *process_journal_mark(const struct process_journal *journal, const char *name,
                           struct error *error)
{
    char given[TRACE_REQUEST_NAME_SIZE];
    if (trace_journal_trigger(journal->path, TRACE_REQUEST_MARK, name, ANSWER_TIMEOUT_MS, given,
                              error))
        return NULL;
    return new_text("%s", given);
}
