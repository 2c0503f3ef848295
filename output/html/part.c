#include "output/html/part.h"

#include <resolv.h>
#include <zlib.h>

#include "analysis/model/describe.h"
#include "base/program/bytes.h"
#include "base/program/columns.h"
#include "base/program/maps.h"

#define MAX_SHARED_CELLS 16
#define EXACT_BITS 50 /* A script's numbers have 53, and a difference takes three more. */
#define COMPRESSION 4 /* Higher levels take three times as long, for a tenth. */

struct column_of_list {
    const char *name;
    struct bytes bytes;
    int64_t last;
};

struct list {
    const char *name;
    struct column_of_list *columns;
    size_t column_count, row_count;
};

struct part_of_page {
    struct list *lists;
    size_t list_count;
    struct bytes text_bytes;
    size_t text_count;

    /* Each value is 1 + an index. */
    struct interner texts, shared_rows;
    struct map stacks;
};

static void add_value(struct column_of_list *column, uint64_t value)
{
    if ((value + (UINT64_C(1) << EXACT_BITS)) >> (EXACT_BITS + 1)) {
        put_varint(&column->bytes, 1);
        put_varint(&column->bytes, value);
        column->last = 0;
        return;
    }
    const int64_t difference = (int64_t)value - column->last;
    put_varint(&column->bytes, 2 * (difference < 0 ? -2 * difference - 1 : 2 * difference));
    column->last = (int64_t)value;
}

static struct list *find_list(struct part_of_page *part, const char *name)
{
    for (size_t i = part->list_count; i--;) {
        if (strcmp(part->lists[i].name, name) == 0)
            return &part->lists[i];
    }
    struct list *list = APPEND(part->lists, part->list_count);
    list->name = name;
    return list;
}

uint64_t part_add(struct part_of_page *part, const char *name, const struct cell *cells,
                  size_t count)
{
    struct list *list = find_list(part, name);
    for (size_t i = 0; i < count; i++) {
        if (!list->row_count)
            APPEND(list->columns, list->column_count)->name = cells[i].column;
        add_value(&list->columns[i], cells[i].number);
    }
    return list->row_count++;
}

/* The same, unless the list has an equal row. */
static uint64_t add_shared(struct part_of_page *part, const char *list, const struct cell *cells,
                           size_t count)
{
    uint64_t key[1 + MAX_SHARED_CELLS] = {(uintptr_t)list};
    for (size_t i = 0; i < count; i++)
        key[1 + i] = cells[i].number;
    uint64_t *known =
        intern_entry(&part->shared_rows, key, (1 + count) * sizeof *key, sizeof *known);
    if (!*known)
        *known = 1 + part_add(part, list, cells, count);
    return *known - 1;
}

uint64_t part_text(struct part_of_page *part, const char *text)
{
    if (!text || !*text)
        return 0;
    uint64_t *index = intern_entry(&part->texts, text, strlen(text), sizeof *index);
    if (!*index) {
        char *printable = printable_copy(text);
        put_bytes(&part->text_bytes, printable, strlen(printable));
        put_number(&part->text_bytes, '\n', 1);
        free(printable);
        *index = part->text_count++;
    }
    return *index;
}

static uint64_t add_frame(struct part_of_page *part, const struct symbol_frame *frame)
{
    return add_shared(part, "frames",
                      CELLS(TEXT(part, "label", frame->label), TEXT(part, "file", frame->file),
                            {"line", frame->line}, TEXT(part, "module", frame->module),
                            {"isInlined", frame->inlined}, {"isNamed", frame->function != NULL}));
}

/* The frames of all stacks follow each other in the list of calls. */
uint64_t part_stack(struct part_of_page *part, const struct symbol_stack *stack)
{
    stack = stack && stack->count ? stack : symbols_stack(NULL, NULL);
    uint64_t *known = map_entry(&part->stacks, (uintptr_t)stack, sizeof *known);
    if (*known)
        return *known - 1;
    for (size_t i = 0; i < stack->count; i++) {
        const uint64_t frame = add_frame(part, &stack->frames[i]);
        part_add(part, "calls", CELLS({"frame", frame}));
    }
    *known = 1 + part_add(part, "stacks",
                          CELLS(TEXT(part, "site", symbol_stack_label(stack)),

                                {"siteFrame", stack->site_frame}, {"depth", stack->count}));
    return *known - 1;
}

/* Vulkan's, or else RMV's: the order in which a report lists them. */
static uint64_t heap_index(const struct lifetime *row, const struct trace_ledger *ledger)
{
    if (row->role != ROLE_ALLOCATION)
        return NO_INDEX;
    if (!ledger->memory.heap_count)
        return row->heap;
    const struct trace_heap_totals *heap = trace_ledger_heap(ledger, row->as.memory.memory_type);
    return heap ? heap->is.index : NO_INDEX;
}

uint64_t part_shape(struct part_of_page *part, const struct lifetime *row,
                    const struct trace_ledger *ledger)
{
    static const char *const roles[] = {
        [ROLE_ALLOCATION] = "allocations", [ROLE_RESOURCE] = "resources", [ROLE_OTHER] = "others"};
    const bool has_heap = row->heap != TRACE_HEAP_NONE;
    return add_shared(
        part, "shapes",
        CELLS(TEXT(part, "kind", plural(1, lifetime_kind_name(row)).text),
              TEXT(part, "format", lifetime_format(row)),
              TEXT(part, "description", lifetime_describe(row).text),
              TEXT(part, "role", lifetime_is_range(row) ? "ranges" : roles[row->role]),
              TEXT(part, "heap", has_heap ? heap_word(row->heap) : NULL),
              {"heapIndex", heap_index(row, ledger)}, {"isMemory", lifetime_is_memory(row)}));
}

struct part_of_page *part_open(void)
{
    struct part_of_page *part = new_array(1, sizeof *part);
    put_number(&part->text_bytes, '\n', 1);
    part->text_count = 1;
    part_stack(part, NULL);
    return part;
}

/* ---- Packing -------------------------------------------------------------------------------- */

static void put_packed(json_object *json, const struct bytes *plain)
{
    uLongf size = compressBound(plain->size);
    unsigned char *packed = new_array(size, 1);
    must(compress2(packed, &size, plain->at, plain->size, COMPRESSION) == Z_OK ? packed : NULL);
    const size_t room = (size + 2) / 3 * 4 + 1;
    char *text = new_array(room, 1);
    b64_ntop(packed, size, text, room);
    json_put(json, "packed", must(json_object_new_string(text)));
    free(text);
    free(packed);
}

json_object *part_close(struct part_of_page *part)
{
    json_object *json = must(json_object_new_object()), *lists = json_add_object(json, "lists");
    struct bytes plain = {0};
    for (struct list *list = part->lists; list < part->lists + part->list_count; list++) {
        json_object *entry = json_add_object(lists, list->name);
        json_put_number(entry, "rows", list->row_count);
        json_object *columns = json_add_object(entry, "columns");
        for (size_t i = 0; i < list->column_count; i++) {
            const struct bytes *bytes = &list->columns[i].bytes;
            json_put_number(columns, list->columns[i].name, bytes->size);
            put_bytes(&plain, bytes->at, bytes->size);
            free(bytes->at);
        }
        free(list->columns);
    }
    put_bytes(&plain, part->text_bytes.at, part->text_bytes.size);
    put_packed(json, &plain);

    free(plain.at);
    free(part->lists);
    free(part->text_bytes.at);
    intern_clear(&part->texts);
    intern_clear(&part->shared_rows);
    map_clear(&part->stacks, free);
    free(part);
    return json;
}
