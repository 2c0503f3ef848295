#include "cli/input/input.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/containers/ranking.h"
#include "base/program/memory.h"
#include "base/program/message.h"
#include "base/system/clock.h"
#include "base/text/slice.h"
#include "settings/output.h"
#include "trace/journal/journal.h"
#include "trace/open.h"

#define RDF_MAGIC "AMD_RDF "

int input_error(const struct input *input, const struct error *error)
{
    return say_error("%s: %s", input->path, error->message);
}

static void input_close(struct input *input)
{
    trace_capture_close(&input->capture);
    free(input->path);
    free(input->name);
}

static bool is_same_run(const struct trace_capture *a, const struct trace_capture *b)
{
    return a->origin != TRACE_FROM_FOREIGN_RMV && b->origin != TRACE_FROM_FOREIGN_RMV &&
           a->info.id == b->info.id;
}

static bool is_over(const struct trace_capture *capture)
{
    return capture->extent.ended == TRACE_ENDED_EXIT || capture->extent.ended == TRACE_ENDED_KILLED;
}

/* The end of a run counts even if events were lost: an earlier part must not pass for the whole. */
static bool is_later(const struct trace_capture *a, const struct trace_capture *b)
{
    if (is_over(a) != is_over(b))
        return is_over(a);
    if (a->extent.end_position != b->extent.end_position)
        return a->extent.end_position > b->extent.end_position;
    return a->origin != TRACE_FROM_JOURNAL && b->origin == TRACE_FROM_JOURNAL;
}

/* Takes over the input. */
static void keep_latest(struct inputs *inputs, struct input input)
{
    for (size_t i = 0; i < inputs->count; i++) {
        struct input *known = &inputs->at[i];
        if (!is_same_run(known->capture, input.capture))
            continue;
        if (is_later(input.capture, known->capture)) {
            input_close(known);
            *known = input;
        } else {
            input_close(&input);
        }
        return;
    }
    *APPEND(inputs->at, inputs->count) = input;
}

