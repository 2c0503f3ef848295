#include "analysis/report/figure.h"

#include <inttypes.h>

#include "base/program/memory.h"

static void widen(struct figure *figure, uint64_t most, const char *format, va_list arguments)
    __attribute__((format(printf, 3, 0)));

static void widen(struct figure *figure, uint64_t most, const char *format, va_list arguments)
{
    if (most <= figure->value || most <= figure->most)
        return;
    free(figure->reason);
    figure->most = most;
    figure->reason = new_text_from(format, arguments);
}

void figure_bound(struct figure *figure, uint64_t most, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    widen(figure, most, format, arguments);
    va_end(arguments);
}

void figure_at_least(struct figure *figure, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    widen(figure, UNBOUNDED, format, arguments);
    va_end(arguments);
}

void figure_announce(struct figure *figure, enum tone tone, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    free(figure->remark);
    figure->tone = tone;
    figure->remark = new_text_from(format, arguments);
    va_end(arguments);
}

void figure_clear(struct figure *figure)
{
    free(figure->reason);
    free(figure->warning);
    free(figure->remark);
    *figure = (struct figure){0};
}

static struct numeral numeral_of(const struct figure *figure, uint64_t amount)
{
    return figure_is_count(figure) ? show_count(amount) : show_bytes(amount);
}

struct phrase figure_text(const struct figure *figure)
{
    if (figure_is_unknown(figure))
        return phrase("unknown");
    return phrase("%s%s", numeral_of(figure, figure->value).text,
                  figure_is_exact(figure) ? "" : "+");
}

struct phrase figure_text_per(const struct figure *figure)
{
    if (figure_is_unknown(figure) || !figure->per)
        return figure_text(figure);
    return phrase("%s/%s", figure_text(figure).text, figure->per);
}

struct phrase figure_amount(const struct figure *figure, uint64_t amount)
{
    return phrase("%s%s%s", numeral_of(figure, amount).text, figure->per ? "/" : "",
                  figure->per ? figure->per : "");
}

struct phrase figure_statement(const struct figure *figure)
{
    const char *noun = figure->type->noun;
    const struct phrase what = figure_is_count(figure)
                                   ? counted(figure->value, noun)
                                   : phrase("%s %s", show_bytes(figure->value).text, noun);
    return figure->per ? phrase("%s per %s", what.text, figure->per) : what;
}

char *figure_doubt(const struct figure *figure)
{
    if (figure->most == UNBOUNDED)
        return new_text("%s", figure->reason);
    return new_text("the figure is between %" PRIu64 " and %" PRIu64 "%s, as %s", figure->value,
                    figure->most, figure_is_count(figure) ? "" : " bytes", figure->reason);
}
