#include "cli/run/collect.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/pages/merge.h"
#include "analysis/symbols/rewrite.h"
#include "base/program/maps.h"
#include "base/program/message.h"
#include "cli/recover/recover.h"
#include "trace/journal/writer.h"
#include "trace/open.h"
#include "trace/replay/replay.h"

struct collector {
    struct run_log *log;
    const struct symbol_options *symbols;
    struct gate *gate; /* NULL while the command runs. */
    struct inputs *inputs;
    bool whole;
    const struct page_log *pages; /* Or NULL. */
    struct map by_pid;            /* A struct collected for each process that has a capture. */
};

struct collected {
    bool to_its_end;
};

static void __attribute__((format(printf, 2, 3)))
refuse(struct collector *collector, const char *format, ...)
{
    char why[2 * PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(why, sizeof why, format, arguments);
    va_end(arguments);
    if (collector->gate)
        gate_refuse(collector->gate, why);
    collector->whole = false;
}

static void add(struct collector *collector, const char *path)
{
    const struct input *input = inputs_add(collector->inputs, path);
    if (!input) {
        refuse(collector, "%s cannot be judged", path);
        return;
    }
    const struct trace_capture *capture = input->capture;
    const uint32_t ended = capture->extent.ended;
    struct collected *process =
        map_entry(&collector->by_pid, capture->info.process.pid, sizeof *process);
    process->to_its_end |= capture->origin == TRACE_FROM_JOURNAL || ended == TRACE_ENDED_EXIT ||
                           ended == TRACE_ENDED_KILLED;
}

static const char *path_of(const struct run_entry *entry)
{
    return entry->recovered ? entry->recovered : entry->text;
}

/* Runs in different containers can have the same pids. */
static bool is_of_entry(const struct trace_info *info, const struct run_log *log,
                        const struct run_entry *entry)
{
    return info->process.pid == entry->pid &&
           (!info->process.run_id || info->process.run_id == log->id);
}

/* The file that an entry names, or NULL if it is gone or has become another process's. */
static struct trace_capture *open_entry(struct collector *collector, const struct run_entry *entry)
{
    struct trace_capture *capture;
    struct error error;
    if (trace_capture_open_patiently(&capture, path_of(entry), &error)) {
        if (error.code != ENOENT)
            refuse(collector, "%s: %s", path_of(entry), error.message);
    } else if (!is_of_entry(&capture->info, collector->log, entry)) {
        trace_capture_close(&capture);
    }
    return capture;
}

static bool has_capture_of(const struct collector *collector, uint32_t pid, bool to_its_end)
{
    const struct collected *process = map_get(&collector->by_pid, pid);
    return process && (!to_its_end || process->to_its_end);
}

/* Whether its process is still running. Its files are then left alone: it may be about to replace
 * any but a trigger's. */
static bool is_running(const struct inputs *inputs, const struct trace_capture *file)
{
    const struct input *known = inputs_find(inputs, file->info.id);
    return known && known->is_live;
}

/* Rewrites the file with its page tables and its symbols. Returns whether it has done so. */
static bool add_pages(struct collector *collector, struct trace_capture *file, const char *path)
{
    struct error error;
    if (!collector->pages || file->origin != TRACE_FROM_RMV ||
        file->info.process.residency != TRACE_RESIDENCY_ASSUMED ||
        is_running(collector->inputs, file))
        return false;
    if (!pages_merge(file, collector->pages, path, collector->symbols, &error))
        return true;
    say_warning("%s gets no page tables: %s", path, error.message);
    return false;
}

static void add_recovered(struct collector *collector, const struct run_entry *entry)
{
    struct trace_capture *file = collector->pages ? open_entry(collector, entry) : NULL;
    if (file)
        add_pages(collector, file, path_of(entry));
    trace_capture_close(&file);
    add(collector, path_of(entry));
}

/* Whether nothing was created on its GPU. */
static bool is_idle(struct trace_capture *journal)
{
    struct trace_replay *replay;
    struct error error;
    if (journal->extent.loss || journal->extent.first_position ||
        trace_replay_open(&replay, journal, &error))
        return false;
    int result;
    while ((result = trace_replay_step(replay, &error)) > 0 &&
           !trace_journal_is_content(replay->event))
        continue;
    trace_replay_close(&replay);
    return result == 0;
}

/* As in the layer, the only GPU that was really used gets the first one's plain name. Returns that
 * name for the caller to free, or NULL. */
static char *plain_name(struct collector *collector, const struct trace_capture *journal)
{
    const struct run_log *log = collector->log;
    const uint32_t pid = journal->info.process.pid;
    char *plain = NULL;
    bool alone = journal->info.gpu.index != 0 && !has_capture_of(collector, pid, false);
    for (const struct run_entry *entry = NULL;
         alone && (entry = run_log_next_of(log, pid, entry));) {
        struct trace_capture *other =
            entry->kind == TRACE_RUN_JOURNAL ? open_entry(collector, entry) : NULL;
        if (other && other->origin == TRACE_FROM_JOURNAL && other->info.id != journal->info.id) {
            alone = is_idle(other);
            if (!plain && other->info.gpu.index == 0)
                plain = new_text("%s", trace_journal_output_name(other));
        }
        trace_capture_close(&other);
    }
    if (alone)
        return plain;
    free(plain);
    return NULL;
}

static void finish_journal(struct collector *collector, struct trace_capture *journal,
                           struct run_entry *entry)
{
    const char *path = entry->text;
    const struct trace_process *process = &journal->info.process;
    if (trace_journal_is_live(journal)) {
        if (!collector->gate || gate_has_limits(collector->gate))
            refuse(collector, "%s (pid %u) is still running, so its capture is not final",
                   process->name, process->pid);
        else
            say_warning("%s (pid %u) is still running, and will finish its capture itself",
                        process->name, process->pid);
        add(collector, path);
        return;
    }

    char *name = plain_name(collector, journal);
    const struct recovery recovery = {.name = name,
                                      .replace_older = true,
                                      .run_logs = collector->log->outer,
                                      .symbols = collector->symbols};
    entry->recovered = recover_journal(journal, path, &recovery);
    if (!entry->recovered)
        refuse(collector, "the capture is still a journal: convert it with 'vkrmv recover %s'",
               path);
    add_recovered(collector, entry);
    free(name);
}

/* As in the layer, a GPU on which nothing was created gets a file only if no other does. */
static void collect_journal(struct collector *collector, struct run_entry *entry, bool idle)
{
    struct trace_capture *journal = open_entry(collector, entry);
    if (journal && (entry->recovered || journal->origin == TRACE_FROM_JOURNAL) &&
        is_idle(journal) == idle) {
        if (entry->recovered)
            add_recovered(collector, entry);
        else if (idle && has_capture_of(collector, entry->pid, true))
            trace_journal_remove(journal);
        else
            finish_journal(collector, journal, entry);
    }
    trace_capture_close(&journal);
}

/* The layer leaves out the symbols, and the start of a long timeline. */
static bool wants_rewrite(const struct inputs *inputs, const struct trace_capture *file)
{
    return ((file->info.process.stacks && !file->symbols) || file->short_timeline) &&
           (file->extent.ended == TRACE_ENDED_TRIGGER || !is_running(inputs, file));
}

static void collect_file(struct collector *collector, struct run_entry *entry)
{
    struct error error;
    struct trace_capture *file = open_entry(collector, entry);
    if (!file)
        return;
    if (!add_pages(collector, file, entry->text) && wants_rewrite(collector->inputs, file) &&
        symbols_write_rmv(file, entry->text, false, collector->symbols, &error))
        say_warning("cannot add symbols and the full timeline to %s: %s", entry->text,
                    error.message);
    trace_capture_close(&file);
    add(collector, entry->text);
}

/* Moves *entry on to the next of a kind, skipping repeats. It starts as NULL, and ends so. */
static bool next_entry(const struct run_log *log, enum trace_run_entry kind,
                       struct run_entry **entry)
{
    for (size_t i = *entry ? *entry - log->entries + 1 : 0; i < log->count; i++) {
        *entry = &log->entries[i];
        if ((*entry)->kind == kind && !(*entry)->repeated)
            return true;
    }
    *entry = NULL;
    return false;
}

static bool needs_watching(const struct run_entry *entry)
{
    return entry->kind == TRACE_RUN_JOURNAL && !entry->settled;
}

/* Whether the process is known to be dead, and has left a journal. */
static bool has_died(struct run_log *log, uint32_t pid)
{
    bool left_one = false;
    for (struct run_entry *entry = NULL; (entry = run_log_next_of(log, pid, entry));) {
        struct trace_journal_header header;
        struct error error;
        if (!needs_watching(entry))
            continue;
        if (trace_journal_peek(&header, entry->text, &error) ||
            !is_of_entry(&header.info, log, entry))
            entry->settled = true;
        else if (header.ended)
            left_one = true;
        else
            return false;
    }
    return left_one;
}

static void collect_process(struct collector *collector, uint32_t pid, bool idle)
{
    struct run_log *log = collector->log;
    for (struct run_entry *entry = NULL; (entry = run_log_next_of(log, pid, entry));) {
        if (entry->kind == TRACE_RUN_JOURNAL) {
            entry->settled = true;
            collect_journal(collector, entry, idle);
        }
    }
}

bool collect_dead_process(struct run_log *log, const struct symbol_options *symbols)
{
    run_log_read(log);
    while (log->settled_count < log->count && !needs_watching(&log->entries[log->settled_count]))
        log->settled_count++;
    for (size_t i = log->settled_count; i < log->count; i++) {
        const struct run_entry *entry = &log->entries[i];
        if (!needs_watching(entry) || !has_died(log, entry->pid))
            continue;
        struct inputs inputs = {0};
        struct collector collector = {log, symbols, NULL, &inputs};
        collect_process(&collector, entry->pid, false);
        collect_process(&collector, entry->pid, true);
        map_clear(&collector.by_pid, free);
        inputs_close(&inputs);
        symbols_forget_files(); /* The command goes on, and may build them again. */
        return true;
    }
    return false;
}

bool collect_captures(struct run_log *log, const struct page_log *pages, bool at_exit,
                      struct gate *gate, struct inputs *inputs)
{
    struct collector collector = {log, gate_symbol_options(gate), gate, inputs, true, pages};
    struct run_entry *entry = NULL;
    while (next_entry(log, TRACE_RUN_FAILED, &entry))
        refuse(&collector, "process %u was not recorded: %s", entry->pid, entry->text);
    while (next_entry(log, TRACE_RUN_UNLOGGED, &entry))
        refuse(&collector, "process %u is not judged, as it could not report through %s: %s",
               entry->pid, log->path, entry->text);

    /* Idle journals come second, since they are needed only by a process that has no other. */
    while (next_entry(log, TRACE_RUN_JOURNAL, &entry))
        collect_journal(&collector, entry, false);
    while (next_entry(log, TRACE_RUN_JOURNAL, &entry))
        collect_journal(&collector, entry, true);
    while (next_entry(log, TRACE_RUN_WROTE, &entry))
        collect_file(&collector, entry);

    while (at_exit && next_entry(log, TRACE_RUN_JOURNAL, &entry)) {
        if (!has_capture_of(&collector, entry->pid, true))
            refuse(
                &collector,
                "the capture of process %u is gone, and so is its journal %s; if the process ran "
                "in a container, such as Steam's, give -o a folder that the container shares",
                entry->pid, entry->text);
    }
    map_clear(&collector.by_pid, free);
    return collector.whole;
}
