#include "layer/stacks/unwind.h"

#include <sys/auxv.h>

#include "base/containers/arithmetic.h"
#include "layer/process/guest.h"
#include "layer/process/sandbox.h"
#include "layer/stacks/lock.h"
#include "layer/stacks/rule_cache.h"

#define MAX_FRAME_SIZE (16u << 20)
#define MAX_GUESSED_FRAME_SIZE (1u << 20)
#define MAX_CAREFUL_STEPS 256     /* Signal frames can form a circle. */
#define MAX_OWN_STACK (64u << 20) /* Without a limit, glibc reports all down to the heap. */
#define MAX_WINE_UNIX_STACK (1u << 20)
#define WINDOWS_START_SIZE 64 /* What lies above the outermost frame of a Windows stack. */

/* initial-exec: any other model may allocate, and abort if that fails, on a thread's first call. */
static _Thread_local struct memory_range own_stack __attribute__((tls_model("initial-exec")));

/* Calls malloc(), so it is not for signal handlers. On the first thread, glibc opens a file too. */
static __attribute__((noinline)) void find_own_stack(void)
{
    struct guest guest = guest_enter();
    pthread_attr_t attributes;
    void *start;
    size_t size;

    /* Empty until the last store, for a handler that interrupts this. */
    volatile struct memory_range *own = &own_stack;
    own->start = own->end = 1;
    if (sandbox_allows_open() && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        if (pthread_attr_getstack(&attributes, &start, &size) == 0) {
            own->start = (uintptr_t)start + excess_over(size, MAX_OWN_STACK);
            own->end = (uintptr_t)start + size;
        }
        pthread_attr_destroy(&attributes);
    }
    guest_leave(guest);
}

void unwind_prepare(void)
{
    if (!own_stack.end)
        find_own_stack();
    if (stacks_lock()) {
        module_at_locked(getauxval(AT_ENTRY));
        stacks_unlock();
    }
}

/* ---- Careful steps: any rule or none, on any stack, with every read checked ------------------ */

struct walk {
    struct registers at;
    struct memory_range trusted, readable; /* From the start, and lately. */
    unsigned steps;
    bool interrupted; /* This frame, by a signal. */
    bool passed_signal;
    bool guessed; /* A frame pointer has been followed, which may pass over frames. */
    bool in_windows;
    enum trace_stack_extent extent;
};

static bool evaluate(struct walk *walk, struct value_rule rule, uintptr_t cfa, uintptr_t *value)
{
    const uintptr_t bases[BASE_COUNT] = {[BASE_SP] = walk->at.sp,
                                         [BASE_FP] = walk->at.fp,
                                         [BASE_LINK] = walk->at.link,
                                         [BASE_CFA] = cfa};
    uintptr_t sum = bases[rule.base] + rule.offset;

    if (!bases[rule.base])
        return false;
    if (rule.indirect)
        return sum % WORD == 0 && memory_read(&walk->readable, sum, value, WORD);
    *value = sum;
    return true;
}

static bool follow_rule(struct walk *walk, const struct frame_rule *rule, struct registers *caller)
{
    uintptr_t cfa;

    if (!evaluate(walk, rule->cfa, 0, &cfa) || !evaluate(walk, rule->sp, cfa, &caller->sp) ||
        caller->sp % WORD || !evaluate(walk, rule->pc, cfa, &caller->pc))
        return false;
    evaluate(walk, rule->fp, cfa, &caller->fp);
    evaluate(walk, rule->link, cfa, &caller->link);
    caller->pc = plain_address(caller->pc);
    if (rule->kind == FRAME_SIGNAL) {
        caller->pc++; /* Like a return address, it then lies after the instruction that is meant. */
        return true;
    }
    /* Only a function that has called nothing can do without a frame. */
    return caller->sp - walk->at.sp < MAX_FRAME_SIZE &&
           (caller->sp != walk->at.sp || walk->interrupted);
}

static bool may_be_record(uintptr_t fp, uintptr_t sp)
{
    return fp - sp < MAX_GUESSED_FRAME_SIZE && fp % RECORD_ALIGNMENT == 0;
}

