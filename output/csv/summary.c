#include "output/csv/summary.h"

#include <inttypes.h>

#include "base/program/columns.h"
#include "base/program/csv.h"
#include "output/json/json.h"

static void put_cell(FILE *stream, const char *text, char end)
{
    char *printable = printable_copy(text);
    struct bytes cell = {0};
    csv_put_text(&cell, printable);
    put_char(&cell, end);
    bytes_drain(&cell, stream);
    free(cell.at);
    free(printable);
}

void csv_write_summary(FILE *stream, const struct summary *summary)
{
    fputs("name,label,program,file,", stream);
    foreach_limit_type (type, index)
        fprintf(stream, "%s,", json_figure_key(type->key, type->form).text);
    fputs("growth_per,findings,gpu\n", stream);

    for (const struct summary_row *row = summary->rows; row < summary->rows + summary->count;
         row++) {
        put_cell(stream, row->name, ',');
        put_cell(stream, row->identity.capture->info.identity.label, ',');
        put_cell(stream, row->identity.capture->info.process.name, ',');
        put_cell(stream, row->identity.path, ',');
        foreach_limit_type (type, index) {
            const struct figure *figure = summary_figure(row, index);
            if (summary_gives_value(figure))
                fprintf(stream, "%" PRIu64, figure->value);
            fputc(',', stream);
        }
        put_cell(stream, summary_step(row) ? summary_step(row) : "", ',');
        put_cell(stream, row->sentence, ',');
        put_cell(stream, row->identity.capture->info.gpu.name, '\n');
    }
}
