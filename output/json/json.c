#include "output/json/json.h"

#include <string.h>

#include "analysis/model/provenance.h"
#include "output/json/facts.h"

#define JSON_SCHEMA 1 /* Fields may be added without changing it. */

static const char *const verdicts[] = {
    [STATUS_OK] = "passed", [STATUS_EXCEEDED] = "exceeded", [STATUS_NO_VERDICT] = "none"};

/* ---- Documents in pieces -------------------------------------------------------------------- */

/* Takes the value. Its lines after the first are indented by so many columns. */
static void print_value(FILE *stream, json_object *value, int indent)
{
    int style = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    json_print(stream, must((void *)json_object_to_json_string_ext(value, style)), indent);
    json_object_put(value);
}

static void begin_document(FILE *stream)
{
    fprintf(stream, "{\n  \"schema\": %d", JSON_SCHEMA);
}

static void print_word(FILE *stream, const char *key, const char *word)
{
    fprintf(stream, ",\n  \"%s\": \"%s\"", key, word);
}

static void print_texts(FILE *stream, const char *key, char *const *texts, size_t count)
{
    json_object *array = must(json_object_new_array());
    for (size_t i = 0; i < count; i++)
        json_put_text(array, NULL, texts[i]);
    fprintf(stream, ",\n  \"%s\": ", key);
    print_value(stream, array, 2);
}

static void begin_list(FILE *stream, const char *key)
{
    fprintf(stream, ",\n  \"%s\": [", key);
}

/* Takes the entry. */
static void print_entry(struct json_list *list, json_object *entry)
{
    fputs(list->count++ ? ",\n    " : "\n    ", list->stream);
    print_value(list->stream, entry, 4);
}

static void end_list(FILE *stream)
{
    fputs("\n  ]", stream);
}

static void end_document(FILE *stream)
{
    fputs("\n}\n", stream);
}

/* ---- Parts that documents share ------------------------------------------------------------- */

static void set_identity(json_object *object, const struct identity *identity)
{
    const struct trace_info *info = &identity->capture->info;
    json_put_text(object, "file", identity->path);
    json_put_text(object, "name", identity->name);
    if (!identity->is_read)
        return;
    json_put_text(object, "label", *info->identity.label ? info->identity.label : NULL);

    json_object *process = json_add_object(object, "process");
    json_put_text(process, "name", info->process.name);
    json_put_number(process, "pid", info->process.pid);
    json_put_text(process, "path", info->process.path);
    json_put_text(process, "host", info->process.host);
    json_put_text(process, "application", identity->application);
    if (info->process.rank >= 0 && identity->capture->origin != TRACE_FROM_FOREIGN_RMV)
        json_put_number(process, "rank", info->process.rank);
    else
        json_put_null(process, "rank");
    json_put_null(process, "command");
    json_object *command = info->identity.command_size ? json_add_array(process, "command") : NULL;
    for (const char *word = NULL; (word = trace_next_argument(info, word));)
        json_put_text(command, NULL, word);
    json_put_bool(process, "command_cut", info->identity.command_cut);
    json_put_number(process, "omitted_arguments", trace_info_omitted_arguments(info));

    json_object *gpu = json_add_object(object, "gpu");
    json_put_text(gpu, "name", info->gpu.name);
    json_put_bool(gpu, "simulated", info->gpu.simulated);
    json_put_text(gpu, "source", trace_gpu_source_name(info->gpu.source));
    json_put_text(gpu, "driver", info->gpu.driver);
    json_put_number(gpu, "index", info->gpu.index);
    json_put_number(gpu, "vendor_id", info->gpu.vendor_id);
    json_put_number(gpu, "device_id", info->gpu.device_id);
    json_put_number(gpu, "revision", info->gpu.revision);
    json_put_number(gpu, "family", info->gpu.family);
    json_object *heaps = json_add_object(gpu, "heaps");
    for (enum trace_heap heap = 0; heap < TRACE_HEAP_NONE; heap++)
        json_put_number(heaps, trace_heap_name(heap), info->gpu.heap_size[heap]);

    json_put_text(object, "addresses", identity->has_real_addresses ? "driver" : "invented");
    json_put_text(object, "ended", trace_ending_name(identity->capture->extent.ended));
    json_put_bool(object, "complete", !identity->capture->extent.loss);
}