static bool follow_frame_pointer(struct walk *walk, struct registers *caller)
{
    uintptr_t record[2];

    if (!may_be_record(walk->at.fp, walk->at.sp) ||
        !memory_read(&walk->readable, walk->at.fp, record, sizeof record))
        return false;
    *caller = (struct registers){plain_address(record[1]), walk->at.fp + sizeof record, record[0]};
    return true;
}

/* Whether a frame that rests on a guess looks real: it returns to just after a call in a loaded
 * file, or to a signal's return, and something leads on from there. */
static bool is_plausible(const struct registers *frame, uint16_t loaded)
{
    if (!frame->pc)
        return false;

    struct cached_rule rule = rule_cache_get(frame->pc, loaded);
    if (!rule.follows_call)
        return rule_cache_expand(rule, frame->pc).kind == FRAME_SIGNAL;
    return rule.kind != CACHED_UNKNOWN || !frame->fp || may_be_record(frame->fp, frame->sp);
}

/* Leaves the caller in walk->at. The registers come singly, or GCC keeps them in a vector. */
static __attribute__((noinline, cold)) bool step_carefully(struct walk *walk,
                                                           struct cached_rule cached, uintptr_t pc,
                                                           uintptr_t sp, uintptr_t fp)
{
    struct frame_rule rule = rule_cache_expand(cached, pc);
    struct registers caller = {0};
    const struct frame_rule *special;

    walk->at = (struct registers){pc, sp, memory_as_defined(fp), walk->at.link};
    if (++walk->steps > MAX_CAREFUL_STEPS)
        return false;
    if (!cached.follows_call && (special = signal_return_rule(walk->at.pc)))
        rule = *special;
    /* Where a frame record may lie anywhere in its frame, a guess loses the stack pointer. */
    if (walk->guessed && !CALLS_PUSH)
        rule.kind = FRAME_UNKNOWN;

    if (rule.kind == FRAME_UNKNOWN) {
        /* A file's code that was neither calling nor interrupted is the start of a fiber. */
        if ((cached.module != NO_MODULE && !cached.follows_call && !walk->interrupted) ||
            !follow_frame_pointer(walk, &caller))
            return false;
        walk->guessed = true;
    } else if (!follow_rule(walk, &rule, &caller)) {
        return false;
    }
    walk->interrupted = rule.kind == FRAME_SIGNAL;
    walk->passed_signal |= walk->interrupted;
    walk->at = caller;
    return !walk->guessed || walk->interrupted || is_plausible(&caller, cached.module);
}

/* Wine moves its first thread to a stack that glibc does not know, and leaves it there. */
static __attribute__((noinline, cold)) void adopt_stack(uintptr_t start, uintptr_t end)
{
    volatile struct memory_range *own = &own_stack;
    struct memory_range found = {0};

    if (end - start > MAX_WINE_UNIX_STACK || !memory_is_readable(&found, start, end - start))
        return;
    own->start = UINTPTR_MAX; /* Empty until the last store, as above. */
    own->end = found.end;
    own->start = found.start;
}

/* Steps from Wine's Unix code to the Windows code that called it, and leaves that in walk->at.
 * Returns its module, or NO_MODULE if the stack ends here. */
static __attribute__((noinline)) uint16_t enter_windows(struct walk *walk, uintptr_t sp)
{
    struct memory_range known = walk->trusted;
    struct wine_caller caller;

    if (walk->in_windows)
        return NO_MODULE;
    if (!range_contains(known, sp) || known.end % SMALLEST_PAGE)
        known = (struct memory_range){0};

    const enum trace_stack_extent extent = wine_find_caller(sp, &known, &caller);
    if (extent != TRACE_STACK_WHOLE) {
        walk->extent = extent;
        return NO_MODULE;
    }
    const struct cached_rule rule = rule_cache_get(caller.pc, NO_MODULE);
    if (!rule.follows_call) {
        if (rule.kind != CACHED_UNAVAILABLE)
            walk->extent = TRACE_STACK_WINE_UNKNOWN;
        return NO_MODULE;
    }
    if (!range_contains(own_stack, walk->trusted.start) && !walk->passed_signal)
        adopt_stack(walk->trusted.start, known.end);
    walk->at = (struct registers){caller.pc, caller.sp, caller.fp};
    walk->trusted = walk->readable = caller.stack;
    walk->interrupted = false;
    walk->in_windows = true;
    return rule.module;
}

