#include "layer/stacks/stacks.h"

#include <stdlib.h>
#include <string.h>

#include "layer/process/log.h"
#include "layer/process/recorder.h"
#include "layer/stacks/lock.h"
#include "layer/stacks/modules.h"
#include "layer/stacks/unwind.h"

#define STACK_BITS 17
#define STACK_SLOTS (1u << STACK_BITS)

/* Stands for generated code at an address that a replay would take for a module's. */
#define NOWHERE 1

struct recorded_stack {
    uint32_t id;
    uint16_t depth;
    uint8_t extent;
    uint64_t addresses[]; /* Followed by the number of each one's module. */
};

struct stack_table {
    /* Written under the lock and read without it. */
    const struct recorded_stack *_Atomic slots[STACK_SLOTS];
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
    return calloc(1, sizeof(struct stack_table));
}

static bool is_same(const struct recorded_stack *known, const struct unwound_stack *stack)
{
    const size_t depth = stack->depth;

    return known->depth == depth && known->extent == stack->extent &&
           memcmp(known->addresses, stack->addresses, depth * sizeof *stack->addresses) == 0 &&
           memcmp(known->addresses + depth, stack->modules, depth * sizeof *stack->modules) == 0;
}

/* The stack's id, or 0; and its slot, or the empty one where it would go. */
static uint32_t find(struct stack_table *table, const struct unwound_stack *stack, size_t *slot)
{
    for (*slot = stack->hash >> (64 - STACK_BITS);; *slot = (*slot + 1) % STACK_SLOTS) {
        const struct recorded_stack *known =
            atomic_load_explicit(&table->slots[*slot], memory_order_acquire);

        if (!known || is_same(known, stack))
            return known ? known->id : 0;
    }
}

static struct recorded_stack *copy_locked(const struct unwound_stack *stack)
{
    const size_t addresses_size = stack->depth * sizeof *stack->addresses;
    const size_t modules_size = stack->depth * sizeof *stack->modules;
    struct recorded_stack *known =
        stacks_allocate_locked(sizeof *known + addresses_size + modules_size);

    if (known) {
        known->depth = stack->depth;
        known->extent = stack->extent;
        memcpy(known->addresses, stack->addresses, addresses_size);
        memcpy(known->addresses + stack->depth, stack->modules, modules_size);
    }
    return known;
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
    struct trace_stack event = {++table->count, stack->extent};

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

/* Returns the stack's id, recording it if there are fewer than `limit` and the lock and memory can
 * be had; else 0. */
static uint32_t intern(struct stack_table *table, struct recorder *recorder,
                       struct unwound_stack *stack, uint32_t limit)
{
    size_t slot;
    uint32_t id = find(table, stack, &slot);
    struct recorded_stack *known;

    if (id || table->count >= limit || !stacks_lock())
        return id;
    if (!(id = find(table, stack, &slot)) && table->count < limit && (known = copy_locked(stack))) {
        id = known->id = record_stack_locked(table, recorder, stack);
        /* Release: whoever gets the id queues its events after the stack's. */
        atomic_store_explicit(&table->slots[slot], known, memory_order_release);
        if (id == MAX_WHOLE_STACKS)
            log_message(LOG_LEVEL_WARNING,
                        "%d distinct stacks are recorded; new ones keep their innermost %d frames",
                        MAX_WHOLE_STACKS, SHORT_STACK_DEPTH);
        if (id == MAX_STACKS)
            log_message(LOG_LEVEL_WARNING, "%d distinct stacks are recorded; new ones are left out",
                        MAX_STACKS);
    }
    stacks_unlock();
    return id;
}

static void shorten(struct unwound_stack *stack)
{
    if (stack->depth > SHORT_STACK_DEPTH) {
        stack->depth = SHORT_STACK_DEPTH;
        stack->extent = TRACE_STACK_CUT;
    }
    stack->hash = 0;
    for (uint32_t i = 0; i < stack->depth; i++)
        stack->hash = hash_frame(stack->hash, stack->addresses[i]);
}

uint32_t stack_table_capture(struct stack_table *table, struct recorder *recorder)
{
    struct unwound_stack stack;

    unwind(&stack);
    if (stack.depth == 0)
        return 0;

    uint32_t id = intern(table, recorder, &stack, MAX_WHOLE_STACKS);
    if (id || table->count < MAX_WHOLE_STACKS)
        return id;
    shorten(&stack);
    return intern(table, recorder, &stack, MAX_STACKS);
}
