#include "cli/tracing/reader.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "base/containers/ranking.h"
#include "base/program/memory.h"
#include "base/program/message.h"
#include "base/system/clock.h"
#include "cli/tracing/instance.h"
#include "cli/tracing/libraries.h"
#include "trace/ledger/pages.h"

/* The kernel's usual buffer holds some thousands of events for each CPU. */
#define POLL_NS (10 * NS_PER_MS)
#define PAGES_PER_TURN 4096    /* So that one busy CPU cannot starve the others, or the end. */
#define MAX_UPDATES (1u << 23) /* 448 MiB. Later ones count as dropped. */

/* X(constant, the kernel's name) */
#define FIELDS(X)           \
    X(TYPE, "common_type")  \
    X(THREAD, "common_pid") \
    X(START, "start")       \
    X(END, "end")           \
    X(FLAGS, "flags")       \
    X(VM, "vm_ctx")         \
    X(DESTINATIONS, "dst")

enum field {
#define X(constant, name) FIELD_##constant,
    FIELDS(X)
#undef X
    FIELD_COUNT
};

struct page_reader {
    struct instance *instance;
    struct tep_handle *formats;
    struct tep_event *event;
    struct tep_format_field *fields[FIELD_COUNT];

    struct kbuffer *parser;
    char *page;
    size_t page_size;
    struct cpu {
        int pipe;
        uint64_t last_time; /* Nothing is missing up to then that the log does not tell of. */
    } * cpus;
    size_t cpu_count;

    pthread_t thread;
    atomic_bool stopping;
    struct page_log log; /* The thread's, while it runs. */
};

/* ---- The kernel's description --------------------------------------------------------------- */

static bool find_fields(struct page_reader *reader)
{
#define X(constant, name) name,
    static const char *const names[] = {FIELDS(X)};
#undef X
    for (enum field i = 0; i < FIELD_COUNT; i++) {
        const struct tep_format_field *field = reader->fields[i] =
            ftrace.tep_find_any_field(reader->event, names[i]);
        if (!field || field->offset < 0 || field->size < 2 || field->size > 8 ||
            !(field->flags & TEP_FIELD_IS_DYNAMIC) != (i != FIELD_DESTINATIONS)) {
            say_error("--page-tables cannot read this kernel's " PAGE_EVENT_NAME
                      ": its field '%s' is missing or has changed",
                      names[i]);
            return false;
        }
    }
    return true;
}

static bool parse_formats(struct page_reader *reader, char *header, const char *format)
{
    const bool little = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
    struct tep_handle *formats = reader->formats = must(ftrace.tep_alloc());
    ftrace.tep_set_file_bigendian(formats, little ? TEP_LITTLE_ENDIAN : TEP_BIG_ENDIAN);
    ftrace.tep_parse_header_page(formats, header, strlen(header), sizeof(long));
    /* The result is also an error if only the format for printing is not understood. */
    ftrace.tep_parse_format(formats, &reader->event, format, strlen(format), PAGE_EVENT_SYSTEM);
    if (!reader->event || ftrace.tep_get_sub_buffer_size(formats) < TRACE_PAGE_BYTES) {
        say_error("--page-tables does not understand how this kernel describes its events");
        return false;
    }
    reader->page_size = (size_t)ftrace.tep_get_sub_buffer_size(formats);
    reader->page = new_array(2, reader->page_size); /* A cut event's header may be read past. */
    reader->parser = must(ftrace.kbuffer_alloc(
        ftrace.tep_get_header_page_size(formats) == 8 ? KBUFFER_LSIZE_8 : KBUFFER_LSIZE_4,
        little ? KBUFFER_ENDIAN_LITTLE : KBUFFER_ENDIAN_BIG));
    return find_fields(reader);
}

static bool read_formats(struct page_reader *reader)
{
    char *header = instance_read(reader->instance, "events/header_page");
    char *format = header ? instance_read(reader->instance, PAGE_EVENT_FOLDER "/format") : NULL;
    const bool done = format && parse_formats(reader, header, format);
    free(format);
    free(header);
    return done;
}