static json_object *new_entry(const struct identity *identity)
{
    json_object *entry = must(json_object_new_object());
    set_identity(entry, identity);
    return entry;
}

static json_object *entry_of(const struct analysis *analysis)
{
    const struct identity identity = analysis_identity(analysis);
    return new_entry(&identity);
}

static void set_moment(json_object *object, const struct analysis *analysis)
{
    struct trace_place place = analysis->at->place;
    if (analysis->moment.kind == MOMENT_FRAME ||
        (analysis->moment.kind == MOMENT_STEADY && place.frame))
        place.frame--; /* The one that has just ended. */
    json_put_text(object, "moment", analysis->moment.text);
    json_put_text(object, "kind", moment_kind_name(analysis->moment.kind));
    json_set_place(object, &place);
    json_put_number(object, "allocated_bytes", analysis->at->occupancy.size);
    json_put_number(object, "bound_bytes", analysis->at->bound);
}

struct phrase json_figure_key(const char *key, enum amount_form form)
{
    struct phrase name = phrase("%s%s", key, form == AMOUNT_COUNT ? "" : "_bytes");
    for (char *dash = name.text; (dash = strchr(dash, '-'));)
        *dash = '_';
    return name;
}

static void put_figure(json_object *figures, const struct figure *figure)
{
    json_set_figure(json_add_object(figures, figure->type->key), figure);
}

/* The value as a plain number if it is to be stated, and else null. */
static void put_value(json_object *parent, const char *key, const struct figure *figure,
                      bool stated)
{
    const struct phrase name = json_figure_key(key, figure->type->form);
    if (stated)
        json_put_number(parent, name.text, figure->value);
    else
        json_put_null(parent, name.text);
}

/* ---- report --------------------------------------------------------------------------------- */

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

void json_add_report(struct json_list *list, struct report *report,
                     const struct report_options *options)
{
    json_object *entry = entry_of(&report->analysis);
    put_extent(entry, &report->analysis);
    json_object *figures = json_add_object(entry, "figures");
    foreach_figure_type (type, index)
        put_figure(figures, report_figure(report, index));

    struct fact of_run, of_moment;
    report_facts(report, options, &of_run, &of_moment);
    json_set_facts(entry, &of_run);
    json_object *at = json_add_object(entry, "at");
    set_moment(at, &report->analysis);
    json_set_facts(at, &of_moment);
    fact_clear(&of_run);
    fact_clear(&of_moment);

    if (!list->count) {
        begin_document(list->stream);
        begin_list(list->stream, "captures");
    }
    print_entry(list, entry);
}

void json_finish_report(struct json_list *list)
{
    end_list(list->stream);
    end_document(list->stream);
}

/* ---- diff ----------------------------------------------------------------------------------- */

static void put_side(json_object *parent, const struct comparison *comparison, bool is_new)
{
    const struct analysis *analysis = is_new ? comparison->new : comparison->old;
    json_object *side = json_put(parent, is_new ? "new" : "old", entry_of(analysis));
    set_moment(json_add_object(side, "at"), analysis);
    json_object *figures = json_add_object(side, "figures");
    for (size_t i = 0; i < comparison->total_count; i++) {
        const struct total *total = &comparison->totals[i];
        const struct figure *figure = is_new ? &total->new : &total->old;
        if (total->key)
            put_value(side, total->key, figure, !figure_is_unknown(figure));
        if (total->of_the_run)
            put_figure(figures, figure);
    }
    json_object *heaps = json_add_object(side, "heaps");
    for (enum trace_heap heap = 0; heap < TRACE_HEAP_NONE; heap++)
        json_put_tally(heaps, trace_heap_name(heap), analysis->at->heaps[heap].allocations);
}

static void put_change(json_object *array, const struct change *change)
{
    json_object *object = json_add_object(array, NULL);
    json_put_text(object, "kind", lifetime_kind_name(change_example(change)));
    json_put_text(object, "matched_by", grouping_name(change->match));
    json_put_text(object, "key", change_key(change));
    json_put_signed(object, "change_bytes", change_bytes(change));
    json_put_tally(object, "old", change->old);
    json_put_tally(object, "new", change->new);
    json_set_stack(object, change_example(change)->stack);
}