/* Up to where the stack can be read without checks; 0 if each step must be careful. */
static uintptr_t unchecked_end(const struct walk *walk)
{
    if (walk->guessed || walk->interrupted)
        return 0;
    if (range_contains(walk->trusted, walk->at.sp))
        return walk->trusted.end;
    return range_contains(walk->readable, walk->at.sp) ? walk->readable.end : 0;
}

/* ---- The walk -------------------------------------------------------------------------------- */

/* The word belongs to another frame and, under a wrong rule, perhaps to a redzone. */
static inline __attribute__((no_sanitize("address", "thread"))) uintptr_t word_below(uintptr_t cfa,
                                                                                     size_t slot)
{
    return *((const uintptr_t *)cfa - slot);
}

bool unwind_from(struct unwound_stack *stack, const struct registers *start, uintptr_t end)
{
    /* The usual step uses only these, so that they can live in registers. */
    uintptr_t pc = start->pc, sp = start->sp, fp = start->fp;
    uint64_t hash = 0;
    uint32_t depth = 0;
    uint16_t module = NO_MODULE;
    bool hidden = false;
    struct walk walk = {.trusted = {sp, end}, .extent = TRACE_STACK_CUT};

    while (pc && depth < MAX_STACK_DEPTH) {
        struct cached_rule rule = rule_cache_get(pc, module);
        uintptr_t cfa = sp + rule.offset;

        if (__builtin_expect(rule.module != module, false)) {
            module = rule.module;
            hidden = module != NO_MODULE && code_modules[module]->hidden;
        }
        if (__builtin_expect(rule.kind != CACHED_FROM_SP, false)) {
            if (rule.kind == CACHED_UNAVAILABLE)
                break;
            cfa = rule.kind == CACHED_FROM_FP ? fp + rule.offset : 0;
        }
        if (__builtin_expect(!hidden, true)) {
            hash = hash_frame(hash, pc);
            stack->addresses[depth] = pc;
            stack->modules[depth++] = module;
        }
        /* A CFA of 0 wraps round, and so lies beyond any end. */
        if (__builtin_expect(cfa - 1 >= end ||
                                 cfa < sp + WORD * (rule.fp_slot ? rule.fp_slot : 1) || cfa % WORD,
                             false)) {
            if (rule.kind == CACHED_LAST) {
                if (!walk.guessed && !walk.in_windows)
                    walk.extent = TRACE_STACK_WHOLE;
                break;
            }
            if (rule.kind == CACHED_WINE) {
                const uint16_t caller = enter_windows(&walk, sp);

                if (caller == NO_MODULE)
                    break;
                module = caller;
                hidden = code_modules[module]->hidden;
            } else if (!step_carefully(&walk, rule, pc, sp, fp)) {
                break;
            }
            pc = walk.at.pc;
            sp = walk.at.sp;
            fp = walk.at.fp;
            end = unchecked_end(&walk);
            continue;
        }
        if (rule.fp_slot)
            fp = word_below(cfa, rule.fp_slot);
        pc = plain_address(word_below(cfa, return_slot(rule)));
        sp = cfa;
    }
    /* Hidden frames may be all there is, and an empty stack could not say why it ends. */
    if (walk.extent >= TRACE_STACK_WINE_UNKNOWN && depth < MAX_STACK_DEPTH) {
        hash = hash_frame(hash, pc);
        stack->addresses[depth] = pc;
        stack->modules[depth++] = module;
    }
    /* The outermost Windows frame returns to 0. */
    if (walk.in_windows && !pc && !walk.guessed && walk.trusted.end - sp <= WINDOWS_START_SIZE)
        walk.extent = TRACE_STACK_WHOLE;
    stack->extent = walk.extent;
    stack->depth = depth;
    stack->hash = hash;
    return walk.passed_signal;
}

__attribute__((noinline)) void unwind(struct unwound_stack *stack)
{
    const struct registers here = current_registers();
    /* Nothing tells where a fiber's stack ends, and code that switches to one seldom has true
     * unwind tables. So only the page in use is taken on trust there. */
    uintptr_t end = range_contains(own_stack, here.sp) ? own_stack.end
                                                       : ((here.sp - 1) | (SMALLEST_PAGE - 1)) + 1;

    if (!unwind_from(stack, &here, end) && !own_stack.end)
        find_own_stack();
}