/* ---- Events --------------------------------------------------------------------------------- */

/* Gaps that touch become one, so that a lasting overload needs no more memory. */
static void add_gap(struct page_log *log, uint64_t from, uint64_t to)
{
    struct page_gap *last = log->gap_count ? &log->gaps[log->gap_count - 1] : NULL;
    if (last && from <= last->to && to >= last->from)
        *last =
            (struct page_gap){from < last->from ? from : last->from, to > last->to ? to : last->to};
    else
        *APPEND(log->gaps, log->gap_count) = (struct page_gap){from, to};
}

static bool read_field(const struct page_reader *reader, enum field which, const char *data,
                       size_t size, unsigned long long *value)
{
    struct tep_format_field *field = reader->fields[which];
    return (size_t)field->offset + (size_t)field->size <= size &&
           !ftrace.tep_read_number_field(field, data, value);
}

/* Returns false if the event is ours, and cannot be kept. */
static bool add_event(struct page_reader *reader, const char *data, size_t size, uint64_t time)
{
    struct page_log *log = &reader->log;
    unsigned long long values[FIELD_COUNT];
    for (enum field i = 0; i < FIELD_COUNT; i++) {
        if (!read_field(reader, i, data, size, &values[i]))
            return false;
        if (values[FIELD_TYPE] != (unsigned)reader->event->id)
            return true;
    }

    /* An array's field holds its offset, and above that its size. */
    const struct tep_format_field *array = reader->fields[FIELD_DESTINATIONS];
    size_t first = values[FIELD_DESTINATIONS] & 0xffff;
    if (array->flags & TEP_FIELD_IS_RELATIVE)
        first += (size_t)array->offset + (size_t)array->size;
    if (values[FIELD_DESTINATIONS] >> 16 < sizeof(uint64_t) || first + sizeof(uint64_t) > size ||
        values[FIELD_START] >= values[FIELD_END] ||
        values[FIELD_END] > TRACE_ADDRESS_END / TRACE_PAGE_BYTES ||
        log->update_count == MAX_UPDATES)
        return false;

    const struct page_update update = {
        .time = time,
        .address = values[FIELD_START] * TRACE_PAGE_BYTES,
        .size = (values[FIELD_END] - values[FIELD_START]) * TRACE_PAGE_BYTES,
        .physical = ftrace.tep_read_number(reader->formats, data + first, 8) & -TRACE_PAGE_BYTES,
        .flags = values[FIELD_FLAGS],
        .vm = values[FIELD_VM],
        .thread = (uint32_t)values[FIELD_THREAD],
        .order = (uint32_t)log->update_count,
    };
    *APPEND(log->updates, log->update_count) = update;
    return true;
}

static void add_page(struct page_reader *reader, struct cpu *cpu, size_t size)
{
    struct kbuffer *parser = reader->parser;
    unsigned long long time;
    if (ftrace.kbuffer_load_subbuffer(parser, reader->page) ||
        (size_t)ftrace.kbuffer_start_of_data(parser) +
                (size_t)ftrace.kbuffer_subbuffer_size(parser) >
            size) {
        add_gap(&reader->log, cpu->last_time, clock_ns(CLOCK_MONOTONIC));
        return;
    }
    if (ftrace.kbuffer_missed_events(parser))
        add_gap(&reader->log, cpu->last_time, ftrace.kbuffer_timestamp(parser));
    for (const char *data = ftrace.kbuffer_read_event(parser, &time); data;
         data = ftrace.kbuffer_next_event(parser, &time)) {
        const size_t length = (size_t)ftrace.kbuffer_event_size(parser);
        if (length > size || (size_t)(data - reader->page) + length > size) {
            add_gap(&reader->log, cpu->last_time, clock_ns(CLOCK_MONOTONIC));
            return;
        }
        if (!add_event(reader, data, length, time))
            add_gap(&reader->log, cpu->last_time, time);
        cpu->last_time = time;
    }
}

