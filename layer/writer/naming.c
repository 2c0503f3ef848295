#include "layer/writer/naming.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/containers/hash.h"
#include "base/text/utf8.h"
#include "layer/process/log.h"
#include "layer/process/process.h"
#include "layer/process/supervisor.h"
#include "layer/writer/host.h"
#include "settings/output.h"
#include "trace/occupant.h"
#include "trace/run_lock.h"

#define MAX_ATTEMPTS 1000

/* Set with the first claim. */
PER_PROCESS static struct {
    char output[PATH_MAX]; /* What the names of all this process's files are made from. */
    char label[sizeof((struct trace_identity *)0)->label];
    char program[sizeof((struct trace_process *)0)->name];
} own;

bool naming_trigger_path(char path[static PATH_MAX], const struct recorder *recorder,
                         unsigned number)
{
    return output_variant_path(path, recorder->output, &(struct output_variant){.trigger = number});
}

static bool candidate(char path[static PATH_MAX], const char *wanted, unsigned attempt,
                      unsigned gpu, const char *suffix)
{
    const struct output_variant variant = {attempt, getpid(), gpu, .suffix = suffix};
    return output_variant_path(path, wanted, &variant);
}

static bool written_in_our_lifetime(const char *path)
{
    struct stat status;
    if (lstat(path, &status))
        return false;
    const uint64_t written = status.st_mtim.tv_sec * NS_PER_SECOND + status.st_mtim.tv_nsec;
    return written > host_start_time() && written <= clock_ns(CLOCK_REALTIME) + NS_PER_SECOND;
}

/* Whether a process that has ended, but was alive with this one or in its run, wrote there. */
static bool was_used_recently(const struct recorder *recorder)
{
    char first_trigger[PATH_MAX];
    return written_in_our_lifetime(recorder->output) || supervisor_has_output(recorder->output) ||
           (naming_trigger_path(first_trigger, recorder, 1) &&
            written_in_our_lifetime(first_trigger));
}

/* %l and %e lose characters, so two labels or programs can come out as one name. */
static bool is_of_other_test(const struct trace_info *info)
{
    const char *pattern = process_settings()->output;
    const bool by_label = output_has_placeholder(pattern, 'l');
    const bool by_program = output_has_placeholder(pattern, 'e') || (by_label && !*own.label);
    return *info->process.name && ((by_label && strcmp(info->identity.label, own.label) != 0) ||
                                   (by_program && strcmp(info->process.name, own.program) != 0));
}

/* Whether the capture or journal at `path` keeps its name although its process has ended. */
static bool keeps_name(const struct trace_info *info, const char *path)
{
    return is_of_other_test(info) || trace_run_is_live(info->process.run_id, path);
}

static bool is_trigger_file(const struct trace_occupant *occupant, const char *path)
{
    return occupant->extent.ended == TRACE_ENDED_TRIGGER && output_is_numbered(path);
}

/* Renames another output's trigger file, such as a.1.rmv, when the user asks for that very name. */
static bool move_aside(const char *path, unsigned pid)
{
    char other[PATH_MAX];
    struct file *file;
    const bool moved = !file_open(&file, path, O_RDONLY | O_NOFOLLOW) &&
                       output_variant_path(other, path, &(struct output_variant){1, pid}) &&
                       !file_publish_new(file, other);
    file_close(&file);
    if (moved)
        log_message(LOG_LEVEL_WARNING, "%s was a trigger's file, which is now %s", path, other);
    return moved;
}

/* Returns whether the file at `path`, if there is one, may be replaced at the end. */
static bool make_way(const char *path)
{
    struct trace_occupant occupant;
    trace_occupant_find(&occupant, path);
    if (occupant.kind == TRACE_OCCUPANT_OTHER) {
        log_message(LOG_LEVEL_WARNING,
                    "%s is not a capture, so it is kept and another name is used", path);
        return false;
    }
    if (!is_trigger_file(&occupant, path))
        return !keeps_name(&occupant.info, path);
    return !trace_run_is_live(occupant.info.process.run_id, path) &&
           move_aside(path, occupant.info.process.pid);
}

static bool journal_keeps_name(const char *path)
{
    struct trace_journal_header header;
    struct error error;
    return !trace_journal_peek(&header, path, &error) && keeps_name(&header.info, path);
}

/* Tries for the name in recorder->output, whose lock is on the file `path`. Returns 0 with that
 * file as the new *journal, or as recorder->name_claim if a crash left it; -EEXIST if the name is
 * another's; or another -errno. */
static int try_name(struct recorder *recorder, const char *path, struct file **journal)
{
    const int result = file_create(journal, path, 0600);
    if (result && (result != -EEXIST || written_in_our_lifetime(path) || journal_keeps_name(path)))
        return result;
    if (result && file_open(&recorder->name_claim, path, O_RDWR | O_NOFOLLOW))
        return -EEXIST;

    if (trace_journal_claim_name(*journal ? *journal : recorder->name_claim) &&
        !was_used_recently(recorder) && make_way(recorder->output))
        return 0;
    if (*journal)
        file_unlink(*journal);
    file_close(journal);
    file_close(&recorder->name_claim);
    return -EEXIST;
}

