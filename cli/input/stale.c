#include "cli/input/stale.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/program/memory.h"
#include "base/program/message.h"
#include "base/system/clock.h"
#include "base/text/slice.h"
#include "cli/input/listing.h"
#include "settings/output.h"
#include "trace/journal/journal.h"
#include "trace/occupant.h"
#include "trace/run_lock.h"

void stale_note(struct named_captures *named, const struct input *input)
{
    const struct trace_capture *capture = input->capture;
    if (capture->origin == TRACE_FROM_JOURNAL)
        return;
    *APPEND(named->at, named->count) = (struct named_capture){
        .path = new_text("%s", input->path),
        .id = capture->info.id,
        .run_id = capture->info.process.run_id,
        .start_realtime = capture->info.process.start_realtime,
        .extent = capture->extent,
        .is_foreign = capture->origin == TRACE_FROM_FOREIGN_RMV,
    };
}

void stale_forget(struct named_captures *named)
{
    for (size_t i = 0; i < named->count; i++)
        free(named->at[i].path);
    free(named->at);
    *named = (struct named_captures){0};
}

/* "NAME-", with which the names that a run falls back on begin. For the caller to free. */
static char *fallback_prefix(const char *output)
{
    return new_text("%.*s-", (int)output_stem_length(output), output);
}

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

static void check_unreadable_journals(struct inputs *inputs, const struct named_capture *named,
                                      const char *output, const struct listing *listing)
{
    char *prefixes[] = {fallback_prefix(output), new_text("%s" TRACE_JOURNAL_SUFFIX, output)};
    for (size_t i = 0; i < LENGTH(prefixes); i++) {
        for (const struct listed_file *file = NULL;
             (file = listing_next(listing, prefixes[i], file));) {
            if (file->problem && may_follow(file->path, output, named->start_realtime)) {
                say_error("%s may be out of date: %s: %s", output, file->path, file->problem);
                inputs->outdated = inputs->unfinished = true;
            }
        }
        free(prefixes[i]);
    }
}

static void check_later_journals(struct inputs *inputs, const struct named_capture *named,
                                 const char *output, const struct listing *listing)
{
    const struct listed_journal *journal = listing_journals_with_output(listing, basename(output));
    for (; journal; journal = journal->next_with_output) {
        if (journal->id != named->id && journal->start_realtime > named->start_realtime) {
            say_error("%s is out of date: a later run %s %s", output,
                      journal->ended ? "did not finish, and left" : "is recording to",
                      journal->path);
            inputs->outdated = inputs->unfinished = true;
        }
    }
}

static bool add_own_journals(struct inputs *inputs, const struct named_capture *named,
                             const char *output, const struct listing *listing)
{
    const struct listed_journal *journal = listing_journals_with_id(listing, named->id);
    for (; journal; journal = journal->next_with_id) {
        struct error error;
        /* If the process has just ended, its journal is gone and the file is final. */
        if (!inputs_try_add(inputs, journal->path, &error) &&
            !inputs_add(inputs, error.code == ENOENT ? output : journal->path))
            return false;
    }
    return true;
}

/* `output` is the named path, or where that leads. A run's journal has another name if the usual
 * one was taken, so journals are looked up by what their headers say. */
static bool check_journals_beside(struct inputs *inputs, const struct named_capture *named,
                                  const char *output, struct listings *listings)
{
    const struct listing *listing = listings_beside(listings, output);
    check_unreadable_journals(inputs, named, output, listing);
    check_later_journals(inputs, named, output, listing);
    return named->extent.ended != TRACE_ENDED_RUNNING ||
           add_own_journals(inputs, named, output, listing);
}

/* Where a link leads, for the caller to free; NULL for any other file. */
static char *link_target(const char *path)
{
    struct stat status;
    return !lstat(path, &status) && S_ISLNK(status.st_mode) ? realpath(path, NULL) : NULL;
}

static bool is_read_from_journal(const struct inputs *inputs, const struct named_capture *named)
{
    return !named->is_foreign &&
           inputs_find(inputs, named->id)->capture->origin == TRACE_FROM_JOURNAL;
}

static bool check_journals(struct inputs *inputs, const struct named_capture *named,
                           struct listings *listings)
{
    char *target = link_target(named->path);
    const bool good = check_journals_beside(inputs, named, named->path, listings) &&
                      (!target || check_journals_beside(inputs, named, target, listings));
    free(target);
    if (named->extent.ended == TRACE_ENDED_RUNNING && is_read_from_journal(inputs, named))
        say("the run went on after %s was written, so %s is read", named->path,
            inputs_find(inputs, named->id)->path);
    return good;
}

/* Whether `info` began after the capture at `path` had ended. The processes of one `vkrmv run` that
 * is over count as one run. */
static bool is_later_run(const struct trace_info *info, const struct named_capture *named,
                         const char *path)
{
    if (named->run_id && named->run_id == info->process.run_id &&
        !trace_run_is_live(named->run_id, path))
        return false;
    return info->process.start_realtime > named->start_realtime + named->extent.end_time;
}

/* Returns whether `other`, a file beside `output`, is from a later run that wanted that name. */
static bool consider_neighbour(struct inputs *inputs, const struct named_capture *named,
                               const char *output, const char *other)
{
    struct trace_journal_header header;
    struct trace_occupant file = {0};
    struct error error;
    const bool is_journal = !trace_journal_peek(&header, other, &error);
    if (!is_journal)
        trace_occupant_find(&file, other);
    const struct trace_info *info = is_journal ? &header.info : &file.info;
    if (!info->id || /* It is no capture of ours. */
        !output_is_name_with_pid(is_journal ? header.output_name : basename(other),
                                 basename(output), info->process.pid) ||
        file.extent.ended == TRACE_ENDED_TRIGGER || !is_later_run(info, named, output) ||
        inputs_find(inputs, info->id))
        return false;

    say_warning("%s is out of date: a later run found the name taken, and used %s", output, other);
    inputs->outdated = true;
    inputs->unfinished |= is_journal;
    return true;
}

/* Whether it has not given way to a later capture of its process. */
static bool is_read(const struct inputs *inputs, const struct named_capture *named)
{
    return named->is_foreign || !strcmp(inputs_find(inputs, named->id)->path, named->path);
}

static void check_names_with_pid(struct inputs *inputs, const struct named_capture *named,
                                 struct listings *listings)
{
    char *target = link_target(named->path);
    const char *output = target ? target : named->path;
    const struct listing *listing = listings_beside(listings, output);
    char *prefix = fallback_prefix(output);
    for (const struct listed_file *file = NULL; (file = listing_next(listing, prefix, file));) {
        if (consider_neighbour(inputs, named, output, file->path))
            break;
    }
    free(prefix);
    free(target);
}

bool stale_check(struct inputs *inputs, const struct named_captures *named)
{
    struct listings listings = {0};
    bool good = true;
    for (size_t i = 0; good && i < named->count; i++)
        good = check_journals(inputs, &named->at[i], &listings);
    for (size_t i = 0; good && i < named->count; i++) {
        if (is_read(inputs, &named->at[i]))
            check_names_with_pid(inputs, &named->at[i], &listings);
    }
    listings_clear(&listings);
    return good;
}
