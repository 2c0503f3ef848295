/* What RMV calls each resource and allocation. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "trace/rmv/tokens.h"

static char *make_site_name(const struct trace_rmv_options *options,
                            const struct trace_call_stack *stack)
{
    const char *given = options->site_name ? options->site_name(options->data, stack) : NULL;
    const struct trace_code_module *module = stack->depth ? stack->frames[0].module : NULL;
    char *name;

    if (given || !module)
        return strdup(given ? given : "");

    const char *slash = strrchr(module->path, '/');
    int length = asprintf(&name, "%s+%#" PRIx64, slash ? slash + 1 : module->path,
                          stack->frames[0].address - module->segment.bias);
    return length < 0 ? NULL : name;
}

/* The one resource that fills an allocation, or NULL. */
static const struct trace_object *sole_tenant(const struct trace_object *memory)
{
    const struct trace_object *tenant = memory->first_tenant;
    const bool dedicated = memory->as.created.kind == TRACE_KIND_ALLOCATION &&
                           !(memory->as.created.flags & TRACE_FLAG_SHARED);

    return dedicated && tenant && !tenant->next_tenant ? tenant : NULL;
}

const char *converter_name_of(struct trace_converter *converter, const struct trace_object *object)
{
    const struct trace_created *created = &object->as.created;

    if (object->name)
        return object->name;
    if (created->kind == TRACE_KIND_DRIVER_MEMORY)
        return "Driver memory";
    if (created->kind == TRACE_KIND_SWAPCHAIN_MEMORY)
        return "Swapchain memory";
    /* RMV calls an allocation without a name after its only resource. One that may have been
     * called after its stack needs to be told. */
    if (!created->stack || created->flags & TRACE_FLAG_DEDICATED)
        return "";
    if (sole_tenant(object) && sole_tenant(object)->name)
        return sole_tenant(object)->name;

    char *name = map_get(&converter->site_names, created->stack);
    if (name)
        return name;

    const struct trace_call_stack *stack =
        trace_ledger_stack(converter->replay->ledger, created->stack);
    if (!stack)
        return "";
    name = make_site_name(converter->options, stack);
    if (name && map_try_put(&converter->site_names, created->stack, name))
        return name;
    free(name);
    check(converter, -ENOMEM);
    return "";
}

void converter_put_name(struct trace_converter *converter, uint32_t id, const char *name)
{
    PUT(converter, USERDATA, userdata, .kind = RMT_USERDATA_NAME, .id = id, .data = name,
        .size = strlen(name));
}

void converter_put_part_name(struct trace_converter *converter, uint32_t id, const char *owner_name)
{
    char name[RMT_MAX_NAME_BYTES + 1];
    static const char suffix[] = " (part)";
    size_t length = rmt_copy_text(name, sizeof name - strlen(suffix), owner_name, SIZE_MAX);

    memcpy(name + length, suffix, sizeof suffix);
    converter_put_name(converter, id, length ? name : "");
}
