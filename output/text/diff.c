/* A comparison as text or Markdown. */
#include <stdlib.h>
#include <string.h>

#include "analysis/model/describe.h"
#include "output/text/text.h"

static void write_side(struct document *document, const char *side, const struct analysis *analysis)
{
    char *moment = moment_title(&analysis->moment);
    document_paragraph(document, TONE_FAINT, "%s: %s at %s", side, analysis->path, moment);
    free(moment);
}

static void write_totals(struct document *document, const struct comparison *comparison)
{
    struct table table = {{{"Total"},
                           {"Old", COLUMN_FIGURE},
                           {"New", COLUMN_FIGURE},
                           {"Change", COLUMN_FIGURE},
                           {"", COLUMN_FIGURE, true}}};
    for (size_t i = 0; i < comparison->total_count; i++) {
        const struct total *total = &comparison->totals[i];
        const uint64_t old = total->old.value, new = total->new.value;
        const struct phrase share =
            percent(new > old ? new - old : old - new, new == old ? 0 : old);
        if (comparison_shows(comparison, total))
            TABLE_ADD(&table, total->is_main ? TONE_STRONG : TONE_PLAIN, total->title.text,
                      figure_text(&total->old).text, figure_text(&total->new).text,
                      total_change(total).text, total_is_comparable(total) ? share.text : NULL);
    }
    document_gap(document);
    document_table(document, &table);
}

/* For the caller to free. */
static char *change_label(const struct change *change)
{
    const char *old = change->old_example ? lifetime_name(change->old_example) : NULL;
    const char *new = change->new_example ? lifetime_name(change->new_example) : NULL;
    if (change->match == GROUP_BY_KIND && change_example(change)->stack->says_nothing)
        return new_text("(unnamed, each %s, %s)", show_bytes(change_example(change)->bytes).text,
                        lifetime_describe(change_example(change)).text);
    if (change->match == GROUP_BY_KIND && change_example(change)->role == ROLE_ALLOCATION)
        return new_text("(unnamed, in %s)", heap_word(change_example(change)->heap));
    if (change->match == GROUP_BY_KIND)
        return change_key(change) ? new_text("(unnamed, %s)", change_key(change))
                                  : new_text("(unnamed)");
    const bool is_one = change->old.count <= 1 && change->new.count <= 1;
    if (change->match == GROUP_BY_NAME || (!old && !new) || !is_one)
        return new_text("%s", change_key(change));
    return new_text("%s, was %s (%s)", new ? new : "unnamed", old ? old : "unnamed",
                    change_key(change));
}

static struct phrase describe_counts(uint64_t old, uint64_t new)
{
    return old == new ? phrase("%s", show_count(new).text)
                      : phrase("%s to %s", show_count(old).text, show_count(new).text);
}

static void add_change(struct table *table, const struct change *change)
{
    const struct phrase count = describe_counts(change->old.count, change->new.count);
    char *label = change_label(change);
    TABLE_ADD(table, TONE_PLAIN, signed_bytes(change->old.bytes, change->new.bytes).text,
              change->old.count ? show_bytes(change->old.bytes).text : "new",
              change->new.count ? show_bytes(change->new.bytes).text : "gone", count.text,
              lifetime_kind_name(change_example(change)), label);
    free(label);
    if (change->new_line && change->new_line->file && change_bytes(change) > 0)
        TABLE_ADD(
            table, TONE_PLAIN, "", "", "", "", "",
            phrase("new: %s:%u", basename(change->new_line->file), (unsigned)change->new_line->line)
                .text);
}

static void write_tree(struct document *document, const struct comparison *comparison, size_t top)
{
    struct table table = {{{"Change", COLUMN_FIGURE},
                           {"Old", COLUMN_FIGURE, true},
                           {"New", COLUMN_FIGURE, true},
                           {"Count", COLUMN_FIGURE, true},
                           {"", COLUMN_TREE}}};
    struct outline outline = comparison_outline(comparison, top);
    for (const struct outline_line *at = outline.lines; at < outline.lines + outline.count; at++) {
        const struct trace_tally old = at->sides[0], new = at->sides[1];
        const enum tone tone = !at->branch ? TONE_FAINT : at->depth ? TONE_PLAIN : TONE_STRONG;
        TABLE_ADD(&table, tone,
                  old.bytes == new.bytes ? "same" : signed_bytes(old.bytes, new.bytes).text,
                  old.count ? show_bytes(old.bytes).text : "new",
                  new.count ? show_bytes(new.bytes).text : "gone",
                  describe_counts(old.count, new.count).text, at->label);
        table.rows[table.count - 1].depth = at->depth;
    }
    if (outline.count) {
        document_heading(document, "Where it changed%s",
                         comparison->is_of_steady_states ? ", in the steady state" : "");
        document_table(document, &table);
    }
    outline_free(&outline);
}

