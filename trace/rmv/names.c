#include "trace/rmv/names.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *make_site_name(const struct trace_rmv_options *options,
                            const struct trace_call_stack *stack)
{
    const char *given =
        options->site_name ? options->site_name(options->site_name_data, stack) : NULL;
    const struct trace_code_module *module = stack->depth ? stack->frames[0].module : NULL;
    char *name;

    if (given || !module)
        return strdup(given ? given : "");

    const char *slash = strrchr(module->path, '/');
    int length = asprintf(&name, "%s+%#" PRIx64, slash ? slash + 1 : module->path,
                          stack->frames[0].address - module->segment.bias);
    return length < 0 ? NULL : name;
}

const char *trace_shown_name(struct map *sites, const struct trace_rmv_options *options,
                             const struct trace_ledger *ledger, const struct trace_object *object)
{
    const struct trace_created *created = &object->as.created;

    if (object->name)
        return object->name;
    if (created->kind == TRACE_KIND_DRIVER_MEMORY)
        return "Driver memory";
    if (created->kind == TRACE_KIND_SWAPCHAIN_MEMORY)
        return "Swapchain memory";
    /* Without a name of its own, RMV calls a dedicated allocation after its resource. */
    if (!created->stack || created->flags & TRACE_FLAG_DEDICATED)
        return "";

    char *name = map_get(sites, created->stack);
    if (name)
        return name;

    const struct trace_call_stack *stack = trace_ledger_stack(ledger, created->stack);
    if (!stack)
        return "";
    if ((name = make_site_name(options, stack)) && map_try_put(sites, created->stack, name))
        return name;
    free(name);
    return NULL;
}
