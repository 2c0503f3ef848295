/* The GPU's memory types, and how much of what is allocated is lazily allocated. */
#include "analysis/findings/report.h"

/* The bits of VkMemoryPropertyFlags, from the lowest. */
static const char *const property_names[] = {
    "device-local", "host-visible",    "host-coherent",   "host-cached", "lazy",
    "protected",    "device-coherent", "device-uncached", "RDMA",
};

static struct phrase list_properties(uint32_t properties)
{
    struct phrase list = {""};
    for (size_t bit = 0; bit < LENGTH(property_names); bit++) {
        if (properties >> bit & 1)
            phrase_append(&list, property_names[bit]);
    }
    return list;
}

/* Lists the types that the program used, unless everything is asked for. */
static void write_section(const struct view *view, struct document *document)
{
    const struct trace_memory *memory = &view->analysis->ledger->memory;
    struct table table = {{{"Type"},
                           {"Heap"},
                           {"Allocated", COLUMN_FIGURE},
                           {"Own peak", COLUMN_FIGURE, true},
                           {"Properties", COLUMN_PROSE}}};
    for (uint32_t i = 0; i < memory->type_count; i++) {
        const struct trace_type_totals *type = &memory->types[i];
        if (view->top == SIZE_MAX || (type->peak && memory->type_count > 1))
            TABLE_ADD(&table, TONE_PLAIN, show_count(i).text,
                      phrase("%u %s", type->is.vulkan_heap, trace_heap_name(type->is.heap)).text,
                      show_bytes(view->at->memory.types[i].live).text, show_bytes(type->peak).text,
                      list_properties(type->is.properties).text);
    }
    if (table.count || view->at->lazy.count)
        document_heading(document, "Memory types at %s", view->moment);
    document_table(document, &table);
    if (view->at->lazy.count)
        document_line(document, TONE_PLAIN,
                      "Lazily allocated: %s. It is counted like the rest, but the driver may "
                      "never back it with memory.",
                      tallied(view->at->lazy, "allocation").text);
}

static void write_fields(const struct view *view, json_object *capture, json_object *at)
{
    const struct trace_memory *memory = &view->analysis->ledger->memory;
    if (analysis_is_foreign(view->analysis))
        json_put_null(at, "lazy");
    else
        json_put_tally(at, "lazy", view->at->lazy);
    if (!memory->type_count) {
        json_put_null(capture, "memory_types");
        return;
    }
    json_object *types = json_add_array(capture, "memory_types");
    for (uint32_t i = 0; i < memory->type_count; i++) {
        const struct trace_type_totals *type = &memory->types[i];
        json_object *object = json_add_object(types, NULL);
        json_put_number(object, "index", i);
        json_put_number(object, "vulkan_heap", type->is.vulkan_heap);
        json_put_text(object, "heap", trace_heap_name(type->is.heap));
        json_put_number(object, "property_flags", type->is.properties);
        json_put_number(object, "peak_bytes", type->peak);
    }
}

static void compare(const struct view *old, const struct view *new, struct totals *totals)
{
    TOTALS_ADD(totals, {"Lazily allocated"}, old->at->lazy.bytes, new->at->lazy.bytes,
               .key = "lazy_bytes",
               .unknown = {analysis_is_foreign(old->analysis), analysis_is_foreign(new->analysis)});
}

const struct finding memory_types_finding = {
    .section = write_section,
    .fields = write_fields,
    .compare = compare,
};
