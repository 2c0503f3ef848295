/* A long rise that is freed later. It fails nothing, but may be a leak that lasts until a level
 * ends. */
#include "analysis/findings/report.h"

static void write_section(const struct view *view, struct document *document)
{
    const char *unit;
    const struct rise rise = trends_freed_rise(view->analysis->trends, &unit);
    if (!rise.rate)
        return;
    document_heading(document, "A long rise that was freed later");
    document_line(document, TONE_PLAIN,
                  "Memory rose from %s to %s over %s, by %s per %s, and then fell again.",
                  show_bytes(rise.from.value).text, show_bytes(rise.to.value).text,
                  counted(rise.to.step - rise.from.step + 1, unit).text, show_bytes(rise.rate).text,
                  unit);
}

static void add_facts(const struct view *view, struct fact *capture, struct fact *at)
{
    const char *unit;
    const struct rise rise = trends_freed_rise(view->analysis->trends, &unit);
    if (!rise.rate)
        return;
    struct fact *record = fact_record(capture, "freed_rise");
    fact_text(record, "per", unit);
    fact_number(record, "steps", rise.to.step - rise.from.step + 1);
    fact_number(record, "bytes", rise.rate);
    fact_number(record, "from_bytes", rise.from.value);
    fact_number(record, "to_bytes", rise.to.value);
}

static const struct section sections[] = {
    {"freed-rise", 95, SECTION_DETAIL, write_section},
    {0},
};

const struct finding freed_rise_finding = {
    .sections = sections,
    .facts = add_facts,
};
