#include "cli/util/input.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/util/memory.h"
#include "cli/util/message.h"
#include "trace/journal/journal.h"

int input_error(const struct input *input, const struct trace_error *error)
{
    return say_error("%s: %s", input->path, error->message);
}

static void input_close(struct input *input)
{
    trace_capture_close(&input->capture);
    free(input->path);
}

static bool is_same_run(const struct trace_capture *a, const struct trace_capture *b)
{
    return a->origin != TRACE_FROM_FOREIGN_RMV && b->origin != TRACE_FROM_FOREIGN_RMV &&
           a->info.id == b->info.id;
}

/* Among captures with the same events, the best is a file that knows how the process ended. */
static int finality(const struct trace_capture *capture)
{
    const bool over =
        capture->extent.ended == TRACE_ENDED_EXIT || capture->extent.ended == TRACE_ENDED_KILLED;
    return 2 * over + (capture->origin != TRACE_FROM_JOURNAL);
}

static bool is_later(const struct trace_capture *a, const struct trace_capture *b)
{
    if (a->extent.end_position != b->extent.end_position)
        return a->extent.end_position > b->extent.end_position;
    return finality(a) > finality(b);
}

bool inputs_add(struct inputs *inputs, const char *path)
{
    struct trace_error error;
    struct input input = {.path = new_text("%s", path)};
    if (trace_capture_open(&input.capture, path, &error)) {
        input_error(&input, &error);
        input_close(&input);
        return false;
    }
    if (input.capture->damage.code)
        input_error(&input, &input.capture->damage);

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
        return true;
    }
    *APPEND(inputs->at, inputs->count) = input;
    return true;
}

static bool ends_with(const char *text, const char *suffix)
{
    const size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && !strcasecmp(text + length - suffix_length, suffix);
}

static int looks_like_capture(const struct dirent *entry)
{
    return entry->d_type != DT_DIR && (ends_with(entry->d_name, ".rmv") ||
                                       ends_with(entry->d_name, ".rmv" TRACE_JOURNAL_SUFFIX));
}

static int by_start(const void *left, const void *right)
{
    const struct input *a = left, *b = right;
    const uint64_t a_start = a->capture->info.process.start_realtime;
    const uint64_t b_start = b->capture->info.process.start_realtime;
    return a_start != b_start ? (a_start > b_start) - (a_start < b_start)
                              : strcmp(a->path, b->path);
}

static bool add_folder(struct inputs *inputs, const char *folder)
{
    struct dirent **entries;
    const int count = scandir(folder, &entries, looks_like_capture, alphasort);
    if (count < 0) {
        say_error("%s: cannot read the folder: %s", folder, strerror(errno));
        return false;
    }

    bool good = true;
    for (int i = 0; i < count; i++) {
        char *path =
            new_text("%s%s%s", folder, ends_with(folder, "/") ? "" : "/", entries[i]->d_name);
        good = good && inputs_add(inputs, path);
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
                                                                      : inputs_add(inputs, path);
    free(path);
    if (!good)
        inputs_close(inputs);
    return good;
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
    return false;
}

void inputs_close(struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++)
        input_close(&inputs->at[i]);
    free(inputs->at);
    *inputs = (struct inputs){0};
}