void json_add_comparison(struct json_list *list, const struct comparison *comparison, size_t top)
{
    const struct changes *changes = &comparison->changes;
    const struct judgement *allocated = &comparison->judgements[JUDGE_ALLOCATED],
                           *used = &comparison->judgements[JUDGE_USED];
    json_object *object = must(json_object_new_object());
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
    json_object *array = json_add_array(object, "changes");
    for (size_t i = 0; i < changes->count; i++) {
        if (i < top || changes->count - i <= top)
            put_change(array, &changes->at[i]);
    }
    json_put_texts(object, "notes", comparison->notes, comparison->note_count);

    if (!list->count) {
        begin_document(list->stream);
        begin_list(list->stream, "comparisons");
    }
    print_entry(list, object);
}

void json_finish_diff(struct json_list *list, char *const *unpaired, size_t unpaired_count)
{
    end_list(list->stream);
    print_texts(list->stream, "unpaired", unpaired, unpaired_count);
    end_document(list->stream);
}

/* ---- report --summary ----------------------------------------------------------------------- */

static json_object *summary_entry(const struct summary_row *row)
{
    json_object *entry = new_entry(&row->identity);
    foreach_limit_type (type, index) {
        const struct figure *figure = summary_figure(row, index);
        put_value(entry, type->key, figure, summary_gives_value(figure));
    }
    json_put_text(entry, "growth_per", summary_step(row));
    json_object *figures = json_add_object(entry, "figures");
    foreach_limit_type (type, index)
        put_figure(figures, summary_figure(row, index));
    json_put_bool(entry, "faults", row->tone == TONE_BAD);
    json_put_text(entry, "findings", row->sentence);
    return entry;
}

void json_write_summary(FILE *stream, const struct summary *summary)
{
    struct json_list list = {stream};
    begin_document(stream);
    print_word(stream, "order", summary->worst_first ? "worst" : "given");
    begin_list(stream, "captures");
    for (size_t i = 0; i < summary->count; i++)
        print_entry(&list, summary_entry(&summary->rows[i]));
    end_list(stream);
    end_document(stream);
}

/* ---- check ---------------------------------------------------------------------------------- */

static void put_culprits(json_object *parent, const struct document *document)
{
    json_object *culprits = json_add_array(parent, "culprits");
    for (size_t i = 0; i < document->count; i++) {
        const struct element *element = &document->elements[i];
        if (element->type != ELEMENT_ENTRY)
            continue;
        json_object *culprit = json_add_object(culprits, NULL);
        json_put_text(culprit, "figure", element->lead.text);
        json_put_text(culprit, "text", element->text);
        if (element->stack)
            json_set_stack(culprit, element->stack);
    }
}

static void put_check(json_object *limits, const struct check *check)
{
    const struct figure *figure = &check->figure;
    json_object *object = json_add_object(limits, NULL);
    json_put_text(object, "key", figure->type->key);
    json_put_text(object, "title", check->title);
    json_put_text(object, "verdict", check->passed_over ? "skipped" : verdicts[check->status]);
    json_put_text(object, "unit", figure_is_count(figure) ? "count" : "bytes");
    json_put_text(object, "per", figure->per);
    if (check->reason)
        json_put_null(object, "actual");
    else
        json_put_number(object, "actual", figure->value);
    json_set_figure(json_add_object(object, "figure"), figure);
    json_put_number(object, "limit", check->allowed);
    json_put_number(object, "suppressed", figure->suppressed);
    json_put_text(object, "reason", check->reason);
    put_culprits(object, &check->culprits);
}

void json_add_verdict(struct json_list *list, const struct verdict *verdict)
{
    json_object *entry = entry_of(&verdict->report.analysis);
    json_put_text(entry, "verdict", verdicts[verdict->status]);
    json_put_text(entry, "reason", verdict->reason);
    json_put_number(entry, "baselines", verdict->baselines);
    json_object *limits = json_add_array(entry, "limits");
    for (size_t i = 0; i < verdict->count; i++)
        put_check(limits, &verdict->checks[i]);
    print_entry(list, entry);
}

void json_write_check(FILE *stream, enum status status, const char *captures, char *const *errors,
                      size_t error_count, char *const *warnings, size_t warning_count)
{
    begin_document(stream);
    print_word(stream, "verdict", verdicts[status]);
    print_texts(stream, "errors", errors, error_count);
    print_texts(stream, "stale", warnings, warning_count);
    begin_list(stream, "captures");
    fputs(captures, stream);
    end_list(stream);
    end_document(stream);
}
