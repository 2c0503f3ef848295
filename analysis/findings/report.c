#include "analysis/findings/report.h"

#include "base/containers/ranking.h"

static const struct finding *const findings[] = {
#define X(name, place) &name##_finding,
    FINDINGS(X)
#undef X
};

const struct limit_type *limit_type_at(size_t index, enum finding_id *finding)
{
    for (enum finding_id id = 0; id < FINDING_COUNT; id++) {
        for (const struct limit_type *type = findings[id]->limits; type && type->key; type++) {
            if (finding)
                *finding = id;
            if (!index--)
                return type;
        }
    }
    return NULL;
}

void report_open(struct report *report, const char *path, struct trace_capture *capture,
                 const struct analysis_options *options)
{
    *report = (struct report){0};
    analysis_open(&report->analysis, path, capture, options);
    analysis_follow_trends(&report->analysis);
    for (enum finding_id id = 0; id < FINDING_COUNT; id++) {
        if (!findings[id]->data_size)
            continue;
        struct trace_consumer *consumer = report->data[id] = new_array(1, findings[id]->data_size);
        *consumer = findings[id]->consumer;
        if (consumer->change || consumer->after)
            analysis_attach(&report->analysis, consumer);
        if (findings[id]->prepare)
            findings[id]->prepare(consumer, &report->analysis);
    }
}

int report_read(struct report *report)
{
    if (analysis_read(&report->analysis))
        return -1;
    analysis_take_end(&report->analysis);
    for (enum finding_id id = 0; id < FINDING_COUNT; id++) {
        if (findings[id]->conclude)
            findings[id]->conclude(report->data[id], &report->analysis);
    }
    return 0;
}

int report_read_at(struct report *report, const char *moment)
{
    analysis_expect(&report->analysis, moment);
    if (report_read(report) || analysis_look_at(&report->analysis, moment))
        return -1;
    report->moment = analysis_moment_title(&report->analysis);
    return 0;
}

int report_explain(struct report *report)
{
    for (enum finding_id id = 0; id < FINDING_COUNT; id++) {
        if (findings[id]->revisit)
            findings[id]->revisit(report->data[id], &report->analysis);
    }
    return analysis_replay(&report->analysis, "revisiting");
}

void report_close(struct report *report)
{
    for (enum finding_id id = 0; id < FINDING_COUNT; id++) {
        if (report->data[id] && findings[id]->release)
            findings[id]->release(report->data[id]);
        free(report->data[id]);
    }
    free(report->moment);
    analysis_close(&report->analysis);
}

static struct view view_of(const struct report *report, enum finding_id id, size_t top)
{
    return (struct view){
        .analysis = &report->analysis,
        .totals = analysis_totals(&report->analysis),
        .at = report->analysis.at,
        .moment = report->moment,
        .data = report->data[id],
        .top = top,
        .few = top > REPORT_TOP ? top : (top + 1) / 2,
        .depth = top == SIZE_MAX ? SIZE_MAX : STACK_DEPTH,
    };
}

struct headline report_headline(const struct report *report, enum finding_id finding)
{
    const struct view view = view_of(report, finding, REPORT_TOP);
    return findings[finding]->headline ? findings[finding]->headline(&view) : (struct headline){0};
}

struct phrase report_sentence(const struct report *report, enum tone *tone)
{
    struct phrase faults = {""}, doubt = {""}, clean = {"No"};
    const char *absent[FINDING_COUNT];
    size_t count = 0;
    if (!analysis_is_complete(&report->analysis))
        doubt = phrase("No verdict: the capture is incomplete");
    for (enum finding_id id = 0; id < FINDING_COUNT; id++) {
        const struct headline headline = report_headline(report, id);
        phrase_append(&faults, headline.fault.text);
        if (!doubt.text[0])
            doubt = headline.doubt;
        if (headline.absent)
            absent[count++] = headline.absent;
    }
    for (size_t i = 0; i < count; i++)
        clean = phrase("%s%s %s", clean.text,
                       !i              ? ""
                       : i + 1 < count ? ", no"
                                       : " and no",
                       absent[i]);