/* Returns whether a CPU has more. */
static bool read_pipes(struct page_reader *reader)
{
    bool more = false;
    for (struct cpu *cpu = reader->cpus; cpu < reader->cpus + reader->cpu_count; cpu++) {
        ssize_t size = 1;
        for (int i = 0; i < PAGES_PER_TURN && size > 0; i++) {
            if ((size = read(cpu->pipe, reader->page, reader->page_size)) > 0)
                add_page(reader, cpu, (size_t)size);
        }
        /* ENODEV is for a CPU that has never been online. */
        if (size < 0 && errno != EAGAIN && errno != EINTR && errno != ENODEV)
            add_gap(&reader->log, cpu->last_time, clock_ns(CLOCK_MONOTONIC));
        more = more || size > 0;
    }
    return more;
}

/* ---- The thread ----------------------------------------------------------------------------- */

static void *run_thread(void *data)
{
    struct page_reader *reader = data;
    while (!reader->stopping) {
        if (!read_pipes(reader))
            nanosleep(&(struct timespec){.tv_nsec = POLL_NS}, NULL);
    }
    const uint64_t now = clock_ns(CLOCK_MONOTONIC);
    if (read_pipes(reader))
        add_gap(&reader->log, 0, now);
    return NULL;
}

static bool open_pipes(struct page_reader *reader)
{
    for (;;) {
        char *name = new_text("per_cpu/cpu%zu/trace_pipe_raw", reader->cpu_count);
        const bool ended = reader->cpu_count && !instance_has(reader->instance, name);
        const int pipe = ended ? -1 : instance_open_file(reader->instance, name);
        free(name);
        if (pipe < 0)
            return ended;
        APPEND(reader->cpus, reader->cpu_count)->pipe = pipe;
    }
}

/* RADV leaves the event on, so its instance may be full of old ones, and have dropped others. */
static void discard_backlog(struct page_reader *reader)
{
    const uint64_t now = clock_ns(CLOCK_MONOTONIC);
    while (read_pipes(reader))
        reader->log.update_count = 0;
    reader->log.update_count = reader->log.gap_count = 0;
    for (size_t i = 0; i < reader->cpu_count; i++)
        reader->cpus[i].last_time = now;
}

/* The thread takes no signal: they are all for the command. */
static bool start_thread(struct page_reader *reader)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    const int code = pthread_create(&reader->thread, NULL, run_thread, reader);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (code)
        say_error("--page-tables cannot start a thread: %s", strerror(code));
    return !code;
}

static void release(struct page_reader *reader)
{
    for (size_t i = 0; i < reader->cpu_count; i++)
        close(reader->cpus[i].pipe);
    instance_close(&reader->instance);
    if (reader->parser)
        ftrace.kbuffer_free(reader->parser);
    if (reader->formats)
        ftrace.tep_free(reader->formats);
    free(reader->cpus);
    free(reader->page);
    free(reader);
}

struct page_reader *page_reader_start(void)
{
    if (!ftrace_load())
        return NULL;
    struct page_reader *reader = new_array(1, sizeof *reader);
    if ((reader->instance = instance_open()) && read_formats(reader) && open_pipes(reader) &&
        instance_start(reader->instance)) {
        discard_backlog(reader);
        if (start_thread(reader))
            return reader;
    }
    free(reader->log.updates);
    free(reader->log.gaps);
    release(reader);
    return NULL;
}

static int compare_updates(const void *first, const void *second)
{
    const struct page_update *a = first, *b = second;
    return a->time != b->time ? GREATER_FIRST(b->time, a->time) : GREATER_FIRST(b->order, a->order);
}

struct page_log page_reader_stop(struct page_reader **handle)
{
    struct page_reader *reader = *handle;
    reader->stopping = true;
    pthread_join(reader->thread, NULL);
    struct page_log log = reader->log;
    release(reader);
    *handle = NULL;
    if (log.update_count)
        qsort(log.updates, log.update_count, sizeof *log.updates, compare_updates);
    return log;
}