/* Each capture keeps its file open, and a suite may have thousands. */
static void allow_many_files(void)
{
    struct rlimit limit;
    if (!getrlimit(RLIMIT_NOFILE, &limit) && limit.rlim_cur < limit.rlim_max)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

bool inputs_add(struct inputs *inputs, const char *path)
{
    struct error error;
    struct input input = {.path = new_text("%s", path)};
    allow_many_files();
    if (trace_capture_open(&input.capture, path, &error)) {
        input_error(&input, &error);
        input_close(&input);
        return false;
    }
    if (input.capture->damage.code)
        input_error(&input, &input.capture->damage);
    keep_latest(inputs, input);
    return true;
}

static bool ends_with(const char *text, const char *suffix)
{
    const size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && !strcasecmp(text + length - suffix_length, suffix);
}

/* An output may have any name, so where the name does not tell, the first bytes do. */
static bool looks_like_capture(const char *path, const struct dirent *entry)
{
    static const char *const other_rdf_files[] = {".rgp", ".rra", ".rgd"}; /* Of AMD's tools. */
    if (entry->d_type == DT_DIR)
        return false;
    if (ends_with(path, ".rmv") || ends_with(path, ".rmv" TRACE_JOURNAL_SUFFIX))
        return true;
    if (starts_with(entry->d_name, FILE_TEMPORARY_PREFIX) || path_is_special(path))
        return false;
    for (size_t i = 0; i < LENGTH(other_rdf_files); i++) {
        if (ends_with(path, other_rdf_files[i]))
            return false;
    }

    struct file *file;
    char magic[sizeof RDF_MAGIC] = "";
    if (file_open(&file, path, O_RDONLY))
        return ends_with(path, TRACE_JOURNAL_SUFFIX); /* Such as another user's. */
    file_read(file, magic, sizeof magic - 1, 0);
    file_close(&file);
    return !strcmp(magic, RDF_MAGIC) || !strcmp(magic, TRACE_JOURNAL_MAGIC);
}

static int by_start(const void *left, const void *right)
{
    const struct input *a = left, *b = right;
    const uint64_t a_start = a->capture->info.process.start_realtime;
    const uint64_t b_start = b->capture->info.process.start_realtime;
    return a_start != b_start ? GREATER_FIRST(b_start, a_start) : strcmp(a->path, b->path);
}

static bool add_folder(struct inputs *inputs, const char *folder)
{
    struct dirent **entries;
    const int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0) {
        say_error("%s: cannot read the folder: %s", folder, strerror(errno));
        return false;
    }

    bool good = true;
    for (int i = 0; i < count; i++) {
        char *path =
            new_text("%s%s%s", folder, ends_with(folder, "/") ? "" : "/", entries[i]->d_name);
        good = good && (!looks_like_capture(path, entries[i]) || inputs_add(inputs, path));
        free(path);
        free(entries[i]);
    }
    free(entries);
    if (good && !inputs->count) {
        say_error("%s: no capture (*.rmv or *.rmv.journal) in this folder", folder);
        return false;
    }
    if (good)
        qsort(inputs->at, inputs->count, sizeof *inputs->at, by_start);
    return good;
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
            inputs->outdated = true;
        }
    } else if (header.info.id == capture->info.id) {
        if (capture->extent.ended == TRACE_ENDED_RUNNING)
            return inputs_add(inputs, journal);
    } else if (!strcmp(header.output_name, basename(output)) &&
               header.info.process.start_realtime > start) {
        say_error("%s is out of date: a later run %s %s", output,
                  header.ended ? "did not finish, and left" : "is recording to", journal);
        inputs->outdated = true;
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

/* A process that dies leaves the file as it was: an earlier run, or the first part of its own. */
static bool add_file(struct inputs *inputs, const char *path)
{
    struct stat status;
    if (!inputs_add(inputs, path))
        return false;
    if (inputs->at[0].capture->origin == TRACE_FROM_JOURNAL)
        return true;

    char *target = !lstat(path, &status) && S_ISLNK(status.st_mode) ? realpath(path, NULL) : NULL;
    const bool good = consider_journals_beside(inputs, path) &&
                      (!target || consider_journals_beside(inputs, target));
    free(target);
    if (strcmp(inputs->at[0].path, path) != 0)
        say("the run went on after %s was written, so %s is read", path, inputs->at[0].path);
    return good;
}

/* The longest start of the operand that exists and is followed by '@'; else all of it. */
static char *split_moment(const char *operand, const char **moment)
{
    char *path = new_text("%s", operand);
    for (char *at; access(path, F_OK) && (at = strrchr(path, '@'));) {
        *at = 0;
        *moment = operand + (at - path) + 1;
    }
    if (*moment && access(path, F_OK)) {
        memcpy(path, operand, strlen(operand) + 1);
        *moment = NULL;
    }
    return path;
}

bool inputs_open(struct inputs *inputs, const char *operand)
{
    struct stat status;
    *inputs = (struct inputs){0};
    char *path = split_moment(operand, &inputs->moment);
    const bool good = !stat(path, &status) && S_ISDIR(status.st_mode) ? add_folder(inputs, path)
                                                                      : add_file(inputs, path);
    free(path);
    if (!good)
        inputs_close(inputs);
    inputs_name(inputs);
    return good;
}

bool inputs_open_all(struct inputs *inputs, char *const *operands)
{
    *inputs = (struct inputs){0};
    for (struct inputs more; *operands; operands++) {
        if (!inputs_open(&more, *operands)) {
            inputs_close(inputs);
            return false;
        }
        for (size_t i = 0; i < more.count; i++)
            keep_latest(inputs, more.at[i]);
        inputs->moment = more.moment ? more.moment : inputs->moment;
        inputs->outdated |= more.outdated;
        free(more.at);
    }
    inputs_name(inputs);
    return true;
}

bool inputs_open_one(struct inputs *inputs, const char *operand)
{
    if (!inputs_open(inputs, operand))
        return false;
    if (inputs->count == 1)
        return true;
    say_error("%s holds %zu captures; name one of them:", operand, inputs->count);
    for (size_t i = 0; i < inputs->count; i++)
        say("  %s", inputs->at[i].path);
    inputs_close(inputs);
    return false;
}

bool inputs_damaged(const struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++) {
        if (inputs->at[i].capture->damage.code)
            return true;
    }
    return inputs->outdated;
}

void inputs_close(struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++)
        input_close(&inputs->at[i]);
    free(inputs->at);
    *inputs = (struct inputs){0};
}
