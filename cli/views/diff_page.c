/* A comparison as text or Markdown. */
#include <stdlib.h>
#include <string.h>

#include "cli/util/memory.h"
#include "cli/util/units.h"
#include "cli/views/diff.h"
#include "cli/views/words.h"

static void write_side(struct page *page, const char *side, const struct analysis *analysis)
{
    char *moment = analysis_moment_title(analysis);
    page_paragraph(page, TONE_FAINT, "%s: %s at %s", side, analysis->input->path, moment);
    free(moment);
}

static void add_total(struct table *table, enum tone tone, const char *title, uint64_t old,
                      uint64_t new)
{
    struct phrase share = percent(new > old ? new - old : old - new, old);
    if (old || new || tone != TONE_PLAIN)
        TABLE_ADD(table, tone, title, show_bytes(old).text, show_bytes(new).text,
                  new == old ? "same" : signed_bytes(old, new).text,
                  new == old || !old ? NULL : share.text);
}

static void write_totals(struct page *page, const struct comparison *comparison)
{
    const struct state *old = comparison->old->at, *new = comparison->new->at;
    struct table table = {{{"Bytes"},
                           {"Old", COLUMN_FIGURE},
                           {"New", COLUMN_FIGURE},
                           {"Change", COLUMN_FIGURE},
                           {"", COLUMN_FIGURE, true}}};
    add_total(&table, TONE_STRONG, "Allocated", comparison->old_bytes, comparison->new_bytes);
    for (enum trace_heap heap = 0; heap < TRACE_HEAP_COUNT; heap++) {
        if (old->heaps[heap].size != comparison->old_bytes ||
            new->heaps[heap].size != comparison->new_bytes)
            add_total(&table, TONE_PLAIN, phrase("In the %s heap", trace_heap_name(heap)).text,
                      old->heaps[heap].size, new->heaps[heap].size);
    }
    add_total(&table, TONE_PLAIN, "Used", old->occupancy.used, new->occupancy.used);
    add_total(&table, TONE_PLAIN, "Buffers", old->totals.live[TRACE_KIND_BUFFER].bytes,
              new->totals.live[TRACE_KIND_BUFFER].bytes);
    add_total(&table, TONE_PLAIN, "Images", old->totals.live[TRACE_KIND_IMAGE].bytes,
              new->totals.live[TRACE_KIND_IMAGE].bytes);
    if (!comparison_is_of_one_run(comparison))
        add_total(&table, TONE_PLAIN, "Leaked by the run", analysis_leaked_bytes(comparison->old),
                  analysis_leaked_bytes(comparison->new));
    page_gap(page);
    page_table(page, &table);
}

/* For the caller to free. */
static char *change_label(const struct change *change)
{
    const struct item *old = change->old_item, *new = change->new_item;
    if (change->match == MATCH_KIND && change_item(change)->role == ROLE_ALLOCATION)
        return new_text("(unnamed, %s heap)", change->key);
    if (change->match == MATCH_KIND)
        return change->key ? new_text("(unnamed, %s)", change->key) : new_text("(unnamed)");
    if (change->match == MATCH_NAME || !((old && old->name) || (new &&new->name)))
        return new_text("%s", change->key);
    return new_text("%s, was %s (%s)", new &&new->name ? new->name : "unnamed",
                    old && old->name ? old->name : "unnamed", change->key);
}

static void add_change(struct table *table, const struct change *change)
{
    struct phrase count = phrase("%s", show_count(change->new.count).text);
    if (change->old.count != change->new.count)
        count = phrase("%s to %s", show_count(change->old.count).text,
                       show_count(change->new.count).text);
    char *label = change_label(change);
    TABLE_ADD(table, TONE_PLAIN, signed_bytes(change->old.bytes, change->new.bytes).text,
              change->old.count ? show_bytes(change->old.bytes).text : "new",
              change->new.count ? show_bytes(change->new.bytes).text : "gone", count.text,
              item_kind_name(change_item(change)), label);
    free(label);
}

/* Lists from `first` on, in steps of 1 or -1. */
static void write_changes(struct page *page, const char *heading, const struct change *first,
                          ptrdiff_t step, size_t count, size_t top)
{
    struct table table = {{{"Change", COLUMN_FIGURE},
                           {"Old", COLUMN_FIGURE, true},
                           {"New", COLUMN_FIGURE, true},
                           {"Count", COLUMN_FIGURE, true},
                           {"Kind"},
                           {"Name or site", COLUMN_CODE}}};
    for (size_t i = 0; i < count && i < top; i++)
        add_change(&table, first + step * (ptrdiff_t)i);
    page_heading(page, "%s", heading);
    page_table(page, &table);
    if (count > top)
        page_line(page, TONE_FAINT, "and %s more", show_count(count - top).text);
}

struct phrase diff_verdict(const struct comparison *comparison)
{
    struct phrase change = signed_bytes(comparison->old_bytes, comparison->new_bytes);
    struct figure allowed = show_bytes(comparison->allowed);
    if (comparison->status == STATUS_NO_VERDICT)
        return phrase("No verdict: a capture is incomplete.");
    if (comparison->status == STATUS_OK)
        return phrase("Passed: allocated bytes changed by %s, within the tolerance of %s.",
                      change.text, allowed.text);
    return phrase(
        "Failed: allocated bytes changed by %s, which is %s past the tolerance of %s.", change.text,
        show_bytes(comparison->new_bytes - comparison->old_bytes - comparison->allowed).text,
        allowed.text);
}

void diff_page(struct page *page, const struct comparison *comparison, size_t top)
{
    const struct changes *changes = &comparison->changes;
    const char *program = comparison->new->capture->info.process.name;
    page_title(page, "What changed in %s", *program ? program : "the program");
    write_side(page, "Old", comparison->old);
    write_side(page, "New", comparison->new);
    for (size_t i = 0; i < comparison->note_count; i++)
        page_paragraph(page, TONE_WARNING, "%s", comparison->notes[i]);
    write_totals(page, comparison);

    size_t gains = 0, losses = 0;
    for (size_t i = 0; i < changes->count; i++) {
        gains += change_bytes(&changes->at[i]) > 0;
        losses += change_bytes(&changes->at[i]) < 0;
    }
    if (gains)
        write_changes(page, "Grew", changes->at, 1, gains, top);
    if (losses)
        write_changes(page, "Shrank", &changes->at[changes->count - 1], -1, losses, top);
    if (gains + losses < changes->count)
        write_changes(page, "The same bytes in another number of objects", changes->at + gains, 1,
                      changes->count - gains - losses, top);
    page_gap(page);
    page_paragraph(page, TONE_PLAIN, "%s: %s stayed the same.",
                   changes->count ? "The rest" : "No differences",
                   counted(changes->unchanged.count, "object").text);
    if (comparison->judged)
        page_paragraph(page, status_tone(comparison->status), "%s", diff_verdict(comparison).text);
}
