/* vkrmv watch: follows a running program through its journals. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/program/memory.h"
#include "base/program/message.h"
#include "base/system/clock.h"
#include "base/text/phrase.h"
#include "cli/commands/commands.h"
#include "cli/options/symbols.h"
#include "cli/watch/screen.h"
#include "cli/watch/terminal.h"
#include "output/text/page.h"

#define LINE_INTERVAL NS_PER_SECOND
#define SCREEN_INTERVAL (500 * NS_PER_MS)
#define READING_TIME (400 * NS_PER_MS) /* For all journals, before each line or screen. */
#define SEARCH_INTERVAL (5 * NS_PER_SECOND)
#define MESSAGE_TIME (5 * NS_PER_SECOND)
#define REST_FACTOR 4 /* After summing many objects, rest this many times as long. */

struct watch {
    pid_t pid;
    struct symbol_options symbols;
    struct target **targets;
    size_t count;
    uint64_t next_search;

    struct screen screen;
    uint64_t message_end;
    char **written; /* The paths of captures. */
    size_t written_count;
};

static uint64_t now(void)
{
    return clock_ns(CLOCK_MONOTONIC);
}

static bool is_following(const struct watch *watch, const char *path)
{
    for (size_t i = 0; i < watch->count; i++) {
        const struct target *target = watch->targets[i];
        if (!target_is_over(target) && strcmp(target->journal.path, path) == 0)
            return true;
    }
    return false;
}

static bool has_followed(const struct watch *watch, const struct trace_info *info)
{
    for (size_t i = 0; i < watch->count; i++) {
        const struct trace_info *known = &watch->targets[i]->follower->info;
        if (known->id == info->id && known->gpu.index == info->gpu.index)
            return true;
    }
    return false;
}

/* Starts to follow the journals that are new, and closes the list. */
static void add_targets(struct watch *watch, struct process_journals *journals, bool quietly)
{
    for (size_t i = 0; i < journals->count; i++) {
        const struct process_journal *journal = &journals->at[i];
        struct error error;
        if (is_following(watch, journal->path))
            continue;
        struct target *target = target_open(journal, &watch->symbols, &error);
        if (target && has_followed(watch, &target->follower->info))
            target_close(target);
        else if (target)
            *APPEND(watch->targets, watch->count) = target;
        else if (!quietly)
            say_error("%s: %s", journal->path, error.message);
    }
    process_journals_close(journals);
    watch->next_search = now() + SEARCH_INTERVAL;
}

static size_t count_running(const struct watch *watch)
{
    size_t running = 0;
    for (size_t i = 0; i < watch->count; i++)
        running += !target_is_over(watch->targets[i]);
    return running;
}

/* Calls `report`, unless NULL, for each target that was not over. Returns whether to go on. */
static bool update(struct watch *watch, void (*report)(struct target *target))
{
    const size_t running = count_running(watch);
    for (size_t i = 0; i < watch->count; i++) {
        if (target_is_over(watch->targets[i]))
            continue;
        target_update(watch->targets[i], now() + READING_TIME / (running ? running : 1));
        if (report)
            report(watch->targets[i]);
    }
    if (now() >= watch->next_search || !count_running(watch)) {
        struct process_journals journals = {0}; /* A GPU or a child may have come since. */
        process_journals_find(&journals, watch->pid);
        add_targets(watch, &journals, true);
    }
    return count_running(watch) && !fflush(stdout) && !ferror(stdout);
}

/* "object_growth=3/frame", or "leaked=unknown". */
static void print_figure(const struct figure *figure)
{
    putchar(' ');
    for (const char *at = figure->type->key; *at; at++)
        putchar(*at == '-' ? '_' : *at);
    if (figure_is_unknown(figure))
        fputs("=unknown", stdout);
    else
        printf("=%" PRIu64 "%s%s", figure->value, figure->per ? "/" : "",
               figure->per ? figure->per : "");
}

static const char *state_of(const struct target *target)
{
    if (target_why_incomplete(target))
        return "incomplete";
    return target->behind ? "behind" : trace_ending_name(target->follower->extent.ended);
}

/* Fields may be added at the end. */
static void print_line(struct target *target)
{
    const struct trace_totals *totals = target_totals(target);
    const size_t growth = figure_index("growth");
    const uint64_t milliseconds = target->chart.time / NS_PER_MS;
    printf("time=%" PRIu64 ".%03" PRIu64 " pid=%d gpu=%u frames=%" PRIu64 " allocated=%" PRIu64
           " bound=%" PRIu64 " peak=%" PRIu64,
           milliseconds / 1000, milliseconds % 1000, target->journal.pid,
           target->follower->info.gpu.index, totals->now.frame,
           totals->live[TRACE_KIND_ALLOCATION].bytes, totals->bound, totals->peak_bytes);
    for (enum trace_heap heap = 0; heap < TRACE_HEAP_NONE; heap++)
        printf(" %s=%" PRIu64, trace_heap_name(heap), totals->heap_live[heap].bytes);
    for (enum trace_kind kind = 0; kind < TRACE_CORE_KINDS; kind++)
        printf(" %ss=%" PRIu64, trace_kind_name(kind), totals->live[kind].count);
    print_figure(report_figure(&target->report, growth));
    printf(" state=%s", state_of(target));
    foreach_figure_type (type, index) {
        if (type->traits & FIGURE_FAULT && index != growth)
            print_figure(report_figure(&target->report, index));
    }
    putchar('\n');
}

static void watch_in_lines(struct watch *watch)
{
    for (uint64_t next = now(); update(watch, print_line);) {
        /* Seconds missed while stopped or blocked are not made up for. */
        next = (now() > next + LINE_INTERVAL ? now() : next) + LINE_INTERVAL;
        const struct timespec until = {(time_t)(next / NS_PER_SECOND),
                                       (long)(next % NS_PER_SECOND)};
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
    }
}

