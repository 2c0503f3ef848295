#include "layer/stacks/stacks.h"

#include <stdlib.h>

#include "layer/log.h"
#include "layer/recorder.h"
#include "layer/stacks/lock.h"
#include "layer/stacks/modules.h"
#include "layer/stacks/unwind.h"

#define STACK_SLOTS (2 * MAX_WHOLE_STACKS)

/* Stands for generated code at an address that a replay would take for a module's. */
#define NOWHERE 1

struct stack_table {
    /* A stack is known by its hash alone: the odds that any two in a full table share one are below
     * one in a billion. Written under the lock and read without it. */
    struct stack_slot {
        _Alignas(8) _Atomic uint64_t hash;
        _Atomic uint32_t id; /* 0 in an empty slot. */
    } slots[STACK_SLOTS];
    _Atomic uint32_t count;

    /* Under the lock. A replay gives an address to the module recorded there last. */
    enum {
        UNRECORDED,
        VISIBLE,
        COVERED,
    } modules[MAX_MODULES];
    uint16_t last_module;
};

_Static_assert(MAX_STACKS < STACK_SLOTS, "a search ends at an empty slot");

struct stack_table *stack_table_create(void)
{
    unwind_prepare();
    return calloc(1, sizeof(struct stack_table));
}

/* The slot with this hash, or the empty one where it would go; and its id. */
static struct stack_slot *find_slot(struct stack_table *table, uint64_t hash, uint32_t *id)
{
    for (size_t index = hash % STACK_SLOTS;; index = (index + 1) % STACK_SLOTS) {
        struct stack_slot *slot = &table->slots[index];

        *id = atomic_load_explicit(&slot->id, memory_order_acquire);
        if (*id == 0 || atomic_load_explicit(&slot->hash, memory_order_relaxed) == hash)
            return slot;
    }
}

static bool was_recorded_in(const struct stack_table *table, uint16_t number, uint64_t start,
                            uint64_t end)
{
    return table->modules[number] != UNRECORDED && code_modules[number]->segment.start < end &&
           code_modules[number]->segment.end > start;
}

static void record_module_locked(struct stack_table *table, struct recorder *recorder,
                                 uint16_t number)
{
    const struct code_module *module = code_modules[number];

    for (uint16_t other = 1; other <= table->last_module; other++) {
        if (was_recorded_in(table, other, module->segment.start, module->segment.end))
            table->modules[other] = COVERED;
    }
    table->modules[number] = VISIBLE;
    if (table->last_module < number)
        table->last_module = number;
    recorder_append(recorder, TRACE_EVENT_MODULE, 0, &module->segment, module->tail,
                    module->tail_size);
}

static bool was_in_module_locked(const struct stack_table *table, uint64_t address)
{
    for (uint16_t number = 1; number <= table->last_module; number++) {
        if (was_recorded_in(table, number, address - 1, address + 1))
            return true;
    }
    return false;
}

static uint32_t record_stack_locked(struct stack_table *table, struct recorder *recorder,
                                    struct unwound_stack *stack)
{
    struct trace_stack event = {++table->count, stack->cut ? TRACE_STACK_CUT : TRACE_STACK_WHOLE};

    for (uint32_t i = 0; i < stack->depth; i++) {
        uint16_t module = stack->modules[i];

        if (module == NO_MODULE && was_in_module_locked(table, stack->addresses[i]))
            stack->addresses[i] = NOWHERE;
        else if (module != NO_MODULE && table->modules[module] != VISIBLE)
            record_module_locked(table, recorder, module);
    }
    recorder_append(recorder, TRACE_EVENT_STACK, 0, &event, stack->addresses,
                    stack->depth * sizeof *stack->addresses);
    return event.id;
}

/* Returns the stack's id, recording it if there are fewer than `limit`; else 0. */
static uint32_t intern(struct stack_table *table, struct recorder *recorder,
                       struct unwound_stack *stack, uint32_t limit)
{
    uint32_t id;

    find_slot(table, stack->hash, &id);
    if (id || table->count >= limit)
        return id;

    struct guest guest = stacks_lock();
    struct stack_slot *slot = find_slot(table, stack->hash, &id);

    if (!id && table->count < limit) {
        id = record_stack_locked(table, recorder, stack);
        atomic_store_explicit(&slot->hash, stack->hash, memory_order_relaxed);
        /* Release: whoever gets the id queues its events after the stack's. */
        atomic_store_explicit(&slot->id, id, memory_order_release);
        if (id == MAX_WHOLE_STACKS)
            log_message(LOG_LEVEL_WARNING,
                        "%d distinct stacks are recorded; new ones keep their innermost %d frames",
                        MAX_WHOLE_STACKS, SHORT_STACK_DEPTH);
        if (id == MAX_STACKS)
            log_message(LOG_LEVEL_WARNING, "%d distinct stacks are recorded; new ones are left out",
                        MAX_STACKS);
    }
    stacks_unlock(guest);
    return id;
}

static void shorten(struct unwound_stack *stack)
{
    if (stack->depth > SHORT_STACK_DEPTH) {
        stack->depth = SHORT_STACK_DEPTH;
        stack->cut = true;
    }
    stack->hash = 0;
    for (uint32_t i = 0; i < stack->depth; i++)
        stack->hash = hash_frame(stack->hash, stack->addresses[i], stack->modules[i]);
}

uint32_t stack_table_capture(struct stack_table *table, struct recorder *recorder)
{
    struct unwound_stack stack;

    unwind(&stack);
    if (stack.depth == 0)
        return 0;

    uint32_t id = intern(table, recorder, &stack, MAX_WHOLE_STACKS);
    if (id)
        return id;
    shorten(&stack);
    return intern(table, recorder, &stack, MAX_STACKS);
}
