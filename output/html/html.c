/* The document: the template, and between its halves the JSON of the parts. */
#include "base/program/columns.h"
#include "output/html/template.h"
#include "output/html/writers.h"

/* In phases, each of which takes a few bytes. */
#define PAGE_ROOM 1200000
#define MOST_ROOM 600000
#define LEAST_ROOM 2000

#define NAMES_IN_VERDICT 3

struct html {
    json_object *document, *parts;
    size_t room;
    struct named_parts {
        struct phrase names;
        size_t count;
    } by_status[STATUS_NO_VERDICT + 1];
};

const char *tone_name(enum tone tone)
{
    static const char *const names[] = {
        [TONE_PLAIN] = "plain", [TONE_STRONG] = "strong",   [TONE_FAINT] = "faint",
        [TONE_GOOD] = "good",   [TONE_WARNING] = "warning", [TONE_BAD] = "bad",
    };
    return names[tone];
}

struct html *html_open(const char *kind, size_t reports)
{
    struct html *html = new_array(1, sizeof *html);
    html->document = must(json_object_new_object());
    json_put_text(html->document, "kind", kind);
    json_put_text(html->document, "version", VKRMV_VERSION);
    html->parts = json_add_array(html->document, "parts");
    html->room = PAGE_ROOM / (reports ? reports : 1);
    return html;
}

size_t html_room(const struct html *html)
{
    return html->room > MOST_ROOM ? MOST_ROOM : html->room < LEAST_ROOM ? LEAST_ROOM : html->room;
}

size_t html_part_count(const struct html *html)
{
    return json_object_array_length(html->parts);
}

void put_printable(json_object *parent, const char *key, const char *text)
{
    char *printable = printable_copy(text ? text : "");
    json_put_text(parent, key, printable);
    free(printable);
}

json_object *html_add_part(struct html *html, struct part_of_page *part,
                           struct part_heading heading)
{
    json_object *json = json_add_object(html->parts, NULL);
    const char *name = heading.name && *heading.name ? heading.name : basename(heading.file);
    json_put_text(json, "kind", heading.kind);
    put_printable(json, "name", name);
    put_printable(json, "file", heading.file);
    json_put_text(json, "tone", tone_name(heading.tone));
    put_printable(json, "verdict", heading.verdict);
    if (part)
        json_put(json, "data", part_close(part));

    struct named_parts *named = &html->by_status[heading.status];
    if (named->count++ < NAMES_IN_VERDICT)
        phrase_append(&named->names, shortened(name, 70).text);
    return json;
}

struct phrase html_names_with(const struct html *html, enum status status)
{
    const struct named_parts *named = &html->by_status[status];
    return named->count > NAMES_IN_VERDICT
               ? phrase("%s and %zu more", named->names.text, named->count - NAMES_IN_VERDICT)
               : named->names;
}

void html_set_verdict(struct html *html, enum tone tone, const char *text)
{
    json_put_text(html->document, "tone", tone_name(tone));
    put_printable(html->document, "verdict", text);
}

void html_add_absence(struct html *html, const char *name, const char *path, const char *reason,
                      enum status status)
{
    char *verdict = new_text("%s: %s.", status == STATUS_OK ? "Left out" : "No verdict", reason);
    html_add_part(html, NULL,
                  (struct part_heading){"absence", name, path, TONE_WARNING, verdict, status});
    free(verdict);
}

/* Without '<', no text can end the script element. */
void html_write(const struct html *html, FILE *stream)
{
    const int style = JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE;
    fputs((const char *)html_before_data, stream);
    for (const char *at = must((void *)json_object_to_json_string_ext(html->document, style)); *at;
         at++) {
        if (*at == '<')
            fputs("\\u003c", stream);
        else
            putc_unlocked(*at, stream);
    }
    fputs((const char *)html_after_data, stream);
}

void html_close(struct html *html)
{
    if (html)
        json_object_put(html->document);
    free(html);
}
