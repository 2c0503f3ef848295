/* One screenful, drawn from the top, line by line. Any text may be passed: it is made printable,
 * and whatever falls outside the terminal is cut off. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "base/text/phrase.h"

enum style {
    STYLE_PLAIN,
    STYLE_STRONG,
    STYLE_FAINT,
    STYLE_GOOD,
    STYLE_WARNING,
    STYLE_BAD,
    STYLE_BANNER,
    STYLE_LOCAL, /* By enum trace_heap from here on. */
    STYLE_INVISIBLE,
    STYLE_SYSTEM,
    STYLE_NO_HEAP,
};

struct canvas {
    unsigned columns, rows;
    unsigned column, row; /* Where the next text goes. */
    bool colour, utf8;
    FILE *stream; /* Private, like the rest. */
    char *bytes;
    size_t size;
};

/* The canvas must stay where it is until canvas_show(), which writes it in one piece. */
void canvas_open(struct canvas *canvas);
void canvas_show(struct canvas *canvas);

void canvas_text(struct canvas *canvas, enum style style, const char *format, ...) PRINTF_LIKE(3);

/* The same for a figure, which is left out rather than cut, and with it the rest of the line. */
void canvas_whole(struct canvas *canvas, enum style style, const char *format, ...) PRINTF_LIKE(3);

/* Spaces up to a column. */
void canvas_pad(struct canvas *canvas, enum style style, unsigned column);
void canvas_end_line(struct canvas *canvas);

void canvas_bar(struct canvas *canvas, enum style style, unsigned width, uint64_t part,
                uint64_t whole);

/* One cell of a column chart, filled from the bottom. `eighths` is held between 0 and 8. */
void canvas_column(struct canvas *canvas, enum style style, int eighths);
