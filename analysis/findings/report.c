#include "analysis/findings/report.h"

#include <string.h>

#include "base/containers/ranking.h"

#define MAX_SECTIONS 48

static const struct finding *const findings[] = {
#define X(name) &name##_finding,
    FINDINGS(X)
#undef X
};

struct listed_section {
    const struct section *section;
    enum finding_id finding;
};

/* The table of findings, flattened. */
struct lists {
    const struct figure_type *figures[MAX_FIGURES];
    enum finding_id figure_owners[MAX_FIGURES];
    size_t first_figures[FINDING_COUNT];
    struct listed_section sections[MAX_SECTIONS];
    size_t figure_count, section_count;
};

static int compare_places(const void *first, const void *second)
{
    const struct listed_section *a = first, *b = second;
    return GREATER_FIRST(b->section->place, a->section->place);
}

static const struct lists *lists(void)
{
    static struct lists all;
    if (all.figure_count)
        return &all;
    for (enum finding_id id = 0; id < FINDING_COUNT; id++) {
        all.first_figures[id] = all.figure_count;
        for (const struct figure_type *type = findings[id]->figures; type && type->key; type++) {
            if (all.figure_count == MAX_FIGURES)
                abort();
            all.figure_owners[all.figure_count] = id;
            all.figures[all.figure_count++] = type;
        }
        for (const struct section *at = findings[id]->sections; at && at->name; at++) {
            if (all.section_count == MAX_SECTIONS)
                abort();
            all.sections[all.section_count++] = (struct listed_section){at, id};
        }
    }
    qsort(all.sections, all.section_count, sizeof *all.sections, compare_places);
    return &all;
}

const struct figure_type *figure_type_at(size_t index)
{
    return index < lists()->figure_count ? lists()->figures[index] : NULL;
}

size_t figure_type_count(void)
{
    return lists()->figure_count;
}

size_t figure_index(const char *key)
{
    size_t index = 0;
    while (strcmp(figure_type_at(index)->key, key) != 0)
        index++;
    return index;
}

const struct section *section_at(size_t place)
{
    return place < lists()->section_count ? lists()->sections[place].section : NULL;
}

void report_open(struct report *report, const char *path, struct trace_capture *capture,
                 const struct analysis_options *options)
{
    *report = (struct report){0};
    analysis_open(&report->analysis, path, capture, options);
    analysis_follow_model(&report->analysis);
    for (enum finding_id id = 0; id < FINDING_COUNT; id++) {
        if (findings[id]->data_size)
            report->data[id] = new_array(1, findings[id]->data_size);
        if (findings[id]->prepare)
            findings[id]->prepare(report->data[id], &report->analysis);
    }
}

static struct view view_of(struct report *report, enum finding_id id, size_t top)
{
    return (struct view){
        .analysis = &report->analysis,
        .totals = analysis_totals(&report->analysis),
        .finding = findings[id],
        .data = report->data[id],
        .figures = report->figures + lists()->first_figures[id],
        .at = report->analysis.at,
        .moment = report->moment,
        .top = top,
        .few = top > REPORT_TOP ? top : (top + 1) / 2,
        .depth = top == SIZE_MAX ? SIZE_MAX : STACK_DEPTH,
    };
}

int report_read(struct report *report)
{
    return analysis_read(&report->analysis);
}

int report_read_at(struct report *report, const char *moment)
{
    if (report_read(report) || analysis_look_at(&report->analysis, moment))
        return -1;
    report->moment = moment_title(&report->analysis.moment);
    return 0;
}

int report_explain(struct report *report, bool with_overview)
{
    for (enum finding_id id = 0; id < FINDING_COUNT; id++) {
        const struct view view = view_of(report, id, REPORT_TOP);
        if (findings[id]->revisit)
            findings[id]->revisit(&view);
    }
    for (size_t place = 0; with_overview && place < lists()->section_count; place++) {
        const struct listed_section *listed = &lists()->sections[place];
        const struct view view = view_of(report, listed->finding, REPORT_TOP);
        if (listed->section->revisit)
            listed->section->revisit(&view);
    }
    return analysis_replay(&report->analysis, "revisiting");
}

