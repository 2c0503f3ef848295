#include "layer/stacks/unwind.h"

#include <errno.h>
#include <execinfo.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "layer/stacks/frame_rule.h"
#include "layer/stacks/lock.h"

#if defined(__x86_64__) && defined(__LP64__)
#define HAVE_RULES 1
#else
#define HAVE_RULES 0
#endif

#define RULE_BITS 16
#define RULE_SLOTS (1u << RULE_BITS)
#define MAX_RULES (RULE_SLOTS / 4 * 3) /* Further addresses are worked out each time. */
#define MAX_HIDDEN_FRAMES 32

/* Written under the lock and read without it. A slot keeps its address for good, and gets a new
 * rule when another module turns up there. */
static struct rule_slot {
    _Atomic uintptr_t address;
    _Alignas(8) _Atomic uint64_t rule;
} rules[RULE_SLOTS];
static unsigned rule_count;

union rule_word {
    struct frame_rule rule;
    uint64_t word;
};

/* The address's slot, or the empty one where it would go. */
static inline struct rule_slot *find_slot(uintptr_t address, bool *found)
{
    size_t index = address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - RULE_BITS);

    for (;; index = (index + 1) % RULE_SLOTS) {
        uintptr_t key = atomic_load_explicit(&rules[index].address, memory_order_acquire);

        if ((*found = key == address) || key == 0)
            return &rules[index];
    }
}

static __attribute__((noinline)) uint64_t learn_rule(uintptr_t address)
{
    union rule_word learnt = {{.kind = FRAME_UNKNOWN, .module = NO_MODULE}};
    uintptr_t call = address - 1; /* A call may be the last thing in its function or module. */
    bool found;

    if (!module_may_be_at(call))
        return learnt.word;

    struct guest guest = stacks_lock();
    uint16_t module = module_at_locked(call);
    struct rule_slot *slot = find_slot(address, &found);

    if (module != NO_MODULE && HAVE_RULES)
        learnt.rule = frame_rule_at(code_modules[module], call);
    learnt.rule.module = module;
    if (module != NO_MODULE && (found || rule_count < MAX_RULES)) {
        /* Release: whoever reads the rule also sees its module. */
        atomic_store_explicit(&slot->rule, learnt.word, memory_order_release);
        atomic_store_explicit(&slot->address, address, memory_order_release);
        rule_count += !found;
    }
    stacks_unlock(guest);
    return learnt.word;
}

/* A walk in progress. Kept apart from the result, so that it can live in registers. */
struct walk {
    uint64_t hash;
    uint32_t depth;
    uint16_t module; /* Of the last frame, and so known to be loaded. */
    bool hidden;
};

/* Adds the frame of a return address other than 0, and returns its rule. */
static inline __attribute__((always_inline)) struct frame_rule
visit(struct walk *walk, struct unwound_stack *stack, uintptr_t address)
{
    bool found;
    struct rule_slot *slot = find_slot(address, &found);
    union rule_word entry = {.word = atomic_load_explicit(&slot->rule, memory_order_acquire)};

    if (__builtin_expect(!found || entry.rule.module != walk->module, false)) {
        const struct code_module *module = found ? code_modules[entry.rule.module] : NULL;

        if (!module || !(module->permanent || module_is_loaded(module, address - 1))) {
            entry.word = learn_rule(address);
            module = code_modules[entry.rule.module];
        }
        walk->module = entry.rule.module;
        walk->hidden = module && module->hidden;
    }
    if (!walk->hidden) {
        walk->hash = hash_frame(walk->hash, address, walk->module);
        stack->addresses[walk->depth] = address;
        stack->modules[walk->depth++] = walk->module;
    }
    return entry.rule;
}

static __attribute__((noinline)) void unwind_with_glibc(struct unwound_stack *stack)
{
    void *addresses[MAX_STACK_DEPTH + MAX_HIDDEN_FRAMES];
    int count = stacks_backtrace(addresses, sizeof addresses / sizeof *addresses);
    struct walk walk = {0};

    for (int i = 0; i < count && addresses[i] && walk.depth < MAX_STACK_DEPTH; i++) {
        struct frame_rule rule = visit(&walk, stack, (uintptr_t)addresses[i]);

        stack->cut = rule.kind != FRAME_LAST;
        if (rule.module == NO_MODULE)
            break;
    }
    stack->depth = walk.depth;
    stack->hash = walk.hash;
}

