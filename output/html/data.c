#include "output/html/data.h"

#include <inttypes.h>

#include "base/program/columns.h"
#include "base/program/maps.h"
#include "output/html/template.h"

/* For all parts together. The rest of 10 MB is for the template, and for rows that go past. */
#define PAGE_ROOM 8500000
#define MAX_CELLS 24
#define JSON_STYLE (JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE)
#define ESCAPED_BRACKET "\\u003c" /* Without '<', no text can end the script element. */

struct html {
    json_object *document, *parts;
    size_t parts_left, spent;

    /* Of the current part. Each value is 1 + an index. */
    json_object *part, *text_list;
    size_t limit; /* For `spent`. */
    struct interner texts, shared_rows;
    struct map stacks;
};

static const char *serialise(json_object *value)
{
    return must((void *)json_object_to_json_string_ext(value, JSON_STYLE));
}

/* Keeps only the value's JSON text, which takes far less memory, and returns its index. */
static uint64_t append(struct html *html, json_object *array, json_object *value)
{
    char *text = must(strdup(serialise(value)));
    json_object_put(value);
    for (const char *at = text; *at; at++)
        html->spent += *at == '<' ? strlen(ESCAPED_BRACKET) : 1;
    html->spent++;
    json_object_set_serializer(json_put(array, NULL, json_object_new_boolean(true)),
                               json_object_userdata_to_json_string, text,
                               json_object_free_userdata);
    return json_object_array_length(array) - 1;
}

uint64_t data_text(struct html *html, const char *text)
{
    text = text ? text : "";
    uint64_t *known = intern_entry(&html->texts, text, strlen(text), sizeof *known);
    if (!*known) {
        char *printable = printable_copy(text);
        *known = 1 + append(html, html->text_list, must(json_object_new_string(printable)));
        free(printable);
    }
    return *known - 1;
}

uint64_t data_add(struct html *html, const char *name, const struct cell *cells, size_t count)
{
    json_object *list = json_object_object_get(html->part, name);
    if (!list) {
        json_object *columns = json_add_array(list = json_add_object(html->part, name), "columns");
        for (size_t i = 0; i < count; i++)
            append(html, columns, must(json_object_new_string(cells[i].column)));
        json_add_array(list, "rows");
    }
    json_object *row = must(json_object_new_array());
    for (size_t i = 0; i < count; i++)
        json_put(row, NULL,
                 cells[i].json ? cells[i].json : json_object_new_uint64(cells[i].number));
    return append(html, json_object_object_get(list, "rows"), row);
}

/* The same, unless the list has an equal row. The cells are numbers. */
static uint64_t add_shared(struct html *html, const char *list, const struct cell *cells,
                           size_t count)
{
    uint64_t key[1 + MAX_CELLS] = {(uintptr_t)list};
    for (size_t i = 0; i < count; i++)
        key[1 + i] = cells[i].number;
    uint64_t *known =
        intern_entry(&html->shared_rows, key, (1 + count) * sizeof *key, sizeof *known);
    if (!*known)
        *known = 1 + data_add(html, list, cells, count);
    return *known - 1;
}

static uint64_t add_frame(struct html *html, const struct symbol_frame *frame)
{
    return add_shared(html, "frames",
                      CELLS(TEXT(html, "label", frame->label), TEXT(html, "file", frame->file),
                            {"line", frame->line}, TEXT(html, "module", frame->module),
                            {"inlined", frame->inlined}));
}

uint64_t data_stack(struct html *html, const struct symbol_stack *stack)
{
    uint64_t *known = map_entry(&html->stacks, (uintptr_t)stack, sizeof *known);
    if (!*known) {
        json_object *frames = must(json_object_new_array());
        for (size_t i = 0; i < stack->count; i++)
            json_put_number(frames, NULL, add_frame(html, &stack->frames[i]));
        *known = 1 + data_add(html, "stacks",
                              CELLS(TEXT(html, "site", symbol_stack_label(stack)),
                                    {"siteFrame", stack->site_frame}, {"frames", .json = frames}));
    }
    return *known - 1;
}

uint64_t data_shape(struct html *html, const struct lifetime *row)
{
    return add_shared(
        html, "shapes",
        CELLS(
            TEXT(html, "kind", lifetime_kind_name(row)), TEXT(html, "format", lifetime_format(row)),
            TEXT(html, "description", lifetime_describe(row).text), {"role", row->role},
            {"family", lifetime_family(row)}, {"heap", row->heap}, {"isOpaque", row->opaque},
            {"isImported", row->role == ROLE_ALLOCATION && lifetime_has(row, TRACE_FLAG_IMPORTED)},
            {"hasUse", row->use != NULL}, {"isMemory", lifetime_is_memory(row)}));
}

void data_add_object(struct html *html, const char *list, const struct lifetime *row,
                     const struct trace_ledger *ledger, const struct cell *cells, size_t count)
{
    const char *thread_name = trace_ledger_thread_name(ledger, row->thread);
    const struct phrase thread = thread_name   ? phrase("%s (%u)", thread_name, row->thread)
                                 : row->thread ? phrase("%u", row->thread)
                                               : (struct phrase){""};
    const struct cell own[] = {
        {"id", row->id},
        {"bytes", row->bytes},
        {"shape", data_shape(html, row)},
        TEXT(html, "name", lifetime_name(row)),
        {"stack", data_stack(html, row->stack)},
        {"time", row->time},
        {"frame", row->frame},
        TEXT(html, "thread", thread.text),
        /* As text, since a script's numbers have 53 bits. */
        TEXT(html, "handle", phrase("%" PRIx64, row->as.created.handle).text),
    };
    struct cell all[MAX_CELLS];
    memcpy(all, own, sizeof own);
    for (size_t i = 0; i < count; i++)
        all[LENGTH(own) + i] = cells[i];
    data_add(html, list, all, LENGTH(own) + count);
}

json_object *data_add_to_page(struct html *html, const char *key)
{
    return json_add_object(html->document, key);
}

size_t data_room(const struct html *html)
{
    return html->limit > html->spent ? html->limit - html->spent : 0;
}

static void end_part(struct html *html)
{
    intern_clear(&html->texts);
    intern_clear(&html->shared_rows);
    map_clear(&html->stacks, free);
}

void data_begin_part(struct html *html)
{
    end_part(html);
    html->limit = PAGE_ROOM;
    html->limit = html->spent + data_room(html) / html->parts_left--;
    html->part = json_add_object(html->parts, NULL);
    html->text_list = json_add_array(html->part, "texts");
    data_text(html, "");
}

struct html *html_open(const char *kind, size_t parts)
{
    struct html *html = new_array(1, sizeof *html);
    html->document = must(json_object_new_object());
    json_put_text(html->document, "kind", kind);
    json_put_text(html->document, "version", VKRMV_VERSION);
    html->parts = json_add_array(html->document, "parts");
    html->parts_left = parts;
    return html;
}

void html_write(const struct html *html, FILE *stream)
{
    fputs((const char *)html_before_data, stream);
    for (const char *at = serialise(html->document); *at; at++) {
        if (*at == '<')
            fputs(ESCAPED_BRACKET, stream);
        else
            putc_unlocked(*at, stream);
    }
    fputs((const char *)html_after_data, stream);
}

void html_close(struct html *html)
{
    if (!html)
        return;
    end_part(html);
    json_object_put(html->document);
    free(html);
}