/* Lists from `first` on, in steps of 1 or -1. */
static void write_changes(struct document *document, const char *heading,
                          const struct change *first, ptrdiff_t step, size_t count, size_t top)
{
    struct table table = {{{"Change", COLUMN_FIGURE},
                           {"Old", COLUMN_FIGURE, true},
                           {"New", COLUMN_FIGURE, true},
                           {"Count", COLUMN_FIGURE, true},
                           {"Kind"},
                           {"Name or site", COLUMN_CODE}}};
    for (size_t i = 0; i < count && i < top; i++)
        add_change(&table, first + step * (ptrdiff_t)i);
    document_heading(document, "%s", heading);
    document_table(document, &table);
    document_more(document, top, count);
}

void diff_document(struct document *document, const struct comparison *comparison, size_t top)
{
    const struct changes *changes = &comparison->merged;
    const char *program = comparison->new->name;
    document_title(document, "What changed in %s", *program ? program : "the program");
    write_side(document, "Old", comparison->old);
    write_side(document, "New", comparison->new);
    for (size_t i = 0; i < comparison->note_count; i++)
        document_paragraph(document, TONE_WARNING, "%s", comparison->notes[i]);
    write_totals(document, comparison);
    write_tree(document, comparison, top);

    size_t gains = 0, losses = 0;
    for (size_t i = 0; i < changes->count; i++) {
        gains += change_bytes(&changes->at[i]) > 0;
        losses += change_bytes(&changes->at[i]) < 0;
    }
    if (gains)
        write_changes(document, comparison->is_of_steady_states ? "Grew, at the peak" : "Grew",
                      changes->at, 1, gains, top);
    if (losses)
        write_changes(document, comparison->is_of_steady_states ? "Shrank, at the peak" : "Shrank",
                      &changes->at[changes->count - 1], -1, losses, top);
    if (gains + losses < changes->count)
        write_changes(document, "The same bytes in another number of objects", changes->at + gains,
                      1, changes->count - gains - losses, top);
    document_gap(document);
    document_paragraph(document, TONE_PLAIN, "%s: %s stayed the same.",
                       changes->count ? "The rest" : "No differences among the objects",
                       counted(changes->unchanged.count, "object").text);
    if (comparison->judged)
        document_paragraph(document, status_tone(comparison->status), "%s",
                           comparison_verdict(comparison).text);
}

void diff_overview(struct document *document, const struct comparison_row *rows, size_t count,
                   size_t total)
{
    struct table table = {{{"Result"},
                           {"Capture", COLUMN_NAME},
                           {"Allocated", COLUMN_FIGURE},
                           {"Change", COLUMN_FIGURE},
                           {"Used", COLUMN_FIGURE},
                           {"Change", COLUMN_FIGURE}}};
    for (int passed = 0; passed < 2; passed++) {
        for (const struct comparison_row *at = rows; at < rows + count; at++) {
            const struct judgement *allocated = &at->judgements[JUDGE_ALLOCATED],
                                   *used = &at->judgements[JUDGE_USED];
            if ((at->status == STATUS_OK) == passed)
                TABLE_ADD(&table, at->judged ? status_tone(at->status) : TONE_PLAIN,
                          at->judged ? status_word(at->status) : "", at->name,
                          show_bytes(allocated->new).text,
                          signed_bytes(allocated->old, allocated->new).text,
                          show_bytes(used->new).text, signed_bytes(used->old, used->new).text);
        }
    }
    document_title(document, "%s of %s changed", show_count(table.count).text,
                   counted(total, "capture").text);
    document_table(document, &table);
}
