#include "output/json/facts.h"

#include "analysis/model/describe.h"

static void set_tally(json_object *object, struct trace_tally tally)
{
    json_put_number(object, "count", tally.count);
    json_put_number(object, "bytes", tally.bytes);
}

void json_put_tally(json_object *parent, const char *key, struct trace_tally tally)
{
    set_tally(json_add_object(parent, key), tally);
}

void json_set_place(json_object *object, const struct trace_place *place)
{
    json_put_number(object, "position", place->position);
    json_put_number(object, "time_ns", place->time);
    json_put_number(object, "frame", place->frame);
}

void json_set_stack(json_object *object, const struct symbol_stack *stack)
{
    json_put_text(object, "site", stack->site);
    json_object *frames = json_add_array(object, "stack");
    for (size_t i = 0; i < stack->count; i++) {
        const struct symbol_frame *frame = &stack->frames[i];
        json_object *entry = json_add_object(frames, NULL);
        json_put_text(entry, "function", frame->function);
        json_put_text(entry, "file", frame->file);
        json_put_number(entry, "line", frame->line);
        json_put_text(entry, "module", frame->module);
        json_put_hex(entry, "offset", frame->offset);
        json_put_bool(entry, "inlined", frame->inlined);
        json_put_bool(entry, "allocator", i < stack->site_frame);
    }
}

void json_set_figure(json_object *object, const struct figure *figure)
{
    json_put_number(object, "value", figure->value);
    if (figure->most == UNBOUNDED)
        json_put_null(object, "most");
    else
        json_put_number(object, "most", figure->most);
    json_put_bool(object, "exact", figure_is_exact(figure));
    if (figure->per)
        json_put_text(object, "per", figure->per);
    if (figure->reason)
        json_put_text(object, "reason", figure->reason);
}

static void set_occupancy(json_object *object, const struct occupancy *occupancy)
{
    json_put_number(object, "used_bytes", occupancy->used);
    json_put_number(object, "slack_bytes", occupancy_slack(occupancy));
    json_put_number(object, "opaque_bytes", occupancy->opaque);
    json_put_number(object, "aliased_bytes", occupancy->aliased);
    json_put_number(object, "gaps", occupancy->gaps);
    json_put_ratio(object, "fragmentation", occupancy_fragmentation(occupancy));
}

/* ---- Objects -------------------------------------------------------------------------------- */

static void set_image(json_object *object, const struct lifetime *row)
{
    const struct trace_create_image *image = &row->as.image;
    json_put_text(object, "format", lifetime_format(row));
    json_put_number(object, "width", image->width);
    json_put_number(object, "height", image->height);
    json_put_number(object, "depth", image->depth);
    json_put_number(object, "layers", image->layers);
    json_put_number(object, "mips", image->mips);
    json_put_number(object, "samples", image->samples);
}

static void set_layout(json_object *object, const struct layout *layout)
{
    json_put_number(object, "resources", layout->count);
    set_occupancy(object, &layout->occupancy);
    json_put_number(object, "largest_gap_bytes", layout->occupancy.largest_gap);
}

static void set_use(json_object *object, const struct lifetime *row, const struct state *state)
{
    const struct trace_object_use *seen = &row->use->seen;
    const enum use_state use = lifetime_use_state(row);
    json_put_text(object, "state", use_state_name(use));
    json_put_bool(object, "read", seen->how & TRACE_USE_READ);
    json_put_bool(object, "written", seen->how & TRACE_USE_WRITTEN);
    if (use == USE_UNKNOWN) {
        json_put_text(object, "reason", trace_use_unknown_reason(seen->unknown));
    } else if (use != USE_NOT_YET) {
        const struct trace_work last = state_last_use(state, row);
        json_put_number(object, "last_frame", last.place.frame);
        json_put_number(object, "last_submit", last.submit);
    }
}

static void set_touch(json_object *object, const struct trace_object_touch *touch)
{
    json_put_number(object, "touched_bytes", touch->pages.touched_bytes);
    json_put_hex(object, "touched_parts", touch->pages.touched_parts);
    json_put_number(object, "untouched_levels", touch->pages.untouched_levels);
    if (touch->pages.precision == TRACE_TOUCH_EXACT) {
        json_put_number(object, "read_bytes", touch->pages.read_bytes);
        json_put_number(object, "written_bytes", touch->pages.written_bytes);
    }
    if (touch->pages.touched_bytes)
        json_put_number(object, "first_frame", touch->first.place.frame);
    if (touch->pages.touched_bytes && !touch->pages.active)
        json_put_number(object, "last_frame", touch->last.place.frame);
}

