/* The library that turned the program's Direct3D calls into Vulkan's, and what it hides. */
#include "analysis/findings/report.h"
#include "analysis/model/provenance.h"

static const char *const hidden[TRACE_TRANSLATOR_COUNT] = {
    [TRACE_TRANSLATOR_DXVK] =
        "Most Direct3D buffers are slices of large shared ones, so they and their leaks are not "
        "seen one by one. A texture that DXVK moves is made anew on DXVK's own thread, and loses "
        "its site. Names need vkrmv run --d3d-names.",
    [TRACE_TRANSLATOR_VKD3D] =
        "Under vkd3d-proton, most Direct3D buffers are slices of large shared ones, so they and "
        "their leaks are not seen one by one. Its names need vkrmv run --d3d-names.",
    [TRACE_TRANSLATOR_WINED3D] =
        "Small Direct3D buffers share larger ones, and resources have no names. They are made when "
        "first used, and on wined3d's own thread unless WINE_D3D_CONFIG has csmt=0.",
};

static bool is_used(const struct view *view, size_t translator)
{
    return view->analysis->ledger->translators >> translator & 1;
}

static void write_section(const struct view *view, struct document *document)
{
    const struct phrase names = analysis_translators(view->analysis);
    if (!names.text[0])
        return;
    document_heading(document, "Hidden by %s", names.text);
    for (size_t i = 0; i < LENGTH(hidden); i++) {
        if (is_used(view, i))
            document_line(document, TONE_PLAIN, "%s", hidden[i]);
    }
    document_line(document, TONE_PLAIN,
                  "A leaked Direct3D resource keeps its device alive, so it counts as live, not as "
                  "leaked. A shared allocation has the site of the resource that first needed it.");
}

static void add_facts(const struct view *view, struct fact *capture, struct fact *at)
{
    if (!analysis_translators(view->analysis).text[0])
        return;
    struct fact *layers = fact_record(capture, "translation_layers");
    for (size_t i = 0; i < LENGTH(hidden); i++) {
        if (is_used(view, i))
            fact_text(layers, translator_name(i), hidden[i]);
    }
}

static const struct section sections[] = {
    {"translation", 133, SECTION_DETAIL, write_section},
    {0},
};

const struct finding translation_finding = {
    .sections = sections,
    .facts = add_facts,
};