static void clear_figures(struct report *report)
{
    for (size_t i = 0; i < MAX_FIGURES; i++)
        figure_clear(&report->figures[i]);
}

void report_follow(struct report *report, struct trace_ledger *ledger)
{
    clear_figures(report);
    analysis_forget_states(&report->analysis);
    report->analysis.ledger = ledger;
}

void report_close(struct report *report)
{
    clear_figures(report);
    for (enum finding_id id = 0; id < FINDING_COUNT; id++) {
        if (report->data[id] && findings[id]->release)
            findings[id]->release(report->data[id]);
        free(report->data[id]);
    }
    free(report->moment);
    analysis_close(&report->analysis);
    *report = (struct report){0};
}

struct view report_figure_view(struct report *report, size_t index)
{
    return view_of(report, lists()->figure_owners[index], LIMIT_CULPRITS);
}

const struct figure *report_figure(struct report *report, size_t index)
{
    const struct view view = report_figure_view(report, index);
    return view_figure(&view, index - lists()->first_figures[lists()->figure_owners[index]]);
}

/* "No leaks, no growth and no failed allocations" */
static struct phrase list_absences(const char *const *absent, size_t count)
{
    struct phrase list = {"No"};
    for (size_t i = 0; i < count; i++) {
        const char *joint = i + 1 < count ? ", no" : " and no";
        list = phrase("%s%s %s", list.text, i ? joint : "", absent[i]);
    }
    return count ? list : phrase("No fault was seen");
}

char *report_sentence(struct report *report, enum tone *tone)
{
    struct phrase faults = {""}, doubt = {""};
    const char *absent[MAX_FIGURES];
    size_t absent_count = 0;
    if (!analysis_is_complete(&report->analysis))
        doubt = phrase("No verdict: the capture is incomplete");
    foreach_figure_type (type, index) {
        if (!(type->traits & FIGURE_FAULT))
            continue;
        const struct figure *figure = report_figure(report, index);
        if (figure->tone == TONE_BAD)
            phrase_append(&faults, figure_statement(figure).text);
        else if (figure->tone == TONE_WARNING && !figure_is_exact(figure) && !doubt.text[0])
            doubt = phrase("No verdict on %s: %s", type->subject, figure->remark);
        else if (figure->tone == TONE_GOOD || figure->absence)
            absent[absent_count++] = figure->absence ? figure->absence : type->subject;
    }

    *tone = faults.text[0] ? TONE_BAD : doubt.text[0] ? TONE_WARNING : TONE_GOOD;
    if (*tone == TONE_GOOD)
        return new_text("%s.", list_absences(absent, absent_count).text);
    return new_text("%s.", *tone == TONE_BAD ? faults.text : doubt.text);
}

struct highlights report_highlights(struct report *report)
{
    struct highlights highlights = {0};
    for (enum finding_id id = 0; id < FINDING_COUNT; id++) {
        struct view view = view_of(report, id, HIGHLIGHT_ENTRIES);
        view.depth = HIGHLIGHT_DEPTH;
        if (findings[id]->highlights)
            findings[id]->highlights(&view, &highlights);
    }
    highlights_rank(&highlights, analysis_totals(&report->analysis)->peak_bytes / 100 + 1);
    return highlights;
}

void report_section(struct report *report, size_t place, const struct report_options *options,
                    struct document *document)
{
    const struct listed_section *listed = &lists()->sections[place];
    struct view view = view_of(report, listed->finding, options->top);
    view.groupings = options->groupings;
    view.tree = options->tree;
    view.lines = options->lines;
    listed->section->write(&view, document);
}

void report_facts(struct report *report, const struct report_options *options, struct fact *capture,
                  struct fact *at)
{
    *capture = *at = (struct fact){FACT_RECORD};
    for (enum finding_id id = 0; id < FINDING_COUNT; id++) {
        struct view view = view_of(report, id, options->top);
        view.tree = options->tree;
        if (findings[id]->facts)
            findings[id]->facts(&view, capture, at);
    }
}