static struct target *shown(const struct watch *watch)
{
    return watch->targets[watch->screen.index];
}

/* Takes over the text, which may be NULL. */
static void set_message(struct watch *watch, char *text)
{
    free(watch->screen.message);
    watch->screen.message = text;
    watch->message_end = now() + MESSAGE_TIME;
}

static void draw(struct watch *watch)
{
    if (now() >= watch->message_end)
        set_message(watch, NULL);
    watch->screen.count = watch->count;
    screen_draw(&watch->screen, shown(watch));
}

static void capture(struct watch *watch)
{
    struct error error;
    set_message(watch, new_text("Capturing..."));
    draw(watch);
    char *path = process_journal_trigger(&shown(watch)->journal, NULL, &error);
    if (path)
        *APPEND(watch->written, watch->written_count) = path;
    set_message(watch, path ? new_text("Wrote %s", strrchr(path, '/') + 1)
                            : new_text("No capture: %s", error.message));
}

static void act_on(struct watch *watch, int key)
{
    struct screen *screen = &watch->screen;
    if (key != KEY_REDRAW)
        set_message(watch, NULL);
    if (key == 'c')
        capture(watch);
    else if (key == '\t')
        screen->index = (screen->index + 1) % watch->count;
    else if (key == 's')
        screen->by_change = !screen->by_change;
    else if (key == 'a')
        screen->view = tree_view_next(screen->view);
    else if (key == 'b')
        screen->chart_bound = !screen->chart_bound;
    else if (key == 'r')
        live_tree_clear(&shown(watch)->tree);
}

static bool any_is_behind(const struct watch *watch)
{
    for (size_t i = 0; i < watch->count; i++) {
        if (watch->targets[i]->behind)
            return true;
    }
    return false;
}

static void print_outcome(struct target *target)
{
    const struct trace_follower *follower = target->follower;
    struct page page = page_open(stdout, false);
    struct document document = {0};
    enum tone tone;
    char *sentence = report_sentence(&target->report, &tone);
    document_paragraph(
        &document, TONE_PLAIN, "%s (pid %d) on %s %s after %s, with a peak of %s.",
        trace_info_name(&follower->info), target->journal.pid, follower->info.gpu.name,
        follower->extent.ended == TRACE_ENDED_KILLED ? "was killed" : "ended",
        show_duration(target->chart.time).text, show_bytes(target_totals(target)->peak_bytes).text);
    document_paragraph(&document, tone, "%s", sentence);
    page_flush(&page, &document);
    free(sentence);
}

static void watch_on_screen(struct watch *watch)
{
    terminal_enter();
    for (int key = KEY_NONE; key != 'q' && update(watch, NULL);) {
        const uint64_t start = now();
        draw(watch);
        const uint64_t rest = (now() - start) * REST_FACTOR;
        const uint64_t next =
            any_is_behind(watch) ? 0 : now() + (rest > SCREEN_INTERVAL ? rest : SCREEN_INTERVAL);
        while ((key = terminal_read_key(next)) != KEY_NONE && key != 'q') {
            act_on(watch, key);
            draw(watch);
        }
    }
    terminal_leave();

    for (size_t i = 0; i < watch->written_count; i++)
        say("wrote %s", watch->written[i]);
    for (size_t i = 0; i < watch->count; i++) {
        if (target_is_over(watch->targets[i]) && !target_why_incomplete(watch->targets[i]))
            print_outcome(watch->targets[i]);
    }
}

static bool has_screen(void)
{
    const char *kind = getenv("TERM");
    return isatty(STDOUT_FILENO) && kind && *kind && strcmp(kind, "dumb") != 0;
}

static int run(const struct arguments *arguments)
{
    struct watch watch = {
        .pid = (pid_t)strtol(arguments->operands[0], NULL, 10),
        .screen.view = tree_view_next(NULL),
    };
    struct process_journals journals;
    if (symbol_options_parse(&watch.symbols, arguments) &&
        process_journals_open(&journals, arguments->operands[0]))
        add_targets(&watch, &journals, false);
    if (watch.count && has_screen())
        watch_on_screen(&watch);
    else if (watch.count)
        watch_in_lines(&watch);

    int status = watch.count ? STATUS_OK : STATUS_NO_VERDICT;
    for (size_t i = 0; i < watch.count; i++) {
        struct target *target = watch.targets[i];
        if (target_why_incomplete(target))
            status = say_error("the figures of process %d stop at %s: %s", target->journal.pid,
                               show_duration(target_totals(target)->now.time).text,
                               target_why_incomplete(target));
        target_close(target);
    }
    while (watch.written_count)
        free(watch.written[--watch.written_count]);
    free(watch.written);
    free(watch.targets);
    free(watch.screen.message);
    symbol_options_free(&watch.symbols);
    return status;
}

const struct command watch_command = {
    .name = "watch",
    .operands = "PID",
    .summary = "Follow a running program's memory, like top",
    .details = "The program must be running with the layer. PID may also be that of a launcher\n"
               "or of 'vkrmv run'. Watching ends when the program does.\n\n"
               "The screen shows where the memory goes, as the tree of 'vkrmv report', and how\n"
               "much each line has changed since watching began.\n\n"
               "Keys: c captures now, a divides the tree by name, site or heap, s sorts by size\n"
               "or change, r resets the change, b charts allocated or bound bytes, Tab shows\n"
               "the next GPU or process, q quits.\n\n"
               "Unless stdout is a terminal, prints a line of KEY=VALUE each second.",
    .min_operands = 1,
    .max_operands = 1,
    .options = {symbol_option_table},
    .run = run,
};
