/* A CTF trace's metadata: the text that declares its clock, streams and events. Names of fields
 * start with `_`, which readers strip, so that none is taken for a keyword. */
#include <inttypes.h>

#include "base/containers/array.h"
#include "base/system/clock.h"
#include "output/export/ctf/ctf.h"

static const char trace_declarations[] =
    "trace {\n"
    "    major = 1;\n"
    "    minor = 8;\n"
    "    byte_order = le;\n"
    "    packet.header := struct { u32 magic; u32 stream_id; u64 stream_instance_id; };\n"
    "};\n\n";

static const char stream_declarations[] =
    "typealias integer { size = 64; align = 8; map = clock.monotonic.value; } := time;\n\n"
    "stream {\n"
    "    id = 0;\n"
    "    packet.context := struct {\n"
    "        time timestamp_begin;\n"
    "        time timestamp_end;\n"
    "        u64 content_size;\n"
    "        u64 packet_size;\n"
    "        u64 packet_seq_num;\n"
    "        u32 _tid;\n"
    "        integer { size = 8; align = 8; encoding = UTF8; } _thread_name[16];\n"
    "    };\n"
    "    event.header := struct { u16 id; time timestamp; };\n"
    "    event.context := struct { u32 _device; };\n"
    "};\n";
_Static_assert(CTF_THREAD_NAME_SIZE == 16, "as declared above");

/* Enumerations are 32 bits wide, whatever the field's size in the capture. */
static const struct enumeration {
    enum trace_shown shown;
    const char *type;
    unsigned count;
    const char *(*name)(uint64_t value);
} enumerations[] = {
    {TRACE_SHOWN_KIND, "object_kind", TRACE_KIND_COUNT, trace_kind_name},
    {TRACE_SHOWN_HEAP, "heap_kind", TRACE_HEAP_COUNT, trace_heap_name},
    {TRACE_SHOWN_TRIGGER, "trigger_kind", TRACE_TRIGGER_COUNT, trace_trigger_name},
};

static void write_types(FILE *out)
{
    for (int bits = 8; bits <= 64; bits *= 2) {
        fprintf(out, "typealias integer { size = %d; align = 8; } := u%d;\n", bits, bits);
        fprintf(out, "typealias integer { size = %d; align = 8; base = 16; } := x%d;\n", bits,
                bits);
        fprintf(out, "typealias integer { size = %d; align = 8; signed = true; } := s%d;\n", bits,
                bits);
    }
    for (const struct enumeration *at = enumerations; at < enumerations + LENGTH(enumerations);
         at++) {
        fputs("\ntypealias enum : u32 {\n", out);
        for (unsigned value = 0; value < at->count; value++)
            fprintf(out, "    \"%s\" = %u,\n", at->name(value), value);
        fprintf(out, "} := %s;\n", at->type);
    }
    fputc('\n', out);
}

/* Readers disagree on numeric escapes, so a control character becomes a question mark. */
static void write_text_entry(FILE *out, const char *key, const char *text)
{
    if (!text[0])
        return;
    fprintf(out, "    %s = \"", key);
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            fputc('\\', out);
        fputc((unsigned char)*text < ' ' ? '?' : *text, out);
    }
    fputs("\";\n", out);
}

static void write_number_entry(FILE *out, const char *key, int64_t number)
{
    if (number >= 0)
        fprintf(out, "    %s = %" PRId64 ";\n", key, number);
}

