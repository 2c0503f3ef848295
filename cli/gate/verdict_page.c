#include "cli/gate/verdict_page.h"

#include "cli/util/units.h"
#include "cli/views/words.h"

#define GROWING_SHOWN 5

static struct phrase quantity(const struct verdict *verdict, const struct finding *finding,
                              uint64_t value, bool exact)
{
    if (finding->kind == LIMIT_ALLOCATIONS)
        return phrase("%s", show_count(value).text);
    const struct growth *growth = &verdict->analysis.growth;
    bool is_rate = finding->kind == LIMIT_GROWTH && growth->known;
    return phrase("%s%s%s%s", show_bytes(value).text, is_rate ? "/" : "",
                  is_rate ? growth->unit : "",
                  exact && value >= 1024 ? phrase(" (%s bytes)", show_count(value).text).text : "");
}

struct phrase finding_excess(const struct verdict *verdict, const struct finding *finding)
{
    return phrase("%.160s is %s, over the limit of %s", finding->title,
                  quantity(verdict, finding, finding->actual, true).text,
                  quantity(verdict, finding, finding->allowed, true).text);
}

void finding_culprits(struct page *page, const struct verdict *verdict,
                      const struct finding *finding)
{
    bool leak = finding->kind == LIMIT_LEAKED || finding->kind == LIMIT_LIVE;
    if (finding->kind == LIMIT_GROWTH)
        page_growing(page, &verdict->analysis, GROWING_SHOWN, STACK_DEPTH);
    else
        page_groups(page, &verdict->analysis, &finding->culprits,
                    leak ? STACK_DEPTH : STACK_DEPTH / 2);
}

static void add_row(struct table *table, const struct verdict *verdict,
                    const struct finding *finding)
{
    static const char *const outcomes[] = {
        [STATUS_OK] = "pass", [STATUS_EXCEEDED] = "FAIL", [STATUS_NO_VERDICT] = "no verdict"};
    struct phrase remark = {""};
    if (finding->status == STATUS_EXCEEDED)
        remark = phrase("over by %s",
                        quantity(verdict, finding, finding->actual - finding->allowed, false).text);
    if (finding->widened)
        phrase_append(&remark, "with tolerance");
    if (finding->suppressed)
        phrase_append(&remark, phrase("%s suppressed", show_bytes(finding->suppressed).text).text);
    TABLE_ADD(table, status_tone(finding->status), outcomes[finding->status], finding->title,
              finding->reason ? "?" : quantity(verdict, finding, finding->actual, false).text,
              quantity(verdict, finding, finding->allowed, false).text, remark.text);
}

void verdict_page(struct page *page, const struct verdict *verdict)
{
    struct table table = {{{"Result"},
                           {"Check"},
                           {"Actual", COLUMN_FIGURE},
                           {"Limit", COLUMN_FIGURE},
                           {"", .optional = true}}};
    for (size_t i = 0; i < verdict->count; i++)
        add_row(&table, verdict, &verdict->findings[i]);
    if (table.count)
        page_gap(page);
    page_table(page, &table);

    for (size_t i = 0; i < verdict->count; i++) {
        const struct finding *finding = &verdict->findings[i];
        if (finding->status == STATUS_EXCEEDED) {
            page_heading(page, "%s", finding_excess(verdict, finding).text);
            finding_culprits(page, verdict, finding);
        }
    }
}
