/* What the exporters share: modules' addresses, names, and walks over objects. */
#include <stdlib.h>
#include <string.h>

#include "base/program/memory.h"
#include "output/export/export.h"
#include "rmt/rmt.h"

/* Above every address of a process, and below what perf takes for the kernel's. */
#define SPARE_ADDRESSES (UINT64_C(1) << 57)
#define SPARE_STRIDE (UINT64_C(1) << 36)
#define PAGE 4096

static bool is_same_module(const struct trace_code_module *a, const struct trace_code_module *b)
{
    return memcmp(&a->segment, &b->segment, sizeof a->segment) == 0 &&
           memcmp(a->build_id, b->build_id, a->segment.build_id_size) == 0 &&
           strcmp(a->path, b->path) == 0;
}

void export_place_modules(struct export_job *job)
{
    struct trace_code_module **modules = job->end->modules;

    job->modules = new_array(job->end->module_count + 1, sizeof *job->modules);
    for (size_t i = 0; i < job->end->module_count; i++) {
        const struct trace_module *segment = &modules[i]->segment;

        for (size_t j = 0; j < i && !job->modules[i].repeat; j++) {
            if (is_same_module(modules[i], modules[j]))
                job->modules[i] = (struct placed_module){job->modules[j].shift, true};
            else if (segment->start < modules[j]->segment.end &&
                     segment->end > modules[j]->segment.start)
                job->modules[i].shift =
                    SPARE_ADDRESSES + i * SPARE_STRIDE - segment->start / PAGE * PAGE;
        }
    }
}

uint64_t export_address(const struct export_job *job, const struct symbol_frame *frame)
{
    return frame->address + (frame->module ? job->modules[frame->module_index].shift : 0);
}

const struct symbol_stack *export_stack(struct export_job *job, uint32_t id)
{
    return symbols_stack(job->analysis->symbols, trace_ledger_stack(job->end, id));
}

const char *export_thread_name(const struct export_job *job, uint32_t thread)
{
    const char *name = trace_ledger_thread_name(job->end, thread);

    if (!name || !name[0])
        name = job->capture->info.process.name;
    return name[0] ? name : "unknown";
}

enum trace_heap export_heap(const struct trace_object *object)
{
    const struct trace_object *memory = trace_object_memory(object);

    return memory ? memory->as.memory.heap : TRACE_HEAP_NONE;
}

const char *export_format_name(const struct trace_object *object)
{
    const struct trace_create_image *image = &object->as.image;

    if (trace_kind_create_event(object->as.created.kind) != TRACE_EVENT_CREATE_IMAGE)
        return NULL;
    return image->format ? rmt_vulkan_format_name(image->format)
                         : rmt_format_name(image->rmt_format);
}

void export_each(const struct trace_ledger *ledger, export_visitor *visit, void *data)
{
    size_t count;
    struct trace_object **objects = must(trace_ledger_list(ledger, &count));

    for (size_t i = 0; i < count; i++)
        visit(data, objects[i]);
    free(objects);
}

int export_replay(struct export_job *job, struct trace_consumer *consumer)
{
    analysis_attach(job->analysis, consumer);
    return analysis_replay(job->analysis, "exporting");
}

struct object_visit {
    export_visitor *visit;
    void *data;
};

static void visit_each(void *data, const struct trace_ledger *ledger)
{
    const struct object_visit *visit = data;
    export_each(ledger, visit->visit, visit->data);
}

int export_each_at(struct export_job *job, const struct moment *moment, export_visitor *visit,
                   void *data)
{
    struct object_visit each = {visit, data};
    analysis_visit(job->analysis, *moment, visit_each, &each);
    return analysis_replay(job->analysis, "exporting");
}

int export_each_at_peak(struct export_job *job, export_visitor *visit, void *data)
{
    const struct moment peak = moment_at_position(job->end->totals.peak.position);
    return export_each_at(job, &peak, visit, data);
}

void export_each_tally(const struct trace_ledger *ledger, export_tally_visitor *visit, void *data)
{
    for (uint32_t kind = 0; trace_kind_is_core(kind); kind++) {
        struct trace_tally rest = ledger->totals.created[kind];

        for (size_t i = 0; i < ledger->stack_count; i++) {
            struct trace_tally created = ledger->stacks[i]->created[kind];

            if (created.count)
                visit(data, ledger->stacks[i]->id, kind, created);
            rest.count -= created.count;
            rest.bytes -= created.bytes;
        }
        if (rest.count)
            visit(data, 0, kind, rest);
    }
}
