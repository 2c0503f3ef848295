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
                      phrase("%u %s", type->is.vulkan_heap, heap_word(type->is.heap)).text,
                      show_bytes(view->at->type_bytes[i]).text, show_bytes(type->peak).text,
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

static void add_facts(const struct view *view, struct fact *capture, struct fact *at)
{
    const struct trace_memory *memory = &view->analysis->ledger->memory;
    if (analysis_is_foreign(view->analysis))
        fact_nothing(at, "lazy");
    else
        fact_tally(at, "lazy", view->at->lazy);
    if (!memory->type_count) {
        fact_nothing(capture, "memory_types");
        return;
    }
    struct fact *types = fact_list(capture, "memory_types");
    for (uint32_t i = 0; i < memory->type_count; i++) {
        const struct trace_type_totals *type = &memory->types[i];
        struct fact *record = fact_record(types, NULL);
        fact_number(record, "index", i);
        fact_number(record, "vulkan_heap", type->is.vulkan_heap);
        fact_text(record, "heap", trace_heap_name(type->is.heap));
        fact_number(record, "property_flags", type->is.properties);
        fact_number(record, "peak_bytes", type->peak);
    }
}

static const struct section sections[] = {
    {"memory-types", 52, SECTION_DETAIL, write_section},
    {0},
};

const struct finding memory_types_finding = {
    .sections = sections,
    .facts = add_facts,
};
