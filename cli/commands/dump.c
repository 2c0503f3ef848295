/* vkrmv dump: the events of a capture, one a line. */
#include <inttypes.h>
#include <string.h>

#include "base/system/clock.h"
#include "base/text/utf8.h"
#include "cli/commands/commands.h"
#include "cli/input/input.h"
#include "rmt/rmt.h"
#include "trace/replay/replay.h"

static void print_quoted(const char *text, size_t size)
{
    char escaped[2 * TRACE_MAX_TAIL], safe[6 * TRACE_MAX_TAIL + 1];
    size_t length = 0;
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '"' || text[i] == '\\')
            escaped[length++] = '\\';
        escaped[length++] = text[i];
    }
    text_printable(safe, sizeof safe, escaped, length);
    printf("\"%s\"", safe);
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

static void print_field(const struct trace_event *event, const struct trace_field *field)
{
    const uint64_t value = trace_field_value(event, field);
    const char *name = name_of(field->shown, value);
    if (event->type == TRACE_EVENT_STACK && value == TRACE_STACK_UNSAID &&
        !strcmp(field->name, "extent"))
        return;
    if (name)
        printf(" %s=%s", field->name, name);
    else if (field->shown == TRACE_SHOWN_HEX)
        printf(" %s=0x%" PRIx64, field->name, value);
    else if (field->shown == TRACE_SHOWN_SIGNED)
        printf(" %s=%" PRId64, field->name, (int64_t)value);
    else
        printf(" %s=%" PRIu64, field->name, value);
}

static void print_tail(const struct trace_event *event)
{
    const char *tail = event->tail;
    if (event->type == TRACE_EVENT_MODULE) {
        const size_t id_size = event->as.module.build_id_size;
        fputs(" build_id=", stdout);
        for (size_t i = 0; i < id_size; i++)
            printf("%02x", (unsigned char)tail[i]);
        fputs(" path=", stdout);
        print_quoted(tail + id_size, event->tail_size - id_size);
    } else if (trace_event_layouts[event->type].tail == TRACE_TAIL_TEXT) {
        fputs(" text=", stdout);
        print_quoted(tail, event->tail_size);
    } else if (trace_event_layouts[event->type].tail == TRACE_TAIL_ADDRESSES) {
        fputs(" addresses=", stdout);
        for (size_t at = 0; at + 8 <= event->tail_size; at += 8) {
            uint64_t address;
            memcpy(&address, tail + at, 8);
            printf("%s0x%" PRIx64, at ? "," : "", address);
        }
    }
}

static void print_event(const struct trace_event *event)
{
    const struct trace_event_layout *layout = &trace_event_layouts[event->type];
    printf("%" PRIu64 ".%09" PRIu64 " %s thread=%u device=%u", event->time / NS_PER_SECOND,
           event->time % NS_PER_SECOND, layout->name, event->thread, event->device);
    for (const struct trace_field *field = layout->fields; field->name; field++)
        print_field(event, field);
    print_tail(event);
    putchar('\n');
}

static void print_heading(const struct input *input)
{
    const struct trace_capture *capture = input->capture;
    fputs("# file=", stdout);
    print_quoted(input->path, strnlen(input->path, TRACE_MAX_TAIL));
    fputs(" process=", stdout);
    print_quoted(capture->info.process.name, strlen(capture->info.process.name));
    if (*capture->info.identity.label) {
        fputs(" label=", stdout);
        print_quoted(capture->info.identity.label, strlen(capture->info.identity.label));
    }
    printf(" pid=%u gpu=", capture->info.process.pid);
    print_quoted(capture->info.gpu.name, strlen(capture->info.gpu.name));
    printf(" ended=%s complete=%s folded=%" PRIu64 "\n", trace_ending_name(capture->extent.ended),
           capture->extent.loss ? "false" : "true", capture->extent.first_position);
}

static int print_capture(const struct input *input)
{
    struct trace_replay *replay;
    struct error error;
    if (trace_replay_open(&replay, input->capture, &error))
        return input_error(input, &error);

    print_heading(input);
    int result = 0;
    while (!ferror(stdout) && (result = trace_replay_step(replay, &error)) > 0)
        print_event(replay->event);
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