static bool is_taken_by_other_test(const char *output)
{
    char journal[PATH_MAX];
    struct trace_occupant occupant;
    struct trace_journal_header header;
    struct error error;
    trace_occupant_find(&occupant, output);
    return (is_of_other_test(&occupant.info) && !is_trigger_file(&occupant, output)) ||
           (candidate(journal, output, 0, 0, TRACE_JOURNAL_SUFFIX) &&
            !trace_journal_peek(&header, journal, &error) && is_of_other_test(&header.info));
}

/* The second test to come out as one name adds a hash to it. That is the same in every run, so each
 * replaces its own earlier capture. */
static void choose_output(const char *wanted, const struct trace_info *info)
{
    memcpy(own.label, info->identity.label, sizeof own.label);
    text_clean(own.program, sizeof own.program, info->process.name, sizeof info->process.name);
    const uint64_t hash = *own.label ? hash_bytes(0, own.label, strlen(own.label))
                                     : hash_bytes(UINT32_MAX, own.program, strlen(own.program));
    const struct output_variant tagged = {.tag = (uint32_t)hash | 1};
    if (!output_variant_path(own.output, wanted, &tagged) ||
        (access(own.output, F_OK) && !is_taken_by_other_test(wanted)))
        snprintf(own.output, sizeof own.output, "%s", wanted);
}

int naming_claim(struct recorder *recorder, const struct trace_info *info, struct file **journal,
                 struct error *error)
{
    const char *wanted = process_output(error);
    const unsigned gpu = recorder->gpu.info.index;
    *journal = NULL;
    if (!wanted)
        return -1;
    if (path_is_special(wanted))
        return error_set(error, EINVAL, "the output %s is not a regular file", wanted);

    if (!*own.output)
        choose_output(wanted, info);
    wanted = own.output;

    int result = file_make_folders(wanted);
    for (unsigned attempt = 0; !*journal && (!result || result == -EEXIST); attempt++) {
        char path[PATH_MAX];
        if (attempt == MAX_ATTEMPTS)
            break;
        if (!candidate(path, wanted, attempt, gpu, TRACE_JOURNAL_SUFFIX)) {
            result = -ENAMETOOLONG;
        } else if (recorder->name_claim) {
            /* The name is ours, but a crashed run's journal stays: ours takes the next free one. */
            if (!(result = file_create(journal, path, 0600)))
                trace_journal_claim_name(*journal);
        } else {
            candidate(recorder->output, wanted, attempt, gpu, "");
            result = try_name(recorder, path, journal);
        }
    }
    return *journal ? 0 : error_set_errno(error, -result, "cannot write %s", wanted);
}

static bool has_journal(const char *output)
{
    char journal[PATH_MAX];
    return candidate(journal, output, 0, 0, TRACE_JOURNAL_SUFFIX) && !access(journal, F_OK);
}

/* Files can appear while the program runs, and nobody claims a trigger's name. A trigger's file
 * replaces only another trigger's, and an output never does. */
static bool may_replace(const struct trace_occupant *occupant, const char *path, bool by_trigger)
{
    if (occupant->kind == TRACE_OCCUPANT_OTHER || (by_trigger && has_journal(path)))
        return false;
    return occupant->kind == TRACE_OCCUPANT_NONE ||
           (is_trigger_file(occupant, path) == by_trigger && !keeps_name(&occupant->info, path));
}

int naming_publish(const struct recorder *recorder, struct file *file, enum trace_ending ended,
                   char path[static PATH_MAX])
{
    char wanted[PATH_MAX];
    memcpy(wanted, path, strlen(path) + 1);
    if (path_is_special(wanted))
        return -EEXIST;

    const unsigned attempts = ended == TRACE_ENDED_RUNNING ? 1 : MAX_ATTEMPTS;
    int result = -EEXIST;
    for (unsigned attempt = 0; attempt < attempts && result == -EEXIST; attempt++) {
        struct trace_occupant occupant;
        if (!candidate(path, wanted, attempt, 0, ""))
            return -ENAMETOOLONG;
        trace_occupant_find(&occupant, path);
        if (occupant.info.id == recorder->id ||
            (attempt ? !occupant.exists
                     : may_replace(&occupant, path, ended == TRACE_ENDED_TRIGGER)))
            result = occupant.exists ? file_publish(file, path) : file_publish_new(file, path);
    }
    if (!result && strcmp(path, wanted) != 0)
        log_message(LOG_LEVEL_WARNING, "%s is taken by a file that must be kept, so %s is written",
                    wanted, path);
    return result;
}

void naming_remove_output(const struct recorder *recorder)
{
    struct trace_occupant occupant;
    trace_occupant_find(&occupant, recorder->output);
    if (occupant.info.id == recorder->id)
        unlink(recorder->output);
}
