#include "layer/stacks/rule_cache.h"

#include <string.h>

#include "layer/stacks/lock.h"
#include "layer/stacks/pe_rule.h"

/* Beyond these, rules are worked out each time. */
#define MAX_RULES (RULE_SLOTS / 4 * 3)
#define MAX_UNUSUAL_RULES 1024

struct rule_slot rule_slots[RULE_SLOTS];
static struct frame_rule unusual_rules[MAX_UNUSUAL_RULES]; /* All distinct. */
static unsigned rule_count, unusual_count;

static struct value_rule below_cfa(int words)
{
    return (struct value_rule){-words * (int)WORD, BASE_CFA, true};
}

/* Windows has no signal frames, so there an address that follows no call is no frame's. */
static struct frame_rule rule_before(const struct code_module *module, uintptr_t address)
{
    if (!module->segment.windows)
        return frame_rule_at(module, address - 1);
    return follows_call(address) ? pe_rule_at(module, address - 1)
                                 : (struct frame_rule){FRAME_UNKNOWN};
}

struct frame_rule rule_cache_expand(struct cached_rule rule, uintptr_t address)
{
    switch (rule.kind) {
    case CACHED_FROM_SP:
    case CACHED_FROM_FP:
        return (struct frame_rule){
            FRAME_CALLED,
            .cfa = {(int32_t)rule.offset, rule.kind == CACHED_FROM_SP ? BASE_SP : BASE_FP},
            .sp = {.base = BASE_CFA},
            .fp = rule.fp_slot ? below_cfa(rule.fp_slot) : (struct value_rule){.base = BASE_FP},
            .pc = below_cfa(return_slot(rule))};
    case CACHED_UNUSUAL:
        return rule.offset < MAX_UNUSUAL_RULES ? unusual_rules[rule.offset]
                                               : rule_before(code_modules[rule.module], address);
    default:
        return (struct frame_rule){rule.kind == CACHED_LAST ? FRAME_LAST : FRAME_UNKNOWN};
    }
}

static struct cached_rule abridge_locked(const struct frame_rule *whole)
{
    if (whole->kind == FRAME_UNKNOWN || whole->kind == FRAME_LAST)
        return (struct cached_rule){.kind =
                                        whole->kind == FRAME_LAST ? CACHED_LAST : CACHED_UNKNOWN};

    struct cached_rule rule = {.kind = whole->cfa.base == BASE_SP ? CACHED_FROM_SP : CACHED_FROM_FP,
                               .offset = whole->cfa.offset,
                               .fp_slot = -(whole->fp.offset / (int)WORD)};
    struct frame_rule expanded = rule_cache_expand(rule, 0);
    if (whole->cfa.offset >= 0 && return_slot(rule) > 0 &&
        memcmp(&expanded, whole, sizeof *whole) == 0)
        return rule;

    unsigned index = 0;
    while (index < unusual_count && memcmp(&unusual_rules[index], whole, sizeof *whole) != 0)
        index++;
    if (index == unusual_count && index < MAX_UNUSUAL_RULES)
        unusual_rules[unusual_count++] = *whole;
    return (struct cached_rule){.kind = CACHED_UNUSUAL, .offset = index};
}

union rule_word rule_cache_learn(uintptr_t address)
{
    union rule_word learnt = {{.kind = CACHED_UNKNOWN, .module = NO_MODULE}};
    uintptr_t call = address - 1; /* A call may be the last thing in its function or module. */

    if (!module_may_be_at(call))
        return learnt;
    if (!stacks_lock())
        return (union rule_word){{.kind = CACHED_UNAVAILABLE, .module = NO_MODULE}};

    uint16_t module = module_at_locked(call);
    if (module != NO_MODULE) {
        struct frame_rule whole = rule_before(code_modules[module], address);
        bool found;
        struct rule_slot *slot = rule_cache_slot(address, &found);

        learnt.rule = abridge_locked(&whole);
        if (code_modules[module]->enters_unix)
            learnt.rule.kind = CACHED_WINE;
        learnt.rule.module = module;
        learnt.rule.follows_call = follows_call(address);
        if (found || rule_count < MAX_RULES) {
            /* Release: whoever reads the rule also sees its module and its whole form. */
            atomic_store_explicit(&slot->rule, learnt.word, memory_order_release);
            atomic_store_explicit(&slot->address, address, memory_order_release);
            rule_count += !found;
        }
    }
    stacks_unlock();
    return learnt;
}
