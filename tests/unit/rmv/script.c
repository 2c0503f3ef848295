#include "tests/unit/rmv/script.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "trace/event/batch.h"
#include "trace/ledger/checkpoint.h"
#include "trace/replay/replay.h"
#include "trace/replay/source.h"

struct section {
    uint8_t *bytes; /* Finished batches. The last is still in the encoder. */
    size_t size;
    struct trace_encoder encoder;
};

struct script {
    struct trace_capture capture;
    struct trace_ledger *ledger;
    struct section sections[TRACE_SECTION_COUNT];
};

struct cursor {
    const struct section *section;
    size_t at;
};

static void seal(struct section *section)
{
    if (section->encoder.events) {
        size_t size = trace_encoder_finish(&section->encoder);
        uint8_t *bytes = realloc(section->bytes, section->size + size);

        assert_non_null(bytes);
        section->bytes = bytes;
        memcpy(bytes + section->size, section->encoder.batch, size);
        section->size += size;
    }
    trace_encoder_start(&section->encoder, TRACE_BATCH_MAX);
}

static int store(void *data, const struct trace_event *event)
{
    struct section *section = data;

    while (!trace_encoder_add(&section->encoder, event))
        seal(section);
    return 0;
}

static void *open_cursor(struct trace_capture *capture, enum trace_section section,
                         struct error *error)
{
    struct cursor *cursor = calloc(1, sizeof *cursor);

    if (cursor)
        cursor->section = &((struct script *)capture)->sections[section];
    else
        error_set_memory(error);
    return cursor;
}

static int next_batch(void *handle, struct trace_batch_view *batch, struct error *error)
{
    struct cursor *cursor = handle;
    uint32_t size;

    if (cursor->at == cursor->section->size)
        return 0;
    memcpy(&size, cursor->section->bytes + cursor->at, sizeof size);
    *batch = (struct trace_batch_view){cursor->section->bytes + cursor->at, size};
    cursor->at += size;
    return 1;
}

static void destroy(struct trace_capture *capture)
{
    struct script *script = (struct script *)capture;

    for (size_t i = 0; i < TRACE_SECTION_COUNT; i++)
        free(script->sections[i].bytes);
    trace_ledger_destroy(&script->ledger);
    free(script);
}

static const struct trace_source source = {open_cursor, next_batch, free, destroy};

struct trace_capture *script_open(void)
{
    struct script *script = calloc(1, sizeof *script);

    assert_non_null(script);
    script->ledger = trace_ledger_create();
    script->capture = (struct trace_capture){
        .source = &source,
        .origin = TRACE_FROM_JOURNAL,
        .info = {7, {"script", .pid = 4242}, {"GPU", .heap_size = {256 * MIB, 16 * GIB, 8 * GIB}}},
        .extent.ended = TRACE_ENDED_EXIT,
    };
    for (size_t i = 0; i < TRACE_SECTION_COUNT; i++)
        seal(&script->sections[i]);
    return &script->capture;
}

static uint64_t parse_value(const struct trace_field *field, const char *text)
{
    bool kind = field->shown == TRACE_SHOWN_KIND;

    if (!kind && field->shown != TRACE_SHOWN_HEAP)
        return strtoull(text, NULL, 0);
    for (uint64_t value = 0; value < TRACE_KIND_COUNT; value++) {
        if (!strcmp(text, (kind ? trace_kind_name : trace_heap_name)(value)))
            return value;
    }
    fail_msg("unknown value %s", text);
    return 0;
}

static void set_field(struct trace_event *event, char *word)
{
    const char *name = strsep(&word, "=");
    uint8_t *at = (uint8_t *)&event->as;

    for (const struct trace_field *field = trace_event_layouts[event->type].fields;
         word && field->name; at += field++->size) {
        if (!strcmp(field->name, name)) {
            uint64_t value = parse_value(field, word);
            memcpy(at, &value, field->size);
            return;
        }
    }
    fail_msg("unknown field %s", name);
}

/* Like a journal, it keeps the ledger at the peak. */
static void fold(struct script *script)
{
    struct trace_ledger *peak;
    struct error error;
    for (size_t i = 0; i < TRACE_SECTION_COUNT; i++)
        seal(&script->sections[i]);
    assert_int_equal(
        trace_ledger_at(&peak, &script->capture, script->ledger->totals.peak.position, &error), 0);

    for (size_t i = 0; i < TRACE_SECTION_COUNT; i++)
        script->sections[i].size = 0;
    trace_checkpoint_write(peak, store, &script->sections[TRACE_SECTION_PEAK]);
    trace_ledger_destroy(&peak);
    trace_checkpoint_write(script->ledger, store, &script->sections[TRACE_SECTION_CHECKPOINT]);
    script->capture.extent.first_position = script->capture.extent.end_position =
        script->ledger->totals.now.position;
}

static void add_line(struct script *script, char *line)
{
    struct trace_extent *extent = &script->capture.extent;
    struct trace_event event = {.device = 1, .time = extent->end_time + 1000000};
    char *rest, *word = strtok_r(strsep(&line, ":"), " ", &rest);

    if (word && *word == '@') {
        extent->end_time = event.time = strtoull(word + 1, NULL, 0) * 1000;
        word = strtok_r(NULL, " ", &rest);
    }
    if (word && !strcmp(word, "skip")) {
        script->ledger->totals.now.position += strtoull(rest, NULL, 0);
        return;
    }
    if (word && !strcmp(word, "fold"))
        fold(script);
    if (!word || !strcmp(word, "fold"))
        return;

    while (strcmp(word, trace_event_layouts[event.type].name) != 0)
        assert_int_not_equal(++event.type, TRACE_EVENT_COUNT);
    while ((word = strtok_r(NULL, " ", &rest)))
        set_field(&event, word);
    event.tail = line;
    event.tail_size = line ? strlen(line) : 0;
    assert_int_equal(trace_ledger_apply(script->ledger, &event), 0);
    store(&script->sections[TRACE_SECTION_HISTORY], &event);
    extent->end_time = event.time;
    extent->end_position++;
}

void script_add(struct trace_capture *capture, const char *format, ...)
{
    char text[8192];
    va_list arguments;

    va_start(arguments, format);
    assert_true(vsnprintf(text, sizeof text, format, arguments) < (int)sizeof text);
    va_end(arguments);
    for (char *rest = text; rest;)
        add_line((struct script *)capture, strsep(&rest, ";\n"));
}

int write_capture(struct trace_capture *capture, const char *path,
                  const struct trace_rmv_options *options, struct trace_rmv_result *result,
                  struct error *error)
{
    struct file *output;

    for (size_t i = 0; capture->source == &source && i < TRACE_SECTION_COUNT; i++)
        seal(&((struct script *)capture)->sections[i]);
    unlink(path);

    int status = file_create(&output, path, 0600);
    if (status)
        return error_set_errno(error, -status, "cannot create %s", path);
    status = trace_rmv_write(capture, output, options, result, error);
    file_close(&output);
    return status;
}

static void remove_scratch(void)
{
    unlink(scratch_path());
}

const char *scratch_path(void)
{
    static char path[32];

    if (!*path) {
        snprintf(path, sizeof path, "/tmp/rmv-test-XXXXXX");
        close(mkstemp(path));
        atexit(remove_scratch);
    }
    return path;
}
