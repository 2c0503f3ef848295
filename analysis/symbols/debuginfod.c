#include "analysis/symbols/debuginfod.h"

#include <elfutils/libdwfl.h>
#include <unistd.h>

#include "base/program/memory.h"

char *debuginfod_cached_path(const char *build_id)
{
    const char *given = getenv("DEBUGINFOD_CACHE_PATH"), *cache = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME") ? getenv("HOME") : "";
    if (given)
        return new_text("%s/%s/debuginfo", given, build_id);

    char *path = new_text("%s/.debuginfod_client_cache", home);
    const bool is_older = access(path, F_OK) == 0; /* The client goes on using that. */
    free(path);
    if (is_older)
        return new_text("%s/.debuginfod_client_cache/%s/debuginfo", home, build_id);
    return new_text("%s%s/debuginfod_client/%s/debuginfo", cache ? cache : home,
                    cache ? "" : "/.cache", build_id);
}

void debuginfod_fetch(const struct trace_code_module *module)
{
    static const Dwfl_Callbacks callbacks = {dwfl_build_id_find_elf, dwfl_standard_find_debuginfo};
    const size_t size = module->segment.build_id_size;
    Dwfl *session = size && size <= sizeof module->build_id ? dwfl_begin(&callbacks) : NULL;
    Dwfl_Module *wanted = session ? dwfl_report_module(session, "", 0, 1) : NULL;
    if (wanted && dwfl_module_report_build_id(wanted, module->build_id, size, 0) == 0) {
        char *name = NULL;
        const int descriptor =
            dwfl_standard_find_debuginfo(wanted, NULL, "", 0, NULL, NULL, 0, &name);
        if (descriptor >= 0)
            close(descriptor);
        free(name);
    }
    dwfl_end(session);
}
