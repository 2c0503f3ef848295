#include "cli/recover/recover.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/symbols/rewrite.h"
#include "base/program/memory.h"
#include "base/program/message.h"
#include "base/program/path.h"
#include "base/program/status.h"
#include "base/system/clock.h"
#include "settings/output.h"
#include "trace/journal/journal.h"
#include "trace/journal/queue_files.h"
#include "trace/occupant.h"
#include "trace/open.h"
#include "trace/run_lock.h"
#include "trace/run_log.h"

/* What has the name that a journal is to be converted to. */
enum occupant {
    OCCUPANT_NONE,
    OCCUPANT_REPLACEABLE,
    OCCUPANT_OTHER,
    OCCUPANT_FULLER,   /* The same run, with events that the journal has lost. */
    OCCUPANT_FINISHED, /* All of that run, from a recovery that got as far as deleting the queue. */
};

static bool predates(const struct stat *file, const struct trace_process *process)
{
    return (uint64_t)file->st_mtim.tv_sec * NS_PER_SECOND + file->st_mtim.tv_nsec <
           process->start_realtime;
}

static enum occupant compare_with_journal(const struct trace_extent *file,
                                          const struct trace_extent *journal)
{
    if (journal->loss == TRACE_LOSS_QUEUE_MISSING && file->ended == TRACE_ENDED_KILLED &&
        !file->loss)
        return OCCUPANT_FINISHED;
    return file->end_position > journal->end_position ? OCCUPANT_FULLER : OCCUPANT_REPLACEABLE;
}

/* `replace_empty` is for a name that was chosen for this capture, as with mktemp. */
static enum occupant occupant_of(const char *path, const struct trace_capture *journal,
                                 bool replace_older, bool replace_empty)
{
    struct trace_occupant file;
    struct stat status;
    trace_occupant_find(&file, path);
    if (!file.exists || lstat(path, &status))
        return OCCUPANT_NONE;
    if (file.kind != TRACE_OCCUPANT_CAPTURE)
        return file.kind == TRACE_OCCUPANT_NONE && replace_empty ? OCCUPANT_REPLACEABLE
                                                                 : OCCUPANT_OTHER;
    if (file.info.id == journal->info.id)
        return compare_with_journal(&file.extent, &journal->extent);
    return replace_older && predates(&status, &journal->info.process) ? OCCUPANT_REPLACEABLE
                                                                      : OCCUPANT_OTHER;
}

static bool names_folder(const char *output)
{
    return output[strlen(output) - 1] == '/' || path_is_folder(output);
}

static char *own_path(const struct trace_capture *journal, const char *path,
                      const struct recovery *recovery)
{
    const char *name = recovery->name ? recovery->name : trace_journal_output_name(journal);
    const char *folder = recovery->output, *slash = strrchr(path, '/');
    if (folder)
        return new_text("%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name);
    return new_text("%.*s%s", slash ? (int)(slash + 1 - path) : 0, path, name);
}

/* The name that was given, or else the first variant of the journal's own that is not another's. */
static char *choose_path(const struct trace_capture *journal, const char *path,
                         const struct recovery *recovery, enum occupant *occupant)
{
    const bool given = recovery->output && !names_folder(recovery->output);
    char *wanted = given ? new_text("%s", recovery->output) : own_path(journal, path, recovery);
    *occupant =
        occupant_of(wanted, journal, recovery->replace_older, given || recovery->replace_older);

    char other[PATH_MAX];
    struct output_variant variant = {.attempt = 1, .pid = journal->info.process.pid};
    for (; !given && *occupant == OCCUPANT_OTHER && output_variant_path(other, wanted, &variant);
         variant.attempt++) {
        if ((*occupant = occupant_of(other, journal, false, false)) != OCCUPANT_OTHER) {
            free(wanted);
            return new_text("%s", other);
        }
    }
    return wanted;
}

/* Sets *output to the file's path, also on failure. Returns 0, or -1 with `error` set. */
static int convert(struct trace_capture *journal, const char *path, const struct recovery *recovery,
                   char **output, struct error *error)
{
    struct file *file = NULL;
    int result = 0;
    /* The name is chosen again once the file is written: another recovery may have taken it. */
    for (bool done = false; !done && !result;) {
        enum occupant occupant;
        free(*output);
        *output = choose_path(journal, path, recovery, &occupant);
        if (occupant == OCCUPANT_OTHER) {
            result = error_set(error, EEXIST, "it exists, and is not a capture of the same run");
        } else if (occupant == OCCUPANT_FULLER) {
            result = error_set(error, EEXIST, "it holds more of the run than the journal does");
        } else if (occupant == OCCUPANT_FINISHED) {
            journal->extent.loss = TRACE_LOSS_NONE;
            done = true;
        } else if (!file) {
            result = symbols_write_temporary_rmv(&file, journal, *output, false, recovery->symbols,
                                                 error);
        } else {
            const int code = occupant == OCCUPANT_NONE ? file_publish_new(file, *output)
                                                       : file_publish(file, *output);
            done = !code;
            if (code && code != -EEXIST)
                result = error_set_errno(error, -code, "cannot write %s", *output);
        }
    }
    file_close(&file);
    return result;
}

/* The journal is about to go, so its successor must be on the disk and not only in the cache. */
static bool reach_disk(const char *path)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    const bool done = file >= 0 && (!fsync(file) || errno == EINVAL);
    if (file >= 0)
        close(file);
    return done;
}

