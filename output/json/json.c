/* A field that has been released is never renamed or removed. */
#include "output/json/json.h"

#include <string.h>

#define JSON_SCHEMA 1 /* Fields may be added without changing it. */

/* The order in which the findings' fields were released. Later ones follow by themselves. */
static const char *const capture_keys[] = {
    "peak_bytes", "peak",         "most_allocations", "created",      "leaked",
    "live",       "leaked_bytes", "live_bytes",       "imported",     "never_bound",
    "heaps",      "other_kinds",  "leaked_origins",   "live_origins", "growth",
    "churn",      "failures",     "sampled",          "snapshots",    "at",
    "notes"};
static const char *const moment_keys[] = {
    "used_bytes",  "slack_bytes", "aliased_bytes",    "gaps",          "fragmentation",
    "live",        "imported",    "swapchain_memory", "driver_memory", "heaps",
    "allocations", "resources",   "unbound",          "others",        "groups"};

static const char *const verdicts[] = {
    [STATUS_OK] = "passed", [STATUS_EXCEEDED] = "exceeded", [STATUS_NO_VERDICT] = "none"};

static json_object *json_begin(void)
{
    json_object *document = must(json_object_new_object());
    json_put_number(document, "schema", JSON_SCHEMA);
    return document;
}

static void json_finish(FILE *stream, json_object *document)
{
    int style = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    json_print(stream, must((void *)json_object_to_json_string_ext(document, style)));
    fputc('\n', stream);
    json_object_put(document);
}

static void put_extent(json_object *entry, const struct analysis *analysis)
{
    const struct trace_totals *totals = analysis_totals(analysis);
    json_put_text(entry, "loss",
                  analysis_is_complete(analysis)
                      ? NULL
                      : trace_loss_explanation(analysis->capture->extent.loss));
    json_put_text(entry, "producer", analysis_is_foreign(analysis) ? "other" : "vkrmv");
    json_put_bool(entry, "stacks", analysis_has_stacks(analysis));
    if (analysis_is_folded(analysis))
        json_set_place(json_add_object(entry, "folded"), &analysis->start);
    else
        json_put_null(entry, "folded");
    json_put_number(entry, "duration_ns", analysis_duration(analysis));
    json_put_number(entry, "events", totals->now.position);
    json_put_number(entry, "frames", totals->now.frame);
    json_put_number(entry, "submits", totals->submits);
    json_put_number(entry, "devices", totals->devices);
    json_put_number(entry, "devices_destroyed", totals->devices_destroyed);
}

/* A key keeps its place when its value is replaced. */
static void reserve_keys(json_object *object, const char *const *keys, size_t count)
{
    for (size_t i = 0; i < count; i++)
        json_put_null(object, keys[i]);
}

void json_write_report(FILE *stream, const struct report *reports, size_t count, size_t top)
{
    json_object *document = json_begin(), *captures = json_add_array(document, "captures");
    for (const struct report *report = reports; report < reports + count; report++) {
        json_object *capture = json_add_object(captures, NULL);
        json_set_identity(capture, &report->analysis);
        put_extent(capture, &report->analysis);
        reserve_keys(capture, capture_keys, LENGTH(capture_keys));

        json_object *at = json_add_object(capture, "at");
        json_set_moment(at, &report->analysis);
        reserve_keys(at, moment_keys, LENGTH(moment_keys));
        report_fields(report, top, capture, at);
    }
    json_finish(stream, document);
}

static void put_side(json_object *parent, const struct comparison *comparison, bool is_new)
{
    const struct analysis *analysis = is_new ? comparison->new : comparison->old;
    json_object *side = json_add_object(parent, is_new ? "new" : "old");
    json_set_identity(side, analysis);
    json_set_moment(json_add_object(side, "at"), analysis);
    for (size_t i = 0; i < comparison->totals.count; i++) {
        const struct total *total = &comparison->totals.at[i];
        if (total->key && total->unknown[is_new])
            json_put_null(side, total->key);
        else if (total->key)
            json_put_number(side, total->key, is_new ? total->new : total->old);
    }
    json_object *heaps = json_add_object(side, "heaps");
    for (enum trace_heap heap = 0; heap < TRACE_HEAP_NONE; heap++)
        json_put_tally(heaps, trace_heap_name(heap), analysis->at->totals.heap_live[heap]);
}

static void put_change(json_object *array, const struct change *change)
{
    json_object *object = json_add_object(array, NULL);
    json_put_text(object, "kind", item_kind_name(change_item(change)));
    json_put_text(object, "matched_by", grouping_name(change->match));
    json_put_text(object, "key", change_key(change));
    json_put_signed(object, "change_bytes", change_bytes(change));
    json_put_tally(object, "old", change->old);
    json_put_tally(object, "new", change->new);
    json_set_stack(object, change_item(change)->stack);
}

