#include "output/csv/summary.h"

#include <inttypes.h>

#include "base/program/columns.h"
#include "base/program/csv.h"
#include "output/json/json.h"

static void put_cell(FILE *stream, const char *text, char end)
{
    char *printable = printable_copy(text);
    csv_put_text(stream, printable);
    fputc(end, stream);
    free(printable);
}

void csv_write_summary(FILE *stream, const struct summary *summary)
{
    const struct limit_type *type;
    fputs("name,label,program,file,", stream);
    for (size_t i = 0; (type = limit_type_at(i, NULL)); i++)
        fprintf(stream, "%s,", json_figure_key(type).text);
    fputs("growth_per,findings\n", stream);

    for (const struct summary_row *row = summary->rows; row < summary->rows + summary->count;
         row++) {
        put_cell(stream, row->name, ',');
        put_cell(stream, row->info->identity.label, ',');
        put_cell(stream, row->info->process.name, ',');
        put_cell(stream, row->path, ',');
        for (size_t i = 0; (type = limit_type_at(i, NULL)); i++) {
            const struct summary_figure *figure = summary_figure(row, type->key);
            if (figure)
                fprintf(stream, "%" PRIu64, figure->most);
            fputc(',', stream);
        }
        const struct summary_figure *growth = summary_figure(row, "growth");
        put_cell(stream, growth ? growth->per : "", ',');
        put_cell(stream, row->sentence, '\n');
    }
}
