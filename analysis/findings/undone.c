/* A long rise that is freed later. It fails nothing, but may be a leak that lasts until a window
 * is shown again or a level ends. */
#include "analysis/findings/report.h"

static void write_section(const struct view *view, struct document *document)
{
    const char *unit;
    const struct rise rise = trends_undone_rise(view->analysis->trends, &unit);
    if (!rise.rate)
        return;
    document_heading(document, "A long rise that was freed later");
    document_line(document, TONE_PLAIN,
                  "Memory rose from %s to %s over %s, by %s per %s, and then fell again.",
                  show_bytes(rise.from.bytes).text, show_bytes(rise.to.bytes).text,
                  counted(rise.to.step - rise.from.step + 1, unit).text, show_bytes(rise.rate).text,
                  unit);
}

static void write_fields(const struct view *view, json_object *capture, json_object *at)
{
    const char *unit;
    const struct rise rise = trends_undone_rise(view->analysis->trends, &unit);
    if (!rise.rate)
        return;
    json_object *object = json_add_object(capture, "freed_rise");
    json_put_text(object, "per", unit);
    json_put_number(object, "steps", rise.to.step - rise.from.step + 1);
    json_put_number(object, "bytes", rise.rate);
    json_put_number(object, "from_bytes", rise.from.bytes);
    json_put_number(object, "to_bytes", rise.to.bytes);
}

const struct finding undone_finding = {
    .section = write_section,
    .fields = write_fields,
};
