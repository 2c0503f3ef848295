/* Binaries whose code has no names, and how to get them. */
#include "analysis/findings/report.h"

static void write_section(const struct view *view, struct document *document)
{
    size_t count;
    const struct stripped_module *modules = symbols_stripped(view->analysis->symbols, &count);
    struct table table = {{{"Build-id", COLUMN_FIGURE}, {"Binary", COLUMN_CODE}}};
    for (size_t i = 0; i < count && i < view->top; i++)
        TABLE_ADD(&table, TONE_PLAIN, modules[i].build_id[0] ? modules[i].build_id : "none",
                  modules[i].path);
    if (!count)
        return;

    document_heading(document, "Without symbols, so their frames show as offsets");
    document_table(document, &table);
    document_more(document, view->top, count);

    size_t windows = 0;
    for (size_t i = 0; i < count; i++)
        windows += modules[i].windows;
    if (windows < count)
        document_line(
            document, TONE_FAINT,
            "Build your own code with -g, or name its debug files with --symbol-folder. For a "
            "distribution's, install its debug symbols, or set DEBUGINFOD_URLS and add "
            "--debuginfod.");
    if (windows)
        document_line(
            document, TONE_FAINT,
            "For a Windows binary, install llvm-symbolizer and put the PDB file beside it.");
}

static void add_facts(const struct view *view, struct fact *capture, struct fact *at)
{
    size_t count;
    const struct stripped_module *modules = symbols_stripped(view->analysis->symbols, &count);
    struct fact *list = fact_list(capture, "modules_without_symbols");
    for (size_t i = 0; i < count; i++) {
        struct fact *module = fact_record(list, NULL);
        fact_text(module, "path", modules[i].path);
        fact_text(module, "build_id", modules[i].build_id[0] ? modules[i].build_id : NULL);
    }
}

static const struct section sections[] = {
    {"stripped", 135, SECTION_DETAIL, write_section},
    {0},
};

const struct finding stripped_finding = {
    .sections = sections,
    .facts = add_facts,
};
