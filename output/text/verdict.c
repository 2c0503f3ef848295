/* One capture's verdict in words: its limits, and what exceeds them. */
#include "output/text/text.h"

#include "base/program/maps.h"

static struct phrase quantity(const struct check *check, uint64_t value)
{
    return figure_amount(&check->figure, value);
}

static struct phrase exact_quantity(const struct check *check, uint64_t value)
{
    if (figure_is_count(&check->figure) || value < 1024)
        return quantity(check, value);
    return phrase("%s (%s bytes)", quantity(check, value).text, show_count(value).text);
}

struct phrase describe_excess(const struct check *check)
{
    if (check->figure.is_not_none)
        return phrase("%s has resources without memory, and a limit of 0",
                      shortened(check->title, 160).text);
    return phrase("%s is %s%s, over the limit of %s", shortened(check->title, 160).text,
                  figure_is_exact(&check->figure) ? "" : "at least ",
                  exact_quantity(check, check->figure.value).text,
                  exact_quantity(check, check->allowed).text);
}

const char *status_word(enum status status)
{
    static const char *const words[] = {
        [STATUS_OK] = "pass", [STATUS_EXCEEDED] = "FAIL", [STATUS_NO_VERDICT] = "no verdict"};
    return words[status];
}

char *describe_offence(const struct verdict *verdict)
{
    if (verdict->status == STATUS_OK)
        return NULL;
    char *line = new_text("%s", verdict->reason ? verdict->reason : "");
    for (size_t i = 0; i < 2 * verdict->count; i++) { /* Faults in the first round. */
        const struct check *at = &verdict->checks[i < verdict->count ? i : i - verdict->count];
        const bool is_fault = at->figure.type->traits & FIGURE_FAULT;
        if (at->status == STATUS_OK || is_fault != (i < verdict->count))
            continue;
        const struct phrase figure =
            at->reason               ? phrase("unknown")
            : at->figure.is_not_none ? phrase("resources without memory (limit 0)")
                                     : phrase("%s (limit %s)", figure_text_per(&at->figure).text,
                                              quantity(at, at->allowed).text);
        char *longer = new_text("%s%s%s is %s", line, *line ? ", " : "", at->title, figure.text);
        free(line);
        line = longer;
    }
    return line;
}

static void add_row(struct table *table, const struct check *check)
{
    const struct figure *figure = &check->figure;
    struct phrase remark = {""};
    if (check->status == STATUS_EXCEEDED && figure->is_not_none)
        remark = phrase("resources without memory");
    else if (check->status == STATUS_EXCEEDED)
        remark = phrase("over by %s", quantity(check, figure->value - check->allowed).text);
    if (check->status == STATUS_OK && !check->reason && !figure_is_exact(figure))
        remark = phrase("at most %s", quantity(check, figure->most).text);
    if (check->widened)
        phrase_append(&remark, "with tolerance");
    if (figure->suppressed)
        phrase_append(&remark,
                      phrase("%s suppressed", quantity(check, figure->suppressed).text).text);
    TABLE_ADD(table, check->passed_over ? TONE_FAINT : status_tone(check->status),
              check->passed_over ? "passed over" : status_word(check->status), check->title,
              figure_text_per(figure).text, quantity(check, check->allowed).text, remark.text);
}

/* The headlines that are amiss and that the budget has no limit for. */
static void list_unlimited(struct document *document, struct verdict *verdict)
{
    struct table table = {{{""}, {"", COLUMN_FIGURE}, {"", COLUMN_PROSE}}};
    foreach_figure_type (type, index) {
        const char *key = type->help ? type->key : type->companion;
        if (key && verdict_limits(verdict, key))
            continue;
        const struct figure *figure = report_figure(&verdict->report, index);
        if (!figure->remark || (figure->tone != TONE_BAD && figure->tone != TONE_WARNING))
            continue;
        const struct phrase flag = key ? phrase(" (--max-%s)", key) : (struct phrase){""};
        char *remark = new_text("%s%s", figure->remark, flag.text);
        TABLE_ADD(&table, TONE_WARNING, type->title, figure_text(figure).text, remark);
        free(remark);
    }
    if (table.count)
        document_heading(document, "Seen, and not limited");
    document_table(document, &table);
}

/* Leaves out the objects that an earlier check has listed, where checks share their culprits. */
static void write_culprits(struct page *page, const struct check *check, struct interner *listed)
{
    struct document fresh = {0};
    bool any = false, is_repeat = false;
    for (size_t i = 0; i < check->culprits.count; i++) {
        const struct element *element = &check->culprits.elements[i];
        const uint64_t id = element->example ? element->example->id : 0;
        if (id && check->shares_culprits && intern_find(listed, &id, sizeof id)) {
            is_repeat = true;
        } else if (id || any || !is_repeat) {
            *APPEND(fresh.elements, fresh.count) = *element;
            any = true;
        }
        if (id)
            intern(listed, &id, sizeof id, 0);
    }
    page_write(page, &fresh);
    free(fresh.elements);
}

/* The categories come first, as they say where a total has grown. */
static void write_excesses(struct page *page, const struct verdict *verdict)
{
    struct document document = {0};
    struct interner listed = {0};
    if (verdict->baselines) {
        document_gap(&document);
        document_paragraph(
            &document, TONE_PLAIN, "Under each failure is what it has more of than %s.",
            verdict->baselines > 1
                ? phrase("any of %s", counted(verdict->baselines, "good capture").text).text
                : "the good capture");
    }
    for (int is_first = 1; is_first >= 0; is_first--) {
        for (const struct check *check = verdict->checks; check < verdict->checks + verdict->count;
             check++) {
            if (check->status != STATUS_EXCEEDED || (check->part.type == PART_CATEGORY) != is_first)
                continue;
            document_heading(&document, "%s", describe_excess(check).text);
            page_flush(page, &document);
            write_culprits(page, check, &listed);
        }
    }
    intern_clear(&listed);
}

void verdict_write(struct page *page, struct verdict *verdict, bool only_failures)
{
    struct document document = {0};
    struct table table = {{{"Result"},
                           {"Check"},
                           {"Actual", COLUMN_FIGURE},
                           {"Limit", COLUMN_FIGURE},
                           {"", .optional = true}}};
    for (size_t i = 0; !only_failures && i < verdict->count; i++)
        add_row(&table, &verdict->checks[i]);
    if (table.count)
        document_gap(&document);
    document_table(&document, &table);
    page_flush(page, &document);

    write_excesses(page, verdict);
    if (!only_failures && !verdict->reason)
        list_unlimited(&document, verdict);
    page_flush(page, &document);
}
