/* The library that turned the program's Direct3D calls into Vulkan's, and what it hides. */
#include "analysis/findings/report.h"

static const struct {
    const char *name, *hides;
} translators[TRACE_TRANSLATOR_COUNT] = {
    [TRACE_TRANSLATOR_DXVK] =
        {"DXVK", "Most Direct3D buffers are slices of large shared ones, so they and their leaks "
                 "are not seen one by one. A texture that DXVK moves is made anew on DXVK's own "
                 "thread, and loses its site. Names need DXVK_DEBUG=capture."},
    [TRACE_TRANSLATOR_VKD3D] =
        {"vkd3d", "Under vkd3d-proton, most Direct3D buffers are slices of large shared ones, so "
                  "they and their leaks are not seen one by one. Its names need "
                  "VKD3D_CONFIG=debug_utils."},
    [TRACE_TRANSLATOR_WINED3D] =
        {"wined3d", "Small Direct3D buffers share larger ones, and resources have no names. They "
                    "are made when first used, and on wined3d's own thread unless WINE_D3D_CONFIG "
                    "has csmt=0."},
};

static bool is_used(const struct view *view, size_t translator)
{
    return view->analysis->ledger->translators >> translator & 1;
}

static struct phrase list_names(const struct view *view)
{
    struct phrase names = {""};
    for (size_t i = 0; i < LENGTH(translators); i++) {
        if (is_used(view, i))
            phrase_append(&names, translators[i].name);
    }
    return names;
}

static struct headline make_headline(const struct view *view)
{
    const struct phrase names = list_names(view);
    return (struct headline){TONE_PLAIN, names.text[0] ? "Through" : NULL, names,
                             phrase("translates Direct3D; the objects here are its own")};
}

static void write_section(const struct view *view, struct document *document)
{
    const struct phrase names = list_names(view);
    if (!names.text[0])
        return;
    document_heading(document, "Hidden by %s", names.text);
    for (size_t i = 0; i < LENGTH(translators); i++) {
        if (is_used(view, i))
            document_line(document, TONE_PLAIN, "%s", translators[i].hides);
    }
    document_line(document, TONE_PLAIN,
                  "A leaked Direct3D resource keeps its device alive, so it counts as live, not as "
                  "leaked. A shared allocation has the site of the resource that first needed it.");
}

static void write_fields(const struct view *view, json_object *capture, json_object *at)
{
    if (!list_names(view).text[0])
        return;
    json_object *layers = json_add_object(capture, "translation_layers");
    for (size_t i = 0; i < LENGTH(translators); i++) {
        if (is_used(view, i))
            json_put_text(layers, translators[i].name, translators[i].hides);
    }
}

const struct finding translation_finding = {
    .headline = make_headline,
    .section = write_section,
    .fields = write_fields,
};