    *tone = faults.text[0] ? TONE_BAD : doubt.text[0] ? TONE_WARNING : TONE_GOOD;
    return phrase("%s.", faults.text[0] ? faults.text : doubt.text[0] ? doubt.text : clean.text);
}

static struct phrase describe_run(const struct analysis *analysis)
{
    const struct trace_totals *totals = analysis_totals(analysis);
    struct phrase run = phrase("%s", show_duration(analysis_duration(analysis)).text);
    if (totals->now.frame)
        phrase_append(&run, counted(totals->now.frame, "frame").text);
    else if (totals->submits)
        phrase_append(&run, counted(totals->submits, "submit").text);
    phrase_append(&run, counted(totals->now.position, "event").text);
    return run;
}

void report_heading(const struct report *report, struct document *document)
{
    const struct analysis *analysis = &report->analysis;
    const struct trace_info *info = &analysis->capture->info;
    document_title(document, "%s%s on %s", *analysis->name ? analysis->name : "A program",
                   info->process.pid ? phrase(" (pid %u)", info->process.pid).text : "",
                   info->gpu.name[0] ? info->gpu.name : "an unknown GPU");
    document_paragraph(document, TONE_FAINT, "%s: %s", analysis->path, describe_run(analysis).text);
    for (size_t i = 0; i < analysis->warning_count; i++)
        document_paragraph(document, TONE_WARNING, "%s", analysis->notes[i]);
}

void report_summary(const struct report *report, struct document *document)
{
    struct table table = {{{""}, {"", COLUMN_FIGURE}, {"", COLUMN_PROSE}}};
    for (enum finding_id id = 0; id < FINDING_COUNT; id++) {
        const struct headline row = report_headline(report, id);
        if (row.title)
            TABLE_ADD(&table, row.tone, row.title, row.figure.text, row.remark.text);
    }
    report_heading(report, document);
    document_gap(document);
    document_table(document, &table);
}

void report_brief(const struct report *report, struct document *document)
{
    for (enum finding_id id = 0; id < FINDING_COUNT; id++) {
        const struct view view = view_of(report, id, REPORT_TOP);
        if (findings[id]->brief)
            findings[id]->brief(&view, document);
    }
}

struct totals report_compare(const struct report *old, const struct report *new)
{
    struct totals totals = {0};
    for (enum finding_id id = 0; id < FINDING_COUNT; id++) {
        const struct view sides[] = {view_of(old, id, REPORT_TOP), view_of(new, id, REPORT_TOP)};
        if (findings[id]->compare)
            findings[id]->compare(&sides[0], &sides[1], &totals);
    }
    return totals;
}

static int compare_places(const void *a, const void *b)
{
#define X(name, place) place,
    static const unsigned places[] = {FINDINGS(X)};
#undef X
    return GREATER_FIRST(places[*(const enum finding_id *)b], places[*(const enum finding_id *)a]);
}

enum finding_id report_section_at(size_t place)
{
#define X(name, place) FINDING_##name,
    enum finding_id order[] = {FINDINGS(X)};
#undef X
    qsort(order, LENGTH(order), sizeof *order, compare_places);
    return order[place];
}

void report_section(const struct report *report, enum finding_id finding,
                    const struct report_options *options, struct document *document)
{
    struct view view = view_of(report, finding, options->top);
    view.groupings = options->groupings;
    if (findings[finding]->section)
        findings[finding]->section(&view, document);
}

void report_document(const struct report *report, const struct report_options *options,
                     struct document *document)
{
    report_summary(report, document);
    for (size_t place = 0; place < FINDING_COUNT; place++)
        report_section(report, report_section_at(place), options, document);
}

void report_fields(const struct report *report, size_t top, json_object *capture, json_object *at)
{
    for (enum finding_id id = 0; id < FINDING_COUNT; id++) {
        const struct view view = view_of(report, id, top);
        if (findings[id]->fields)
            findings[id]->fields(&view, capture, at);
    }
}
