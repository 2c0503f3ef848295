#include "analysis/pages/owner.h"

#include "base/program/maps.h"

/* Boyer and Moore's majority vote. A few votes may be wrong: when the kernel puts a mapping off,
 * the thread's last one can be at the same address on another GPU. */
struct vote {
    uint64_t vm, lead;
};

void page_owner_see(struct page_owner *owner, const struct trace_object *memory)
{
    const struct page_log *log = owner->log;
    for (; owner->passed < log->update_count; owner->passed++) {
        struct page_update *update = &log->updates[owner->passed];
        if (update->time > owner->start_time + memory->time)
            break;
        if (update->flags & PTE_VALID)
            map_put(&owner->latest, update->thread, update);
    }

    const struct span pages = trace_pages_of(&memory->as.created);
    const struct page_update *mapping = map_remove(&owner->latest, memory->thread);
    if (!mapping || mapping->address < pages.start || mapping->address >= pages.end)
        return;
    struct vote *vote = map_entry(&owner->devices, memory->device, sizeof *vote);
    if (!vote->lead)
        vote->vm = mapping->vm;
    vote->lead = vote->vm == mapping->vm ? vote->lead + 1 : vote->lead - 1;
}

struct map page_owner_finish(struct page_owner *owner)
{
    struct map spaces = {0};
    for (size_t i = 0; i < owner->devices.capacity; i++) {
        const struct vote *vote = owner->devices.slots[i].value;
        if (vote && vote->lead)
            map_put(&spaces, vote->vm, owner);
    }
    map_clear(&owner->devices, free);
    map_clear(&owner->latest, NULL);
    return spaces;
}
