/* A comparison as JSON. A field that has been released is never renamed or removed. */
#include "cli/views/diff.h"
#include "cli/views/json.h"

static void put_side(json_object *parent, const char *key, const struct analysis *analysis)
{
    json_object *side = json_add_object(parent, key);
    json_set_identity(side, analysis);
    json_set_moment(json_add_object(side, "at"), analysis);
    json_put_number(side, "leaked_bytes", analysis_leaked_bytes(analysis));
    json_object *heaps = json_add_object(side, "heaps");
    for (enum trace_heap heap = 0; heap < TRACE_HEAP_NONE; heap++)
        json_put_tally(heaps, trace_heap_name(heap), analysis->at->totals.heap_live[heap]);
}

static void put_change(json_object *array, const struct change *change)
{
    json_object *object = json_add_object(array, NULL);
    json_put_text(object, "kind", item_kind_name(change_item(change)));
    json_put_text(object, "matched_by", match_name(change->match));
    json_put_text(object, "key", change->key);
    json_put_signed(object, "change_bytes", change_bytes(change));
    json_put_tally(object, "old", change->old);
    json_put_tally(object, "new", change->new);
    json_set_stack(object, change_item(change)->stack);
}

static void put_comparison(json_object *array, const struct comparison *comparison, size_t top)
{
    static const char *const verdicts[] = {
        [STATUS_OK] = "passed", [STATUS_EXCEEDED] = "exceeded", [STATUS_NO_VERDICT] = "none"};
    const struct changes *changes = &comparison->changes;
    json_object *object = json_add_object(array, NULL);
    put_side(object, "old", comparison->old);
    put_side(object, "new", comparison->new);
    json_put_signed(object, "change_bytes",
                    (int64_t)(comparison->new_bytes - comparison->old_bytes));
    if (comparison->judged) {
        json_put_number(object, "tolerance_bytes", comparison->allowed);
        json_put_text(object, "verdict", verdicts[comparison->status]);
    }
    json_put_tally(object, "unchanged", changes->unchanged);
    json_put_number(object, "change_count", changes->count);
    json_object *list = json_add_array(object, "changes");
    for (size_t i = 0; i < changes->count; i++) {
        if (i < top || changes->count - i <= top)
            put_change(list, &changes->at[i]);
    }
    json_put_texts(object, "notes", comparison->notes, comparison->note_count);
}

void diff_json(FILE *stream, const struct comparison *comparisons, size_t count,
               char *const *unpaired, size_t unpaired_count, size_t top)
{
    json_object *document = json_begin(), *array = json_add_array(document, "comparisons");
    for (size_t i = 0; i < count; i++)
        put_comparison(array, &comparisons[i], top);
    json_put_texts(document, "unpaired", unpaired, unpaired_count);
    json_finish(stream, document);
}
