/* vkrmv dump: the events of a capture, one a line. */
#include <stdlib.h>
#include <string.h>

#include "base/program/bytes.h"
#include "base/system/clock.h"
#include "base/text/phrase.h"
#include "base/text/utf8.h"
#include "cli/commands/commands.h"
#include "cli/input/input.h"
#include "rmt/rmt.h"
#include "trace/replay/replay.h"

#define WRITE_BYTES 65536

static void put_key(struct bytes *line, const char *key)
{
    put_char(line, ' ');
    put_chars(line, key);
    put_char(line, '=');
}

static void put_quoted(struct bytes *line, const char *key, const char *text, size_t size)
{
    char escaped[2 * TRACE_MAX_TAIL], safe[6 * TRACE_MAX_TAIL + 1];
    size_t length = 0;
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '"' || text[i] == '\\')
            escaped[length++] = '\\';
        escaped[length++] = text[i];
    }
    text_printable(safe, sizeof safe, escaped, length);
    put_key(line, key);
    put_char(line, '"');
    put_chars(line, safe);
    put_char(line, '"');
}

static void put_count(struct bytes *line, const char *key, uint64_t count)
{
    put_key(line, key);
    put_decimal(line, count, 1);
}

static const char *name_of(enum trace_shown shown, uint64_t value)
{
    switch (shown) {
    case TRACE_SHOWN_KIND:
        return trace_kind_name(value);
    case TRACE_SHOWN_HEAP:
        return trace_heap_name(value);
    case TRACE_SHOWN_TRIGGER:
        return trace_trigger_name(value);
    case TRACE_SHOWN_FORMAT:
        return rmt_vulkan_format_name((uint32_t)value);
    default:
        return NULL;
    }
}

static void put_field(struct bytes *line, const struct trace_event *event,
                      const struct trace_field *field)
{
    const uint64_t value = trace_field_value(event, field);
    const char *name = name_of(field->shown, value);
    if (event->type == TRACE_EVENT_STACK && value == TRACE_STACK_UNSAID &&
        !strcmp(field->name, "extent"))
        return;

    put_key(line, field->name);
    if (name) {
        put_chars(line, name);
    } else if (field->shown == TRACE_SHOWN_HEX) {
        put_hex(line, value);
    } else if (field->shown == TRACE_SHOWN_SIGNED && (int64_t)value < 0) {
        put_char(line, '-');
        put_decimal(line, -value, 1);
    } else {
        put_decimal(line, value, 1);
    }
}

static void put_tail(struct bytes *line, const struct trace_event *event)
{
    const char *tail = event->tail;
    if (event->type == TRACE_EVENT_MODULE) {
        const size_t id_size = event->as.module.build_id_size;
        put_key(line, "build_id");
        for (size_t i = 0; i < id_size; i++)
            put_chars(line, phrase("%02x", (unsigned char)tail[i]).text);
        put_quoted(line, "path", tail + id_size, event->tail_size - id_size);
    } else if (trace_event_layouts[event->type].tail == TRACE_TAIL_TEXT) {
        put_quoted(line, "text", tail, event->tail_size);
    } else if (trace_event_layouts[event->type].tail == TRACE_TAIL_ADDRESSES) {
        put_key(line, "addresses");
        for (size_t at = 0; at + 8 <= event->tail_size; at += 8) {
            uint64_t address;
            memcpy(&address, tail + at, 8);
            put_chars(line, at ? "," : "");
            put_hex(line, address);
        }
    }
}

static void put_event(struct bytes *line, const struct trace_event *event)
{
    const struct trace_event_layout *layout = &trace_event_layouts[event->type];
    put_decimal(line, event->time / NS_PER_SECOND, 1);
    put_char(line, '.');
    put_decimal(line, event->time % NS_PER_SECOND, 9);
    put_char(line, ' ');
    put_chars(line, layout->name);
    put_count(line, "thread", event->thread);
    put_count(line, "device", event->device);
    for (const struct trace_field *field = layout->fields; field->name; field++)
        put_field(line, event, field);
    put_tail(line, event);
    put_char(line, '\n');
}

static void put_heading(struct bytes *line, const struct input *input)
{
    const struct trace_capture *capture = input->capture;
    const struct trace_info *info = &capture->info;
    put_char(line, '#');
    put_quoted(line, "file", input->path, strnlen(input->path, TRACE_MAX_TAIL));
    put_quoted(line, "process", info->process.name, strlen(info->process.name));
    if (*info->identity.label)
        put_quoted(line, "label", info->identity.label, strlen(info->identity.label));
    put_count(line, "pid", info->process.pid);
    put_quoted(line, "gpu", info->gpu.name, strlen(info->gpu.name));
    put_key(line, "ended");
    put_chars(line, trace_ending_name(capture->extent.ended));
    put_key(line, "complete");
    put_chars(line, capture->extent.loss ? "false" : "true");
    put_count(line, "folded", capture->extent.first_position);
    put_char(line, '\n');
}

static int print_capture(const struct input *input)
{
    struct trace_replay *replay;
    struct error error;
    if (trace_replay_open(&replay, input->capture, &error))
        return input_error(input, &error);
    trace_replay_read_ahead(replay, TRACE_LEAD_SHORT);

    struct bytes lines = {0};
    int result = 1;
    put_heading(&lines, input);
    while (result > 0 && !ferror(stdout)) {
        while (lines.size < WRITE_BYTES && (result = trace_replay_step(replay, &error)) > 0)
            put_event(&lines, replay->event);
        bytes_drain(&lines, stdout);
    }
    free(lines.at);
    trace_replay_close(&replay);
    return result < 0 ? input_error(input, &error) : STATUS_OK;
}

static int dump(struct input *input)
{
    struct error error;
    if (input_load(input, &error))
        return input_error(input, &error);
    const int status = print_capture(input);
    input_unload(input);
    return status;
}

static int run(const struct arguments *arguments)
{
    struct inputs inputs;
    if (!inputs_open(&inputs, arguments->operands[0]))
        return STATUS_NO_VERDICT;

    int status = STATUS_OK;
    if (inputs.moment)
        status = usage_error(arguments->command, "dump shows every event and takes no @MOMENT");
    for (size_t i = 0; i < inputs.count && !status; i++)
        status = dump(&inputs.at[i]);
    if (inputs_damaged(&inputs))
        status = STATUS_NO_VERDICT;
    inputs_close(&inputs);
    return status;
}

const struct command dump_command = {
    .name = "dump",
    .operands = "CAPTURE",
    .summary = "Print a capture's events, one a line",
    .details = "Each line has the time in seconds, the event's name and its fields as KEY=VALUE.\n"
               "A line that starts with # describes the capture that follows.",
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
