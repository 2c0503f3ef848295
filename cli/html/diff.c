/* The data of a comparison's page, which page/diff.js shows. */
#include <stdlib.h>

#include "cli/html/data.h"
#include "cli/html/html.h"
#include "cli/views/diff.h"
#include "cli/views/words.h"

static void write_side(struct data *data, const struct analysis *analysis)
{
    const struct trace_info *info = &analysis->capture->info;
    const struct state *at = analysis->at;
    char *moment = analysis_moment_title(analysis);
    DATA_ROW(data, "sides", data_text(data, info->process.name),
             data_text(data, analysis->input->path), data_text(data, moment), at->occupancy.size,
             at->occupancy.used, at->totals.live[TRACE_KIND_BUFFER].bytes,
             at->totals.live[TRACE_KIND_IMAGE].bytes, analysis_leaked_bytes(analysis),
             at->heaps[0].size, at->heaps[1].size, at->heaps[2].size, at->heaps[3].size);
    free(moment);
}

static void write_verdict(struct data *data, const struct comparison *comparison)
{
    const struct phrase change = signed_bytes(comparison->old_bytes, comparison->new_bytes);
    struct phrase verdict = comparison->old_bytes == comparison->new_bytes
                                ? phrase("Allocated bytes did not change.")
                                : phrase("Allocated bytes changed by %s.", change.text);
    if (comparison->judged)
        verdict = diff_verdict(comparison);
    DATA_ROW(data, "verdict", comparison->judged ? status_tone(comparison->status) : TONE_PLAIN,
             data_text(data, verdict.text));
    for (size_t i = 0; i < comparison->note_count; i++)
        DATA_ROW(data, "notes", TONE_WARNING, data_text(data, comparison->notes[i]));
}

static void write_change(struct data *data, const struct comparison *comparison,
                         const struct change *change)
{
    const struct analysis *side = change->new_item ? comparison->new : comparison->old;
    const struct sketch sketch = data_sketch(data, change_item(change), side->ledger);
    DATA_OBJECT_ROW(data, "changes", &sketch, data_text(data, match_name(change->match)),
                    data_text(data, change->key), change->old.count, change->old.bytes,
                    change->new.count, change->new.bytes);
}

static bool fill_part(struct data *data, const void *comparisons, size_t index)
{
    const struct comparison *comparison = (const struct comparison *)comparisons + index;
    const struct changes *changes = &comparison->changes;
    write_side(data, comparison->old);
    write_side(data, comparison->new);
    write_verdict(data, comparison);

    /* The greatest changes are at both ends. */
    size_t first = 0, end = changes->count;
    while (first < end && data_room(data)) {
        const bool gain = change_bytes(&changes->at[first]) >= -change_bytes(&changes->at[end - 1]);
        write_change(data, comparison, &changes->at[gain ? first++ : --end]);
    }
    uint64_t gained = 0, lost = 0;
    for (size_t i = first; i < end; i++) {
        const int64_t bytes = change_bytes(&changes->at[i]);
        gained += bytes > 0 ? bytes : 0;
        lost -= bytes < 0 ? bytes : 0;
    }
    DATA_ROW(data, "rest", end - first, gained, lost, changes->unchanged.count,
             comparison_is_of_one_run(comparison));
    return true;
}

void html_write_diff(FILE *stream, const struct comparison *comparisons, size_t count)
{
    data_write_page(stream, "diff", count, fill_part, comparisons);
}
