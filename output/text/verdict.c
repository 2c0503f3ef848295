/* One capture's verdict in words: its limits, and what exceeds them. */
#include "output/text/text.h"

static struct phrase quantity(const struct measurement *measurement, uint64_t value, bool exact)
{
    const struct phrase per =
        measurement->per ? phrase("/%s", measurement->per) : (struct phrase){""};
    if (measurement->type->form == AMOUNT_COUNT)
        return phrase("%s%s", show_count(value).text, per.text);
    return phrase("%s%s%s", show_bytes(value).text, per.text,
                  exact && value >= 1024 ? phrase(" (%s bytes)", show_count(value).text).text : "");
}

struct phrase describe_excess(const struct measurement *measurement)
{
    return phrase("%.160s is %s, over the limit of %s", measurement->title,
                  quantity(measurement, measurement->value, true).text,
                  quantity(measurement, measurement->allowed, true).text);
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
    for (size_t i = 0; i < verdict->count; i++) {
        const struct measurement *at = &verdict->measurements[i];
        if (at->status == STATUS_OK)
            continue;
        const struct phrase figure =
            at->reason ? phrase("unknown")
                       : phrase("%s (limit %s)", quantity(at, at->value, false).text,
                                quantity(at, at->allowed, false).text);
        char *longer = new_text("%s%s%s is %s", line, *line ? ", " : "", at->title, figure.text);
        free(line);
        line = longer;
    }
    return line;
}

static void add_row(struct table *table, const struct measurement *measurement)
{
    struct phrase remark = {""};
    if (measurement->status == STATUS_EXCEEDED)
        remark =
            phrase("over by %s",
                   quantity(measurement, measurement->value - measurement->allowed, false).text);
    if (measurement->widened)
        phrase_append(&remark, "with tolerance");
    if (measurement->suppressed)
        phrase_append(&remark, phrase("%s suppressed",
                                      quantity(measurement, measurement->suppressed, false).text)
                                   .text);
    TABLE_ADD(table, measurement->passed_over ? TONE_FAINT : status_tone(measurement->status),
              measurement->passed_over ? "passed over" : status_word(measurement->status),
              measurement->title,
              measurement->reason ? "?" : quantity(measurement, measurement->value, false).text,
              quantity(measurement, measurement->allowed, false).text, remark.text);
}

void verdict_write(struct page *page, const struct verdict *verdict, bool only_failures)
{
    struct document document = {0};
    struct table table = {{{"Result"},
                           {"Check"},
                           {"Actual", COLUMN_FIGURE},
                           {"Limit", COLUMN_FIGURE},
                           {"", .optional = true}}};
    for (size_t i = 0; !only_failures && i < verdict->count; i++)
        add_row(&table, &verdict->measurements[i]);
    if (table.count)
        document_gap(&document);
    document_table(&document, &table);
    page_flush(page, &document);

    for (size_t i = 0; i < verdict->count; i++) {
        const struct measurement *measurement = &verdict->measurements[i];
        if (measurement->status == STATUS_EXCEEDED)
            document_heading(&document, "%s", describe_excess(measurement).text);
        page_flush(page, &document);
        page_write(page, &measurement->culprits);
    }
    if (!only_failures)
        verdict_list_unlimited(verdict, &document);
    page_flush(page, &document);
}