/* A run that is waiting for this process's capture would otherwise find only that the journal has
 * gone. */
static void tell_runs(const char *logs, const struct trace_capture *journal, const char *output)
{
    char *absolute =
        logs && trace_run_id(logs) == journal->info.process.run_id ? realpath(output, NULL) : NULL;
    if (absolute)
        trace_run_logs_append(logs, TRACE_RUN_WROTE, journal->info.process.pid, absolute);
    free(absolute);
}

char *recover_journal(struct trace_capture *journal, const char *path,
                      const struct recovery *recovery)
{
    struct error error;
    if (journal->damage.code)
        say_error("%s: %s", path, journal->damage.message);
    char *output = NULL;
    int result = convert(journal, path, recovery, &output, &error);
    /* A forked child notes its loss first and then marks the file, if that is there by then. */
    if (!result && trace_journal_reread_loss(journal))
        result = convert(journal, path, recovery, &output, &error);
    if (!result) {
        tell_runs(recovery->run_logs, journal, output);
        /* A missing queue may yet turn up: in the container, or on the machine, that had it. */
        if (journal->damage.code || journal->extent.loss == TRACE_LOSS_QUEUE_MISSING)
            say("%s is kept, as not all of it could be converted", path);
        else if (!recovery->keep && reach_disk(output))
            trace_journal_remove(journal);
        return output;
    }
    say_error("cannot convert %s to %s: %s", path, output, error.message);
    free(output);
    return NULL;
}

static int recover_opened(struct trace_capture *journal, const char *path,
                          const struct recovery *recovery)
{
    char *output = recover_journal(journal, path, recovery);
    if (!output)
        return STATUS_NO_VERDICT;
    print_path(output);
    const uint32_t loss = journal->extent.loss;
    if (loss)
        say_warning("%s is incomplete: %s", output, trace_loss_explanation(loss));
    free(output);
    return loss ? STATUS_NO_VERDICT : STATUS_OK;
}

static int recover_file(const char *path, const struct recovery *recovery, bool in_folder)
{
    struct trace_capture *capture;
    struct error error;
    if (trace_capture_open_patiently(&capture, path, &error)) {
        if (in_folder && trace_capture_has_gone(path, &error))
            return STATUS_OK; /* Its process, or another recovery, has just finished it. */
        return say_error("%s: %s", path, error.message);
    }

    int status = STATUS_OK;
    const uint32_t pid = capture->info.process.pid;
    if (capture->origin != TRACE_FROM_JOURNAL)
        status = say_error("%s is an .rmv file already, not a journal", path);
    else if (!trace_journal_is_live(capture))
        status = recover_opened(capture, path, recovery);
    else if (in_folder)
        say("%s is left alone: process %u is still recording", path, pid);
    else
        status = say_error("%s: process %u is still recording; 'vkrmv trigger %u' captures it now",
                           path, pid, pid);
    trace_capture_close(&capture);
    return status;
}

static int looks_like_journal(const struct dirent *entry)
{
    const char *dot = strrchr(entry->d_name, '.');
    return entry->d_type != DT_DIR && dot && !strcmp(dot, TRACE_JOURNAL_SUFFIX);
}

static int recover_folder(const char *folder, const struct recovery *recovery)
{
    struct dirent **entries;
    const int count = scandir(folder, &entries, looks_like_journal, alphasort);
    if (count < 0)
        return say_error("%s: cannot read the folder: %s", folder, strerror(errno));

    int status = STATUS_OK;
    const bool too_many = count > 1 && recovery->output && !names_folder(recovery->output);
    if (too_many)
        status = say_error("%s holds %d journals, so --output must be a folder", folder, count);
    else if (!count) /* No error: a CI job may always end with this command. */
        say("%s holds no journal, so there is nothing to recover", folder);
    for (int i = 0; i < count; i++) {
        char *path = new_text("%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/",
                              entries[i]->d_name);
        if (!too_many && recover_file(path, recovery, true))
            status = STATUS_NO_VERDICT;
        free(path);
        free(entries[i]);
    }
    free(entries);
    return status;
}

int recover_operand(const char *operand, const struct recovery *recovery)
{
    if (path_is_folder(operand))
        return recover_folder(operand, recovery);
    char *journal = new_text("%s" TRACE_JOURNAL_SUFFIX, operand);
    const int status = recover_file(access(journal, F_OK) ? operand : journal, recovery, false);
    free(journal);
    return status;
}

static void report_or_remove_orphan(void *remove, const struct trace_queue_file *queue)
{
    if (queue->state != TRACE_QUEUE_FILE_ORPHAN)
        return;
    if (!*(bool *)remove)
        say("%s is the queue of %s, which is gone; unless that was moved, use --remove-orphans",
            queue->path, queue->journal);
    else if (unlink(queue->path))
        say_warning("cannot remove %s: %s", queue->path, strerror(errno));
    else
        say("removed %s, the queue of %s", queue->path, queue->journal);
}

void recover_orphans(bool remove)
{
    trace_queue_files_visit(report_or_remove_orphan, &remove);
}
