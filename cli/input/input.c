#include "cli/input/input.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/program/memory.h"
#include "base/program/message.h"
#include "cli/input/folder.h"
#include "cli/input/stale.h"
#include "trace/journal/journal.h"
#include "trace/open.h"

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

static bool is_recording(const struct trace_capture *capture)
{
    return capture->origin == TRACE_FROM_JOURNAL && capture->extent.ended == TRACE_ENDED_RUNNING;
}

/* The end of a run counts even if events were lost: an earlier part must not pass for the whole.
 * Nor must a trigger's file while its process goes on. */
static bool is_later(const struct trace_capture *a, const struct trace_capture *b)
{
    if (is_over(a) != is_over(b))
        return is_over(a);
    if (is_recording(a) != is_recording(b))
        return is_recording(a);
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

bool inputs_try_add(struct inputs *inputs, const char *path, struct error *error)
{
    struct trace_capture *capture;
    allow_many_files();
    if (trace_capture_open_patiently(&capture, path, error))
        return false;
    const struct input input = {new_text("%s", path), capture};
    if (capture->damage.code)
        input_error(&input, &capture->damage);
    keep_latest(inputs, input);
    return true;
}

bool inputs_add(struct inputs *inputs, const char *path)
{
    struct error error;
    if (inputs_try_add(inputs, path, &error))
        return true;
    say_error("%s: %s", path, error.message);
    return false;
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

static bool open_operand(struct inputs *inputs, const char *operand)
{
    struct stat status;
    *inputs = (struct inputs){0};
    char *path = split_moment(operand, &inputs->moment);
    const bool good = !stat(path, &status) && S_ISDIR(status.st_mode)
                          ? folder_add(inputs, path)
                          : inputs_add(inputs, path) && stale_consider_journals(inputs, path);
    free(path);
    if (!good)
        inputs_close(inputs);
    return good;
}

bool inputs_open(struct inputs *inputs, const char *operand)
{
    return inputs_open_all(inputs, (char *[]){(char *)operand, NULL});
}

bool inputs_open_all(struct inputs *inputs, char *const *operands)
{
    *inputs = (struct inputs){0};
    for (struct inputs more; *operands; operands++) {
        if (!open_operand(&more, *operands)) {
            inputs_close(inputs);
            return false;
        }
        if (!inputs->count) { /* Spares a large folder a second round of comparisons. */
            *inputs = more;
            continue;
        }
        for (size_t i = 0; i < more.count; i++)
            keep_latest(inputs, more.at[i]);
        inputs->moment = more.moment ? more.moment : inputs->moment;
        inputs->outdated |= more.outdated;
        inputs->unfinished |= more.unfinished;
        free(more.at);
    }
    stale_find_later_runs(inputs);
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
    return inputs->unfinished;
}

void inputs_close(struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++)
        input_close(&inputs->at[i]);
    free(inputs->at);
    *inputs = (struct inputs){0};
}