void unwind_prepare(void)
{
    int saved_errno = errno;
    void *address;

    backtrace(&address, 1);
    errno = saved_errno;
}

#if HAVE_RULES

#define PAGE ((uintptr_t)4096)
#define MAX_FRAME_SIZE (16u << 20)
#define MAX_OWN_STACK (64u << 20) /* Without a limit, glibc reports all down to the heap. */

/* initial-exec: any other model may allocate, and abort if that fails, on a thread's first call. */
static _Thread_local struct memory_range own_stack __attribute__((tls_model("initial-exec")));

static __attribute__((noinline)) void find_own_stack(void)
{
    struct guest guest = guest_enter();
    pthread_attr_t attributes;
    void *start;
    size_t size;

    own_stack = (struct memory_range){1, 1};
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        if (pthread_attr_getstack(&attributes, &start, &size) == 0) {
            own_stack.end = (uintptr_t)start + size;
            own_stack.start = own_stack.end - (size < MAX_OWN_STACK ? size : MAX_OWN_STACK);
        }
        pthread_attr_destroy(&attributes);
    }
    guest_leave(guest);
}

static bool is_readable(uintptr_t page)
{
    /* The kernel reads the signal set before it rejects the operation, and changes nothing. */
    return syscall(SYS_rt_sigprocmask, -1, page, NULL, sizeof(uint64_t)) < 0 && errno == EINVAL;
}

/* Nothing tells where a fiber's stack ends, and code that switches to one seldom has true unwind
 * tables. So there, each page is probed. Returns how far towards `wanted` memory can be read. */
static __attribute__((noinline)) uintptr_t probe(uintptr_t end, uintptr_t wanted)
{
    int saved_errno = errno;

    while (end < wanted && wanted - end < MAX_FRAME_SIZE && is_readable(end))
        end += PAGE;
    errno = saved_errno;
    return end;
}

/* The word belongs to another frame and, under a wrong rule, perhaps to a redzone. */
static inline __attribute__((no_sanitize("address"))) uintptr_t word_below(uintptr_t cfa,
                                                                           size_t slot)
{
    return *((const uintptr_t *)cfa - slot);
}

__attribute__((noinline)) void unwind(struct unwound_stack *stack)
{
    /* Asking for the frame's address makes the compiler save rbp there. */
    const uintptr_t *frame = __builtin_frame_address(0);
    uintptr_t bp = frame[0], address = frame[1], sp = (uintptr_t)(frame + 2);
    struct walk walk = {0};

    stack->cut = true;
    if (!own_stack.end)
        find_own_stack();
    const bool on_fiber = sp < own_stack.start || sp >= own_stack.end;
    uintptr_t end = on_fiber ? (sp & -PAGE) + PAGE : own_stack.end;

    while (address && walk.depth < MAX_STACK_DEPTH) {
        struct frame_rule rule = visit(&walk, stack, address);
        uintptr_t cfa = sp + rule.offset;

        if (__builtin_expect(rule.kind != FRAME_FROM_SP, false)) {
            /* glibc checks no bounds, so on a fiber the stack ends here instead. */
            if (rule.kind == FRAME_COMPLEX && !on_fiber) {
                unwind_with_glibc(stack);
                return;
            }
            stack->cut = rule.kind != FRAME_LAST;
            cfa = bp + rule.offset;
            if (rule.kind != FRAME_FROM_BP)
                break;
        }
        if (cfa < sp + sizeof(uintptr_t) * (rule.bp_slot ? rule.bp_slot : 1) || cfa % 8)
            break;
        if (cfa > end && (!on_fiber || cfa > (end = probe(end, cfa))))
            break;
        if (rule.bp_slot)
            bp = word_below(cfa, rule.bp_slot);
        address = word_below(cfa, 1);
        sp = cfa;
    }
    stack->depth = walk.depth;
    stack->hash = walk.hash;
}

#else

void unwind(struct unwound_stack *stack)
{
    unwind_with_glibc(stack);
}

#endif
