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
    fprintf(stream, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n",
            cases[STATUS_OK] + cases[STATUS_EXCEEDED] + cases[STATUS_NO_VERDICT] +
                cases[JUNIT_SKIPPED],
            cases[STATUS_EXCEEDED], cases[STATUS_NO_VERDICT], cases[JUNIT_SKIPPED]);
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

static void write_case(FILE *stream, const char *class, const char *name, int status,
                       const char *message, const char *details)
{
    fputs("    <testcase", stream);
    write_attribute(stream, "classname", class);
    write_attribute(stream, "name", name);
    if (status == STATUS_OK) {
        fputs("/>\n", stream);
        return;
    }
    if (status == JUNIT_SKIPPED) {
        fputs(">\n      <skipped", stream);
        write_attribute(stream, "message", message);
        fputs("/>\n    </testcase>\n", stream);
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

/* Returns the class of the capture's cases, for the caller to free. */
static char *begin_capture(struct junit *junit, const struct analysis *analysis,
                           const size_t *cases)
{
    const char *name = analysis->name;
    begin_suite(junit, *analysis->capture->info.identity.label ? name : analysis->path, cases);

    /* Viewers take cases with the same class and name for one, and follow them from run to run. */
    uint64_t *seen = intern_entry(&junit->programs, name, strlen(name), sizeof *seen);
    return ++*seen == 1 ? new_text("vkrmv.%s", name) : new_text("vkrmv.%s.%" PRIu64, name, *seen);
}

static int outcome_of(const struct check *check)
{
    return check->passed_over ? JUNIT_SKIPPED : (int)check->status;
}

void junit_add(struct junit *junit, const struct verdict *verdict)
{
    size_t cases[JUNIT_OUTCOMES] = {[STATUS_NO_VERDICT] = verdict->reason != NULL};
    for (size_t i = 0; i < verdict->count; i++)
        cases[outcome_of(&verdict->checks[i])]++;

    char *class = begin_capture(junit, &verdict->report.analysis, cases);
    if (verdict->reason)
        write_case(junit->suites, class, "capture", STATUS_NO_VERDICT, verdict->reason, "");
    for (size_t i = 0; i < verdict->count; i++) {
        const struct check *at = &verdict->checks[i];
        char *details = page_text_of(&at->culprits, BODY_WIDTH);
        write_case(junit->suites, class, at->title, outcome_of(at),
                   at->reason ? at->reason : describe_excess(at).text, details);
        free(details);
    }
    fputs("  </testsuite>\n", junit->suites);
    free(class);
}

static enum status status_of(const struct comparison *comparison, const struct judgement *judgement)
{
    if (comparison->status == STATUS_NO_VERDICT)
        return STATUS_NO_VERDICT;
    return judgement_exceeds(judgement) ? STATUS_EXCEEDED : STATUS_OK;
}

void junit_add_comparison(struct junit *junit, const struct comparison *comparison, size_t top)
{
    const struct judgement *judgements = comparison->judgements;
    size_t cases[JUNIT_OUTCOMES] = {0};
    for (size_t i = 0; i < LENGTH(comparison->judgements); i++)
        cases[status_of(comparison, &judgements[i])] += judgements[i].judged;

    struct document document = {0};
    diff_document(&document, comparison, top);
    char *class = begin_capture(junit, comparison->new, cases),
         *details = page_text_of(&document, BODY_WIDTH);
    for (size_t i = 0; i < LENGTH(comparison->judgements); i++) {
        if (judgements[i].judged)
            write_case(junit->suites, class, judgements[i].what,
                       status_of(comparison, &judgements[i]), comparison_verdict(comparison).text,
                       details);
    }
    fputs("  </testsuite>\n", junit->suites);
    free(details);
    free(class);
    document_free(&document);
}

void junit_add_remark(struct junit *junit, int outcome, const char *why)
{
    size_t cases[JUNIT_OUTCOMES] = {0};
    cases[outcome] = 1;
    begin_suite(junit, "vkrmv", cases);
    write_case(junit->suites, "vkrmv", "verdict", outcome, why, "");
    fputs("  </testsuite>\n", junit->suites);
}

void junit_print(struct junit *junit, FILE *stream)
{
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"vkrmv\"", stream);
    write_counts(stream, junit->cases);
    if (junit->suites)
        fputs(must(fflush(junit->suites) ? NULL : junit->text), stream);
    fputs("</testsuites>\n", stream);
}

static bool tried_to_write;

bool junit_write(struct junit *junit, const char *path)
{
    struct output output;
    tried_to_write = true;
    if (!output_open(&output, path))
        return false;
    junit_print(junit, output.stream);
    return output_finish(&output);
}

void junit_replace_stale(const char *path)
{
    struct junit junit = {0};
    if (tried_to_write)
        return;
    junit_add_remark(&junit, STATUS_NO_VERDICT, JUNIT_SEE_MESSAGES);
    junit_write(&junit, path);
    junit_free(&junit);
}

void junit_free(struct junit *junit)
{
    if (junit->suites)
        fclose(junit->suites);
    free(junit->text);
    intern_clear(&junit->programs);
}