/* The host and process have LTTng's keys, and the ranks rocprofiler's. */
static void write_environment(const struct trace_capture *capture, FILE *out)
{
    const struct trace_process *process = &capture->info.process;

    fputs("env {\n", out);
    write_text_entry(out, "tracer_name", "vkrmv");
    write_text_entry(out, "tracer_version", VKRMV_VERSION);
    write_text_entry(out, "hostname", process->host);
    write_text_entry(out, "procname", process->name);
    write_text_entry(out, "label", capture->info.identity.label);
    write_number_entry(out, "vpid", process->pid);
    write_number_entry(out, "rank", process->rank);
    write_number_entry(out, "local_rank", process->local_rank);
    write_number_entry(out, "node_rank", process->node_rank);
    write_text_entry(out, "gpu", capture->info.gpu.name);
    write_text_entry(out, "driver", capture->info.gpu.driver);
    write_text_entry(out, "ended", trace_ending_name(capture->extent.ended));
    write_number_entry(out, "complete", capture->extent.loss == TRACE_LOSS_NONE);
    write_number_entry(out, "folded_events", (int64_t)capture->extent.first_position);
    fputs("};\n\n", out);
}

static void write_clock(const struct trace_process *process, FILE *out)
{
    uint64_t offset = process->start_realtime > process->start_monotonic
                          ? process->start_realtime - process->start_monotonic
                          : 0;

    fprintf(out,
            "clock {\n"
            "    name = \"monotonic\";\n"
            "    freq = %" PRIu64 ";\n"
            "    offset_s = %" PRIu64 ";\n"
            "    offset = %" PRIu64 ";\n"
            "    absolute = true;\n"
            "};\n\n",
            NS_PER_SECOND, offset / NS_PER_SECOND, offset % NS_PER_SECOND);
}

static void write_field(FILE *out, const struct trace_field *field)
{
    const char *type = field->shown == TRACE_SHOWN_FORMAT ? "string" : NULL;
    char letter = field->shown == TRACE_SHOWN_HEX      ? 'x'
                  : field->shown == TRACE_SHOWN_SIGNED ? 's'
                                                       : 'u';

    for (size_t i = 0; i < LENGTH(enumerations); i++) {
        if (enumerations[i].shown == field->shown)
            type = enumerations[i].type;
    }
    if (type)
        fprintf(out, "        %s _%s;\n", type, field->name);
    else
        fprintf(out, "        %c%d _%s;\n", letter, 8 * field->size, field->name);
}

static void write_event(FILE *out, enum trace_event_type type)
{
    const struct trace_event_layout *layout = &trace_event_layouts[type];
    unsigned extras = ctf_extras(type);

    fprintf(out, "\nevent {\n    name = \"vkrmv:%s\";\n    id = %d;\n    stream_id = 0;\n",
            layout->name, type);
    fputs("    fields := struct {\n", out);
    if (type == TRACE_EVENT_STACK) {
        fputs("        u64 _id;\n", out); /* Its extent is not exported. */
    } else {
        for (const struct trace_field *field = layout->fields; field->name; field++)
            write_field(out, field);
    }
    if (extras & CTF_SITE)
        fputs("        string _site;\n        u16 _callstack_length;\n"
              "        x64 _callstack[_callstack_length];\n",
              out);
    if (extras & CTF_TARGET)
        fputs("        string _object_name;\n        u64 _object_size;\n", out);
    if (extras & CTF_ALLOCATED)
        fputs("        u64 _allocated;\n", out);
    if (layout->tail == TRACE_TAIL_TEXT)
        fputs("        string _name;\n", out);
    else if (type == TRACE_EVENT_MODULE)
        fputs("        string _build_id;\n        string _path;\n", out);
    else if (type == TRACE_EVENT_STACK)
        fputs("        u16 _frames_length;\n        string _frames[_frames_length];\n", out);
    fputs("    };\n};\n", out);
}

void ctf_write_metadata(const struct export_job *job, FILE *out)
{
    fputs("/* CTF 1.8 */\n\n", out);
    write_types(out);
    fputs(trace_declarations, out);
    write_environment(job->capture, out);
    write_clock(&job->capture->info.process, out);
    fputs(stream_declarations, out);
    for (int type = 0; type < TRACE_EVENT_COUNT; type++) {
        if (!trace_event_restores(type))
            write_event(out, type);
    }
}
