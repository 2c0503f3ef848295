#include "output/junit/junit.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/program/columns.h"
#include "base/program/maps.h"
#include "base/program/output.h"
#include "output/text/text.h"

#define BODY_WIDTH 160

/* The text must be printable, apart from its newlines. */
static void write_escaped(FILE *stream, const char *text)
{
    for (; *text; text++) {
        if (strchr("<>&\"", *text)) {
            fprintf(stream, "&#%d;", *text);
        } else if (strncmp(text, "\xef\xbf\xbe", 3) == 0 || strncmp(text, "\xef\xbf\xbf", 3) == 0) {
            fputs("\ufffd", stream); /* XML has no way to write U+FFFE and U+FFFF. */
            text += 2;
        } else {
            fputc(*text, stream);
        }
    }
}

static void write_attribute(FILE *stream, const char *name, const char *value)
{
    char *printable = printable_copy(value);
    fprintf(stream, " %s=\"", name);
    write_escaped(stream, printable);
    fputc('"', stream);
    free(printable);
}

static void write_counts(FILE *stream, const size_t *cases)
{
    fprintf(stream, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\">\n",
            cases[STATUS_OK] + cases[STATUS_EXCEEDED] + cases[STATUS_NO_VERDICT],
            cases[STATUS_EXCEEDED], cases[STATUS_NO_VERDICT]);
}

static void begin_suite(struct junit *junit, const char *name, const size_t *cases)
{
    if (!junit->suites)
        junit->suites = must(open_memstream(&junit->text, &junit->size));
    for (size_t i = 0; i < LENGTH(junit->cases); i++)
        junit->cases[i] += cases[i];
    fputs("  <testsuite", junit->suites);
    write_attribute(junit->suites, "name", name);
    write_counts(junit->suites, cases);
}

static void write_case(FILE *stream, const char *class, const char *name, enum status status,
                       const char *message, const char *details)
{
    fputs("    <testcase", stream);
    write_attribute(stream, "classname", class);
    write_attribute(stream, "name", name);
    if (status == STATUS_OK) {
        fputs("/>\n", stream);
        return;
    }
    const char *element = status == STATUS_EXCEEDED ? "failure" : "error";
    fprintf(stream, ">\n      <%s", element);
    write_attribute(stream, "type", status == STATUS_EXCEEDED ? "exceeded" : "no verdict");
    write_attribute(stream, "message", message);
    fputc('>', stream);

    char *printable = printable_copy(message); /* GitLab shows only the body. */
    write_escaped(stream, printable);
    free(printable);
    fputc('\n', stream);
    write_escaped(stream, details);
    fprintf(stream, "</%s>\n    </testcase>\n", element);
}

static void write_measurement(FILE *stream, const char *class,
                              const struct measurement *measurement)
{
    char *details = NULL;
    size_t size;
    struct page page = {must(open_memstream(&details, &size)), BODY_WIDTH};
    page_write(&page, &measurement->culprits);
    fclose(page.stream);
    write_case(stream, class, measurement->title, measurement->status,
               measurement->reason ? measurement->reason : describe_excess(measurement).text,
               must(details));
    free(details);
}

void junit_add(struct junit *junit, const struct verdict *verdict)
{
    const struct analysis *analysis = &verdict->report.analysis;
    size_t cases[LENGTH(junit->cases)] = {[STATUS_NO_VERDICT] = verdict->reason != NULL};
    for (size_t i = 0; i < verdict->count; i++)
        cases[verdict->measurements[i].status]++;

    /* Viewers take cases with the same class and name for one, and follow them from run to run. */
    const char *program = analysis->name;
    uint64_t *seen = intern_entry(&junit->programs, program, strlen(program), sizeof *seen);
    char *class = ++*seen == 1 ? new_text("vkrmv.%s", program)
                               : new_text("vkrmv.%s.%" PRIu64, program, *seen);
    begin_suite(junit, analysis->path, cases);
    if (verdict->reason)
        write_case(junit->suites, class, "capture", STATUS_NO_VERDICT, verdict->reason, "");
    for (size_t i = 0; i < verdict->count; i++)
        write_measurement(junit->suites, class, &verdict->measurements[i]);
    fputs("  </testsuite>\n", junit->suites);
    free(class);
}

void junit_add_refusal(struct junit *junit, const char *why)
{
    begin_suite(junit, "vkrmv", (size_t[LENGTH(junit->cases)]){[STATUS_NO_VERDICT] = 1});
    write_case(junit->suites, "vkrmv", "verdict", STATUS_NO_VERDICT, why, "");
    fputs("  </testsuite>\n", junit->suites);
}

bool junit_write(struct junit *junit, const char *path)
{
    struct output output;
    if (!output_open(&output, path))
        return false;
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"vkrmv\"", output.stream);
    write_counts(output.stream, junit->cases);
    if (junit->suites)
        fputs(must(fflush(junit->suites) ? NULL : junit->text), output.stream);
    fputs("</testsuites>\n", output.stream);
    return output_finish(&output);
}

void junit_free(struct junit *junit)
{
    if (junit->suites)
        fclose(junit->suites);
    free(junit->text);
    intern_clear(&junit->programs);
}
