/* The rule of each return address that a walk has met, in one word that is read without a lock. */
#pragma once

#include "layer/stacks/processor.h"

#define RULE_BITS 16
#define RULE_SLOTS (1u << RULE_BITS)

enum cached_kind {
    CACHED_FROM_SP, /* CFA = stack pointer + offset */
    CACHED_FROM_FP, /* CFA = frame pointer + offset */
    CACHED_LAST,
    CACHED_UNKNOWN,
    CACHED_UNUSUAL,     /* Too much for a word; `offset` says where the whole rule is kept. */
    CACHED_WINE,        /* Its caller is Windows code, on another stack. */
    CACHED_UNAVAILABLE, /* The lock could not be had, so not even the module is known. */
};

struct cached_rule {
    uint32_t offset;
    uint16_t module;
    uint8_t fp_slot; /* How many words below the CFA the caller's frame pointer is; 0: unchanged. */
    uint8_t kind : 7;
    uint8_t follows_call : 1;
};

union rule_word {
    struct cached_rule rule;
    uint64_t word;
};

/* Written under the lock. A slot keeps its address for good, and gets a new rule when another
 * module turns up there. */
extern struct rule_slot {
    _Atomic uintptr_t address;
    _Alignas(8) _Atomic uint64_t rule;
} rule_slots[RULE_SLOTS] __attribute__((visibility("hidden")));

/* The slot of an address other than 0, or the empty one where it would go. */
static inline struct rule_slot *rule_cache_slot(uintptr_t address, bool *found)
{
    size_t index = address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - RULE_BITS);

    for (;; index = (index + 1) % RULE_SLOTS) {
        uintptr_t key = atomic_load_explicit(&rule_slots[index].address, memory_order_acquire);

        if ((*found = key == address) || key == 0)
            return &rule_slots[index];
    }
}

/* Works out the rule for a return address, and caches it if there is a module and room. */
union rule_word rule_cache_learn(uintptr_t address) __attribute__((cold));

/* The rule for a return address other than 0. `loaded` is a module that is known to be loaded. */
static inline __attribute__((always_inline)) struct cached_rule rule_cache_get(uintptr_t address,
                                                                               uint16_t loaded)
{
    bool found;
    struct rule_slot *slot = rule_cache_slot(address, &found);
    union rule_word entry = {.word = atomic_load_explicit(&slot->rule, memory_order_acquire)};

    if (__builtin_expect(!found || entry.rule.module != loaded, false)) {
        const struct code_module *module = found ? code_modules[entry.rule.module] : NULL;

        if (!module || !(module->permanent || module_is_loaded(module, address - 1)))
            entry = rule_cache_learn(address);
    }
    return entry.rule;
}

/* How many words below the CFA the return address is, under the first two kinds. */
static inline int return_slot(struct cached_rule rule)
{
    return CALLS_PUSH ? 1 : rule.fp_slot - 1;
}

/* The whole rule that rule_cache_get() abridged for this address. */
struct frame_rule rule_cache_expand(struct cached_rule rule, uintptr_t address);
