#include "cli/input/stale.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/program/memory.h"
#include "base/program/message.h"
#include "base/system/clock.h"
#include "base/text/slice.h"
#include "settings/output.h"
#include "trace/journal/journal.h"
#include "trace/occupant.h"
#include "trace/run_lock.h"

/* For a journal that cannot be read: whether its name and age fit a later run of that output. */
static bool may_follow(const char *journal, const char *output, uint64_t start_realtime)
{
    struct stat status;
    const size_t stem = output_stem_length(output);
    if (strncmp(journal, output, stem) != 0 || lstat(journal, &status) || !S_ISREG(status.st_mode))
        return false;
    const char *rest = journal + stem;
    if (*rest == '-' && isdigit((unsigned char)rest[1]))
        rest += strspn(rest, "-0123456789");
    return starts_with(rest, output + stem) &&
           !strcmp(rest + strlen(output + stem), TRACE_JOURNAL_SUFFIX) &&
           (uint64_t)status.st_mtim.tv_sec >= start_realtime / NS_PER_SECOND;
}

/* Looks at a journal beside the only input, which was opened as `output`. */
static bool consider_journal(struct inputs *inputs, const char *journal, const char *output)
{
    const struct trace_capture *capture = inputs->at[0].capture;
    const uint64_t start = capture->info.process.start_realtime;
    struct trace_journal_header header;
    struct error error;
    if (trace_journal_peek(&header, journal, &error)) {
        if (may_follow(journal, output, start)) {
            say_error("%s may be out of date: %s: %s", output, journal, error.message);
            inputs->outdated = inputs->unfinished = true;
        }
    } else if (header.info.id == capture->info.id) {
        if (capture->extent.ended == TRACE_ENDED_RUNNING)
            /* If the process has just ended, its journal is gone and the file is final. */
            return inputs_try_add(inputs, journal, &error) ||
                   inputs_add(inputs, error.code == ENOENT ? output : journal);
    } else if (!strcmp(header.output_name, basename(output)) &&
               header.info.process.start_realtime > start) {
        say_error("%s is out of date: a later run %s %s", output,
                  header.ended ? "did not finish, and left" : "is recording to", journal);
        inputs->outdated = inputs->unfinished = true;
    }
    return true;
}

static int is_named_journal(const struct dirent *entry)
{
    return ends_with(entry->d_name, TRACE_JOURNAL_SUFFIX);
}

/* A run's journal has another name if the usual one was taken, so all are looked at. */
static bool consider_journals_beside(struct inputs *inputs, const char *output)
{
    struct dirent **entries = NULL;
    const int folder_length = (int)(basename(output) - output);
    char *folder = new_text("%.*s.", folder_length, output);
    const int count = scandir(folder, &entries, is_named_journal, alphasort);
    bool good = true;
    for (int i = 0; i < count; i++) {
        char *journal = new_text("%.*s%s", folder_length, output, entries[i]->d_name);
        good = good && consider_journal(inputs, journal, output);
        free(journal);
        free(entries[i]);
    }
    free(entries);
    free(folder);
    return good;
}

/* Where a link leads, for the caller to free; NULL for any other file. */
static char *link_target(const char *path)
{
    struct stat status;
    return !lstat(path, &status) && S_ISLNK(status.st_mode) ? realpath(path, NULL) : NULL;
}

bool stale_consider_journals(struct inputs *inputs, const char *path)
{
    if (inputs->at[0].capture->origin == TRACE_FROM_JOURNAL)
        return true;

    char *target = link_target(path);
    const bool good = consider_journals_beside(inputs, path) &&
                      (!target || consider_journals_beside(inputs, target));
    free(target);
    if (inputs->at[0].capture->origin == TRACE_FROM_JOURNAL)
        say("the run went on after %s was written, so %s is read", path, inputs->at[0].path);
    else
        inputs->at[0].is_named = true;
    return good;
}

/* Whether `info` began after the capture at `path` had ended. The processes of one `vkrmv run` that
 * is over count as one run. */
static bool is_later_run(const struct trace_info *info, const struct trace_capture *capture,
                         const char *path)
{
    const struct trace_process *earlier = &capture->info.process;
    if (earlier->run_id && earlier->run_id == info->process.run_id &&
        !trace_run_is_live(earlier->run_id, path))
        return false;
    return info->process.start_realtime > earlier->start_realtime + capture->extent.end_time;
}

/* Returns whether `other`, a file beside `output`, is from a later run that wanted that name. */
static bool consider_neighbour(struct inputs *inputs, const struct trace_capture *capture,
                               const char *output, const char *other)
{
    struct trace_journal_header header;
    struct trace_occupant file = {0};
    struct error error;
    const bool is_journal = !trace_journal_peek(&header, other, &error);
    if (!is_journal)
        trace_occupant_find(&file, other);
    const struct trace_info *info = is_journal ? &header.info : &file.info;
    if (!output_is_fallback_name(is_journal ? header.output_name : basename(other),
                                 basename(output), info->process.pid) ||
        file.extent.ended == TRACE_ENDED_TRIGGER || !is_later_run(info, capture, output) ||
        inputs_find(inputs, info->id))
        return false;

    say_warning("%s is out of date: a later run found the name taken, and used %s", output, other);
    inputs->outdated = true;
    inputs->unfinished |= is_journal;
    return true;
}

static void find_later_run(struct inputs *inputs, const struct trace_capture *capture,
                           const char *output)
{
    const char *name = basename(output);
    const size_t stem = output_stem_length(name);
    char *folder = new_text("%.*s.", (int)(name - output), output);
    DIR *entries = opendir(folder);
    bool found = false;
    for (const struct dirent *entry; entries && !found && (entry = readdir(entries));) {
        if (strncmp(entry->d_name, name, stem) != 0 || entry->d_name[stem] != '-')
            continue;
        char *other = new_text("%.*s%s", (int)(name - output), output, entry->d_name);
        found = consider_neighbour(inputs, capture, output, other);
        free(other);
    }
    if (entries)
        closedir(entries);
    free(folder);
}

void stale_find_later_runs(struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++) {
        const struct input *input = &inputs->at[i];
        if (!input->is_named)
            continue;
        char *target = link_target(input->path);
        find_later_run(inputs, input->capture, target ? target : input->path);
        free(target);
    }
}