static void set_position_in_memory(json_object *object, const struct lifetime *row,
                                   const struct state *state)
{
    const struct layout *host = state ? state_layout(state, row->memory) : NULL;
    if (row->as.created.address)
        json_put_hex(object, "address", row->as.created.address);
    else if (host && host->memory->as.created.address)
        json_put_hex(object, "address", host->memory->as.created.address + row->offset);
    if (state ? host != NULL : row->in_allocation) {
        json_put_number(object, "memory", row->memory);
        json_put_number(object, "offset", row->offset);
    }
}

/* `state` may be NULL. */
static void set_object(json_object *object, const struct lifetime *row, const struct state *state)
{
    json_put_number(object, "id", row->id);
    json_put_text(object, "kind", lifetime_kind_name(row));
    json_put_text(object, "name", row->name);
    json_put_text(object, "site", row->stack->site);
    json_put_number(object, "bytes", row->bytes);
    json_put_number(object, "size", row->as.created.size);
    json_put_text(object, "heap", trace_heap_name(row->heap));
    json_put_number(object, "time_ns", row->time);
    json_put_number(object, "frame", row->frame);
    json_put_number(object, "thread", row->thread);
    json_put_number(object, "device", row->device);

    json_object *flags = json_add_array(object, "flags");
    for (const struct flag_name *flag = shown_flags; flag->name; flag++) {
        if (lifetime_has(row, flag->flag))
            json_put_text(flags, NULL, flag->name);
    }
    if (row->lazy)
        json_put_text(flags, NULL, "lazy");
    set_position_in_memory(object, row, state);
    if (row->use)
        set_use(json_add_object(object, "use"), row, state);
    if (lifetime_touch(row))
        set_touch(json_add_object(object, "touch"), lifetime_touch(row));

    const struct layout *layout = state ? state_layout(state, row->id) : NULL;
    if (layout) {
        json_put_number(object, "memory_type", row->as.memory.memory_type);
        set_layout(object, layout);
    }
    if (lifetime_is_image(row))
        set_image(object, row);
    if (lifetime_is_image(row) || lifetime_kind(row) == TRACE_KIND_BUFFER)
        json_put_number(object, "usage", lifetime_usage(row));
}

/* ---- Facts ---------------------------------------------------------------------------------- */

static void put_fact(json_object *parent, const struct fact *fact);

static void put_members(json_object *parent, const struct fact *fact)
{
    for (size_t i = 0; i < fact->as.members.count; i++)
        put_fact(parent, fact->as.members.at[i]);
}

/* Where the members of a fact go: without a key, into the record that has it. */
static json_object *object_for(json_object *parent, const struct fact *fact)
{
    const bool merges = !fact->key && json_object_is_type(parent, json_type_object);
    return merges ? parent : json_add_object(parent, fact->key);
}

static void put_fact(json_object *parent, const struct fact *fact)
{
    const char *key = fact->key;
    switch (fact->type) {
    case FACT_RECORD:
        put_members(object_for(parent, fact), fact);
        break;
    case FACT_LIST:
        put_members(json_add_array(parent, key), fact);
        break;
    case FACT_NOTHING:
        json_put_null(parent, key);
        break;
    case FACT_FLAG:
        json_put_bool(parent, key, fact->as.number);
        break;
    case FACT_NUMBER:
        json_put_number(parent, key, fact->as.number);
        break;
    case FACT_SIGNED:
        json_put_signed(parent, key, fact->as.signed_number);
        break;
    case FACT_RATIO:
        json_put_ratio(parent, key, fact->as.ratio);
        break;
    case FACT_TEXT:
        json_put_text(parent, key, fact->as.text);
        break;
    case FACT_TALLY:
        set_tally(object_for(parent, fact), fact->as.tally);
        break;
    case FACT_PLACE:
        json_set_place(object_for(parent, fact), &fact->as.place);
        break;
    case FACT_OCCUPANCY:
        set_occupancy(object_for(parent, fact), &fact->as.occupancy);
        break;
    case FACT_STACK:
        json_set_stack(object_for(parent, fact), fact->as.stack);
        break;
    case FACT_OBJECT:
        set_object(object_for(parent, fact), fact->as.object.row, fact->as.object.state);
        break;
    }
}

void json_set_facts(json_object *object, const struct fact *record)
{
    put_members(object, record);
}
