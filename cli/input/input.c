#include "cli/input/input.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/containers/ranking.h"
#include "base/program/maps.h"
#include "base/program/message.h"
#include "base/program/path.h"
#include "cli/input/folder.h"
#include "cli/input/load.h"
#include "cli/input/stale.h"

int input_error(const struct input *input, const struct error *error)
{
    return say_error("%s: %s", input->path, error->message);
}

struct input *inputs_find(const struct inputs *inputs, uint64_t id)
{
    const uintptr_t number = (uintptr_t)map_get(&inputs->by_id, id);
    return number ? &inputs->at[number - 1] : NULL;
}

static void index_input(struct inputs *inputs, size_t index)
{
    const struct trace_capture *capture = inputs->at[index].capture;
    if (capture->origin != TRACE_FROM_FOREIGN_RMV)
        map_put(&inputs->by_id, capture->info.id, (void *)(index + 1));
}

static int by_start(const void *left, const void *right)
{
    const struct input *a = left, *b = right;
    const uint64_t a_start = a->capture->info.process.start_realtime;
    const uint64_t b_start = b->capture->info.process.start_realtime;
    return a_start != b_start ? GREATER_FIRST(b_start, a_start) : strcmp(a->path, b->path);
}

void inputs_sort(struct inputs *inputs)
{
    qsort(inputs->at, inputs->count, sizeof *inputs->at, by_start);
    for (size_t i = 0; i < inputs->count; i++)
        index_input(inputs, i);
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

/* Takes over the input. A single one stays open, so that it need not be opened twice. */
static struct input *keep_latest(struct inputs *inputs, struct input input)
{
    struct input *slot = input.capture->origin == TRACE_FROM_FOREIGN_RMV
                             ? NULL
                             : inputs_find(inputs, input.capture->info.id);
    if (slot && !is_later(input.capture, slot->capture)) {
        input_close(&input);
        return slot;
    }
    if (slot)
        input_close(slot);
    else
        slot = APPEND(inputs->at, inputs->count);
    *slot = input;
    index_input(inputs, slot - inputs->at);
    if (inputs->count > 1) {
        input_stop_holding(&inputs->at[0]);
        input_stop_holding(slot);
    }
    return slot;
}

struct input *inputs_try_add(struct inputs *inputs, const char *path, struct error *error)
{
    struct input input;
    if (input_open(&input, path, error))
        return NULL;
    if (input.capture->damage.code)
        input_error(&input, &input.capture->damage);
    return keep_latest(inputs, input);
}

struct input *inputs_add(struct inputs *inputs, const char *path)
{
    struct error error;
    struct input *input = inputs_try_add(inputs, path, &error);
    if (!input)
        say_error("%s: %s", path, error.message);
    return input;
}

bool inputs_pass_over(struct inputs *inputs, const char *path, const struct error *error)
{
    say_error("%s: %s", path, error->message);
    if (inputs->is_lenient)
        *APPEND(inputs->unreadable, inputs->unreadable_count) =
            (struct unreadable_input){new_text("%s", path), new_text("%s", error->message)};
    return inputs->is_lenient;
}

/* A name that does not exist is a mistake, and no damaged capture. */
static bool add_file(struct inputs *inputs, const char *path)
{
    struct error error;
    return inputs_try_add(inputs, path, &error) ||
           (inputs_pass_over(inputs, path, &error) && !access(path, F_OK));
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

static bool add_operand(struct inputs *inputs, const char *operand, struct named_captures *named)
{
    struct inputs more = {.is_lenient = inputs->is_lenient};
    char *path = split_moment(operand, &more.moment);
    const bool is_folder = path_is_folder(path);
    const bool good = is_folder ? folder_add(&more, path) : add_file(&more, path);
    free(path);
    if (good) {
        if (!is_folder && more.count)
            stale_note(named, &more.at[0]);
        if (more.moment)
            inputs->moment = more.moment;
        for (size_t i = 0; i < more.count; i++)
            keep_latest(inputs, more.at[i]);
        for (size_t i = 0; i < more.unreadable_count; i++)
            *APPEND(inputs->unreadable, inputs->unreadable_count) = more.unreadable[i];
        more.count = more.unreadable_count = 0; /* They have been taken over. */
    }
    inputs_close(&more);
    return good;
}

bool inputs_open(struct inputs *inputs, const char *operand)
{
    return inputs_open_all(inputs, (char *[]){(char *)operand, NULL});
}

bool inputs_open_all(struct inputs *inputs, char *const *operands)
{
    return inputs_open_some(inputs, operands, false);
}

bool inputs_open_some(struct inputs *inputs, char *const *operands, bool is_lenient)
{
    *inputs = (struct inputs){.is_lenient = is_lenient};
    struct named_captures named = {0};
    bool good = true;
    for (; good && *operands; operands++)
        good = add_operand(inputs, *operands, &named);
    good = good && inputs->count && stale_check(inputs, &named);
    stale_forget(&named);
    if (good)
        inputs_name(inputs);
    else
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
    return inputs->unfinished || inputs->unreadable_count;
}

void inputs_close(struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++)
        input_close(&inputs->at[i]);
    for (size_t i = 0; i < inputs->unreadable_count; i++) {
        free(inputs->unreadable[i].path);
        free(inputs->unreadable[i].reason);
    }
    free(inputs->unreadable);
    free(inputs->at);
    map_clear(&inputs->by_id, NULL);
    *inputs = (struct inputs){0};
}
