#include "analysis/report/rhythm.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/model/describe.h"
#include "analysis/report/culprits.h"
#include "base/program/memory.h"
#include "base/text/units.h"

struct phrase show_rate(double rate)
{
    return rate < 10 ? phrase("%.2g", rate) : phrase("%s", show_count(llround(rate)).text);
}

struct phrase describe_period(double steps, const char *unit)
{
    if (steps < 1.05)
        return phrase("in each %s", unit);
    if (steps < 1.5)
        return phrase("in most %s", plural(2, unit).text);
    return phrase("about every %s", counted(llround(steps), unit).text);
}

char *describe_each_time(struct trace_tally tally, uint64_t times, const struct lifetime *example,
                         bool *is_one)
{
    const uint64_t each = (tally.count + times / 2) / times;
    const uint64_t shares = each > 1 ? times : tally.count;
    const struct numeral bytes = show_bytes((tally.bytes + shares / 2) / shares);
    char *objects = describe_objects(each > 1 ? each : 1, example), *text;
    if (!(*is_one = each <= 1))
        text = new_text("%s%s %s%s", tally.count % times ? "about " : "", show_count(each).text,
                        objects, tally.bytes ? phrase(" (%s)", bytes.text).text : "");
    else if (tally.bytes && tally.bytes % tally.count == 0)
        text = new_text("one %s %s", bytes.text, objects);
    else
        text = new_text("one %s%s", objects,
                        tally.bytes ? phrase(" (%s on average)", bytes.text).text : "");
    free(objects);
    return text;
}