static void put_comparison(json_object *array, const struct comparison *comparison, size_t top)
{
    const struct changes *changes = &comparison->changes;
    const struct judgement *allocated = &comparison->judgements[JUDGE_ALLOCATED],
                           *used = &comparison->judgements[JUDGE_USED];
    json_object *object = json_add_object(array, NULL);
    put_side(object, comparison, false);
    put_side(object, comparison, true);
    json_put_signed(object, "change_bytes", (int64_t)(allocated->new - allocated->old));
    if (allocated->judged)
        json_put_number(object, "tolerance_bytes", allocated->allowed);
    if (used->judged)
        json_put_number(object, "used_tolerance_bytes", used->allowed);
    if (comparison->judged)
        json_put_text(object, "verdict", verdicts[comparison->status]);
    json_put_tally(object, "unchanged", changes->unchanged);
    json_put_number(object, "change_count", changes->count);
    json_object *list = json_add_array(object, "changes");
    for (size_t i = 0; i < changes->count; i++) {
        if (i < top || changes->count - i <= top)
            put_change(list, &changes->at[i]);
    }
    json_put_texts(object, "notes", comparison->notes, comparison->note_count);
}

void json_write_diff(FILE *stream, const struct comparison *comparisons, size_t count,
                     char *const *unpaired, size_t unpaired_count, size_t top)
{
    json_object *document = json_begin(), *array = json_add_array(document, "comparisons");
    for (size_t i = 0; i < count; i++)
        put_comparison(array, &comparisons[i], top);
    json_put_texts(document, "unpaired", unpaired, unpaired_count);
    json_finish(stream, document);
}

json_object *json_of_capture(const struct analysis *analysis)
{
    json_object *capture = must(json_object_new_object());
    if (analysis->ledger) {
        json_set_identity(capture, analysis);
    } else {
        json_put_text(capture, "file", analysis->path);
        json_put_text(capture, "name", analysis->name);
    }
    return capture;
}

struct phrase json_figure_key(const struct limit_type *type)
{
    struct phrase key = phrase("%s%s", type->key, type->form == AMOUNT_COUNT ? "" : "_bytes");
    for (char *dash = key.text; (dash = strchr(dash, '-'));)
        *dash = '_';
    return key;
}

void json_write_summary(FILE *stream, const struct summary *summary, json_object *captures)
{
    json_object *document = json_begin();
    json_put_text(document, "order", summary->worst_first ? "worst" : "given");
    json_object *rows = json_add_array(document, "captures");
    for (const struct summary_row *row = summary->rows; row < summary->rows + summary->count;
         row++) {
        json_object *object =
            json_put(rows, NULL, json_object_get(json_object_array_get_idx(captures, row->index)));
        const struct limit_type *type;
        for (size_t i = 0; (type = limit_type_at(i, NULL)); i++) {
            const struct summary_figure *figure = summary_figure(row, type->key);
            if (figure)
                json_put_number(object, json_figure_key(type).text, figure->most);
            else
                json_put_null(object, json_figure_key(type).text);
        }
        const struct summary_figure *growth = summary_figure(row, "growth");
        json_put_text(object, "growth_per", growth ? growth->per : NULL);
        json_put_bool(object, "faults", row->tone == TONE_BAD);
        json_put_text(object, "findings", row->sentence);
    }
    json_finish(stream, document);
}

static void put_measurement(json_object *limits, const struct measurement *measurement)
{
    json_object *object = json_add_object(limits, NULL);
    json_put_text(object, "key", measurement->type->key);
    json_put_text(object, "title", measurement->title);
    json_put_text(object, "verdict",
                  measurement->passed_over ? "skipped" : verdicts[measurement->status]);
    json_put_text(object, "unit", measurement->type->form == AMOUNT_COUNT ? "count" : "bytes");
    json_put_text(object, "per", measurement->per);
    if (measurement->reason)
        json_put_null(object, "actual");
    else
        json_put_number(object, "actual", measurement->value);
    json_put_number(object, "limit", measurement->allowed);
    json_put_number(object, "suppressed", measurement->suppressed);
    json_put_text(object, "reason", measurement->reason);

    json_object *culprits = json_add_array(object, "culprits");
    for (size_t i = 0; i < measurement->culprits.count; i++) {
        const struct block *block = &measurement->culprits.blocks[i];
        if (block->type != BLOCK_ENTRY)
            continue;
        json_object *culprit = json_add_object(culprits, NULL);
        json_put_text(culprit, "figure", block->lead.text);
        json_put_text(culprit, "text", block->text);
        if (block->stack)
            json_set_stack(culprit, block->stack);
    }
}

void json_add_verdict(json_object *captures, const struct verdict *verdict)
{
    json_object *capture = json_put(captures, NULL, json_of_capture(&verdict->report.analysis));
    json_put_text(capture, "verdict", verdicts[verdict->status]);
    json_put_text(capture, "reason", verdict->reason);
    json_object *limits = json_add_array(capture, "limits");
    for (size_t i = 0; i < verdict->count; i++)
        put_measurement(limits, &verdict->measurements[i]);
}

void json_write_check(FILE *stream, enum status status, json_object *captures, char *const *errors,
                      size_t error_count)
{
    json_object *document = json_begin();
    json_put_text(document, "verdict", verdicts[status]);
    json_put_texts(document, "errors", errors, error_count);
    json_put(document, "captures", json_object_get(captures));
    json_finish(stream, document);
}
