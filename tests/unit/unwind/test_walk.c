/* The unwinder against glibc's, on stacks of every shape; and where glibc's would crash. */
#include <alloca.h>
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/containers/hash.h"
#include "layer/stacks/lock.h"
#include "layer/stacks/stacks.h"
#include "layer/stacks/unwind.h"

#define NOINLINE __attribute__((noinline))
#define PAGE 4096

/* Keeps a call from becoming a jump. */
#define AFTER(call) ((call) + zero)
static volatile long zero;

static _Thread_local struct unwound_stack last;
static _Thread_local int signal_frames;

static bool is_cut(const struct unwound_stack *stack)
{
    return stack->extent != TRACE_STACK_WHOLE;
}

/* The part of `last` from the given return address outwards. */
static uint32_t depth_of(const void *return_address)
{
    uint32_t depth = 0;

    while (depth < last.depth && last.addresses[depth] != (uintptr_t)return_address)
        depth++;
    return depth;
}

/* Returns the number of differences from glibc, with cold and then warm caches. */
static NOINLINE long compare(void)
{
    void *expected[2 * MAX_STACK_DEPTH];
    int count = backtrace(expected, 2 * MAX_STACK_DEPTH), first = 0;
    long differences = 0;

    while (first < count && expected[first] != __builtin_return_address(0))
        first++;
    for (int round = 0; round < 2; round++) {
        errno = EDOM;
        unwind(&last);
        differences += errno != EDOM;

        uint32_t at = depth_of(__builtin_return_address(0));
        int i = first;
        differences += at == last.depth;
        int interrupted = 0;
        for (; at < last.depth && i < count; at++, i++) {
            interrupted += last.addresses[at] == (uintptr_t)expected[i] + 1;
            differences += last.addresses[at] - (uintptr_t)expected[i] > 1;
        }
        differences += interrupted != signal_frames || is_cut(&last) != (i < count);
        differences += at < last.depth || (i < count && last.depth < MAX_STACK_DEPTH);
    }
    return differences;
}

static long descend(uint64_t path);

static NOINLINE long plain(uint64_t path)
{
    return AFTER(descend(path));
}

static NOINLINE long large(uint64_t path)
{
    volatile char block[3 * PAGE];

    block[zero] = 0;
    return descend(path) + block[zero];
}

static NOINLINE long variable(uint64_t path)
{
    volatile char *block = alloca(1 + path % 5000);

    block[0] = 0;
    return descend(path) + block[0];
}

static NOINLINE long aligned(uint64_t path)
{
    _Alignas(256) volatile char block[256];

    block[zero] = 0;
    return descend(path) + block[zero];
}

/* GCC describes this frame with an expression. */
static NOINLINE long aligned_and_variable(uint64_t path)
{
    _Alignas(64) volatile char block[64];
    volatile char *more = alloca(1 + path % 100);

    block[zero] = more[0] = 0;
    return descend(path) + block[zero] + more[0];
}

/* Uses rbp for something else, if it may. */
static NOINLINE long crowded(uint64_t path)
{
    long a = zero, b = zero, c = zero, d = zero, e = zero, f = zero, g = zero;

    return descend(path) + a * zero + b * zero + c * zero + d * zero + e * zero + f * zero +
           g * zero;
}

static int compare_in_libc(const void *left, const void *right, void *path)
{
    *(uint64_t *)path = descend(*(uint64_t *)path);
    return 0;
}

static NOINLINE long through_libc(uint64_t path)
{
    int two[2] = {0};

    qsort_r(two, 2, sizeof *two, compare_in_libc, &path);
    return (long)path;
}

/* Each digit of the path picks a frame. */
static NOINLINE long descend(uint64_t path)
{
    static long (*const shapes[])(uint64_t) = {
        plain, large, variable, aligned, crowded, through_libc, plain, plain, aligned_and_variable};
    const size_t count = sizeof shapes / sizeof *shapes;

    return AFTER(path ? shapes[path % count](path / count) : compare());
}

static long random_stacks(uint64_t seed, int count)
{
    long differences = 0;

    for (int i = 0; i < count; i++)
        differences += descend(hash_word(seed + i) >> i % 64);
    return differences;
}

static void agrees_with_glibc_on_random_stacks(void **state)
{
    assert_int_equal(random_stacks(1, 2000), 0);
}

static void tells_stacks_apart_by_hash(void **state)
{
    static const uint64_t paths[] = {1, 2, 1};
    uint64_t hashes[3];

    for (volatile int i = 0; i < 3; i++) {
        descend(paths[i]);
        hashes[i] = last.hash;
    }
    assert_int_equal(hashes[0], hashes[2]);
    assert_int_not_equal(hashes[0], hashes[1]);
}

static volatile long handler_differences = -1;

static void handle(int number)
{
    signal_frames++;
    handler_differences = compare();
    signal_frames--;
}

static void passes_through_a_signal_frame(void **state)
{
    static char other_stack[64 * PAGE];
    static const int flags[] = {0, SA_SIGINFO, SA_ONSTACK};

    assert_int_equal(
        sigaltstack(&(stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack}, NULL), 0);
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++) {
        handler_differences = -1;
        sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handle, .sa_flags = flags[i]}, NULL);
        raise(SIGUSR1);
        assert_int_equal(handler_differences, 0);
    }
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
}

static long relay_through(const char *library, void **entry)
{
    void *handle = dlopen(library, RTLD_NOW);

    assert_non_null(handle);
    *entry = dlsym(handle, "relay");
    long result = ((long (*)(long (*)(void))) * entry)(compare);
    assert_int_equal(dlclose(handle), 0);
    return result;
}

static uint16_t module_near(const void *entry)
{
    for (uint32_t i = 0; i < last.depth; i++) {
        if (last.addresses[i] - (uintptr_t)entry + PAGE < 2 * PAGE)
            return last.modules[i];
    }
    return NO_MODULE;
}

static void replace_library(const char *first, const char *second)
{
    const char *const libraries[] = {first, second, first};
    uint16_t modules[3];
    void *entries[3];

    for (int i = 0; i < 3; i++) {
        assert_int_equal(relay_through(libraries[i], &entries[i]), 0);
        modules[i] = module_near(entries[i]);
        assert_int_not_equal(modules[i], NO_MODULE);
    }
    if (entries[0] != entries[1] || entries[0] != entries[2]) {
        print_message("the libraries were not loaded at the same address\n");
        skip();
    }
    assert_int_not_equal(modules[0], modules[1]);
    assert_int_equal(modules[0], modules[2]);
}

static void notices_another_library_at_the_same_address(void **state)
{
    replace_library(RELAYS "/librelay_sha1_40.so", RELAYS "/librelay_sha1_80.so");
}

static void notices_it_without_build_ids(void **state)
{
    replace_library(RELAYS "/librelay_none_40.so", RELAYS "/librelay_none_80.so");
}

static atomic_bool stopping;

static void *unwind_until_stopped(void *differences)
{
    for (uint64_t seed = (uintptr_t)differences; !stopping; seed += 64)
        *(long *)differences += random_stacks(seed, 64);
    return NULL;
}

static void is_right_on_many_threads(void **state)
{
    pthread_t threads[3];
    long differences[3] = {0};
    void *entry;

    stopping = false;
    for (int i = 0; i < 3; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, unwind_until_stopped, &differences[i]),
                         0);
    for (int i = 0; i < 100; i++)
        assert_int_equal(
            relay_through(i % 2 ? RELAYS "/librelay_sha1_40.so" : RELAYS "/librelay_none_80.so",
                          &entry),
            0);
    stopping = true;
    for (int i = 0; i < 3; i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(differences[i], 0);
    }
}

static NOINLINE long only_unwind(void)
{
    unwind(&last);
    return zero;
}

/* A library without a build-id is checked under the dynamic linker's lock each time. */
static void *relay_until_stopped(void *relay)
{
    while (!stopping)
        ((long (*)(long (*)(void)))relay)(only_unwind);
    return NULL;
}

/* A child that inherited a held lock would hang in dlopen() or in the unwinder. */
static void survives_forks(void **state)
{
    pthread_t thread;
    void *library = dlopen(RELAYS "/librelay_none_40.so", RTLD_NOW), *entry;

    stopping = false;
    pthread_atfork(stacks_before_fork, stacks_after_fork, stacks_after_fork);
    assert_int_equal(pthread_create(&thread, NULL, relay_until_stopped, dlsym(library, "relay")),
                     0);
    for (int i = 0; i < 30; i++) {
        int status;
        pid_t child = fork();

        if (child == 0) {
            alarm(60);
            _exit(relay_through(RELAYS "/librelay_sha1_80.so", &entry) != 0);
        }
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_int_equal(status, 0);
    }
    stopping = true;
    pthread_join(thread, NULL);
    dlclose(library);
}

static NOINLINE void follows_frame_pointers_where_there_are_no_tables(void **state)
{
    void *library = dlopen(RELAYS "/libbare.so", RTLD_NOW);

    assert_non_null(library);
    ((long (*)(long (*)(void), int))dlsym(library, "bare"))(only_unwind, 5);

    uint32_t first = 0, count = 0;
    for (uint32_t i = 0; i < last.depth; i++) {
        Dl_info info;

        if (dladdr((void *)(uintptr_t)last.addresses[i], &info) &&
            strstr(info.dli_fname, "libbare"))
            first = count++ ? first : i;
    }
    assert_int_equal(count, 5);
    assert_true(is_cut(&last) && last.depth > first + 5);
    /* Tables take over again, where a frame record tells the stack pointer. */
    if (CALLS_PUSH)
        assert_int_equal(depth_of(__builtin_return_address(0)), first + 6);
    dlclose(library);
}

static void *hold_the_lock(void *semaphores)
{
    bool locked = stacks_lock();

    sem_post((sem_t *)semaphores);
    sem_wait((sem_t *)semaphores + 1);
    if (locked)
        stacks_unlock();
    return NULL;
}

/* Each use is a new return address, which takes the lock. */
#define WALK_IS_CUT() (only_unwind(), is_cut(&last))

static void does_without_a_lock_that_it_cannot_get(void **state)
{
    sem_t semaphores[2];
    pthread_t thread;

    assert_true(stacks_lock()); /* As under a signal handler. */
    assert_true(WALK_IS_CUT());
    stacks_unlock();
    assert_false(WALK_IS_CUT());

    sem_init(&semaphores[0], 0, 0);
    sem_init(&semaphores[1], 0, 0);
    assert_int_equal(pthread_create(&thread, NULL, hold_the_lock, semaphores), 0);
    sem_wait(&semaphores[0]);
    for (int i = 0; i < 1000; i++) /* Only the first waits. */
        assert_true(WALK_IS_CUT());
    stacks_before_fork();
    stacks_after_fork();
    sem_post(&semaphores[1]);
    pthread_join(thread, NULL);
    assert_false(WALK_IS_CUT());
}

#if defined(__x86_64__) && defined(__LP64__)

static void ends_at_generated_code(void **state)
{
    /* push rbp; xor ebp, ebp; call rdi; pop rbp; ret. At the very end of what is mapped. */
    static const unsigned char code[] = {0x55, 0x31, 0xed, 0xff, 0xd7, 0x5d, 0xc3};
    char *pages = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *entry = memcpy(pages + PAGE - sizeof code, code, sizeof code);

    assert_int_equal(mprotect(pages, PAGE, PROT_READ | PROT_EXEC), 0);
    assert_int_equal(mprotect(pages + PAGE, PAGE, PROT_NONE), 0);
    ((long (*)(long (*)(void)))entry)(only_unwind);
    assert_int_equal(last.depth, 2);
    assert_int_equal(last.addresses[1], (uintptr_t)entry + 5);
    assert_int_equal(last.modules[1], NO_MODULE);
    munmap(pages, 2 * PAGE);
}

/* Calls a function on another stack. Its tables still describe the first, by rsp or by rbp. */
long switch_by_sp(long (*function)(void), void *top);
long switch_by_bp(long (*function)(void), void *top, uintptr_t bp);
__asm__(".pushsection .text\n"
        "switch_by_sp: .cfi_startproc\n"
        "    push %rbx; .cfi_def_cfa_offset 16\n"
        "    mov %rsp, %rbx; mov %rsi, %rsp; call *%rdi; mov %rbx, %rsp\n"
        "    pop %rbx; ret; .cfi_endproc\n"
        "switch_by_bp: .cfi_startproc\n"
        "    push %rbp; push %rbx; .cfi_def_cfa %rbp, 16\n"
        "    mov %rsp, %rbx; mov %rsi, %rsp; mov %rdx, %rbp; call *%rdi; mov %rbx, %rsp\n"
        "    pop %rbx; pop %rbp; ret; .cfi_endproc\n"
        ".popsection");

/* Its frame is given by an expression, which means rsp + 16. */
long complex_frame(void);
__attribute__((used)) static long (*const complex_callee)(void) = only_unwind;
__asm__(".pushsection .text\n"
        "complex_frame: .cfi_startproc\n"
        "    push %rbx; .cfi_escape 0x0f, 2, 0x77, 16\n"
        "    call *complex_callee(%rip); pop %rbx; ret; .cfi_endproc\n"
        ".popsection");

/* Its frame is described by rcx, which no callee keeps. It calls with the given rbp. */
long lost_frame(long (*function)(void), const void *bp);
extern const char after_lost_call[];
__asm__(".pushsection .text\n"
        "lost_frame: .cfi_startproc\n"
        "    push %rbp; .cfi_escape 0x0f, 3, 0x72, 8, 0x06\n"
        "    mov %rsi, %rbp; call *%rdi\n"
        "after_lost_call: .fill 8, 1, 0x90; pop %rbp; ret; .cfi_endproc\n"
        ".popsection");

static void invents_no_frame_past_a_rule_that_cannot_be_followed(void **state)
{
    const uintptr_t real = (uintptr_t)after_lost_call;
    /* Each is what rbp points at: a saved rbp and a return address. */
    _Alignas(16) const uintptr_t records[][2] = {
        {0, 0}, {0, 0x1234}, {0, (uintptr_t)&zero}, {0, real + 8}, {0x1234, real}};

    for (size_t i = 0; i < sizeof records / sizeof *records; i++) {
        lost_frame(only_unwind, records[i]);
        assert_true(last.depth == 2 && is_cut(&last));
    }
    _Alignas(16) const uintptr_t plausible[] = {0, real};
    lost_frame(only_unwind, plausible);
    assert_true(last.depth == 3 && is_cut(&last));
    lost_frame(only_unwind, (void *)-16);
    assert_int_equal(last.depth, 2);
}

static void stays_inside_a_fiber(void **state)
{
    const size_t size = 16 * PAGE, guard = 2 << 20;
    char *stack =
        mmap(NULL, size + guard, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const uintptr_t top = (uintptr_t)stack + size;
    const uintptr_t wild[] = {
        0, 8, top, top - 3, top + (1 << 20), UINTPTR_MAX - 7, UINTPTR_MAX - 23};

    assert_int_equal(mprotect(stack + size, guard, PROT_NONE), 0);
    switch_by_sp(only_unwind, stack + size);
    assert_int_equal(last.depth, 2);
    for (size_t i = 0; i < sizeof wild / sizeof *wild; i++) {
        switch_by_bp(only_unwind, stack + size, wild[i]);
        assert_int_equal(last.depth, 2);
    }
    switch_by_sp(complex_frame, stack + size);
    assert_int_equal(last.depth, 3);
    complex_frame();
    assert_true(last.depth > 4);
    munmap(stack, size + guard);
}

#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_glibc_on_random_stacks),
        cmocka_unit_test(tells_stacks_apart_by_hash),
        cmocka_unit_test(passes_through_a_signal_frame),
        cmocka_unit_test(notices_another_library_at_the_same_address),
        cmocka_unit_test(notices_it_without_build_ids),
        cmocka_unit_test(is_right_on_many_threads),
        cmocka_unit_test(survives_forks),
        cmocka_unit_test(follows_frame_pointers_where_there_are_no_tables),
        cmocka_unit_test(does_without_a_lock_that_it_cannot_get),
#if defined(__x86_64__) && defined(__LP64__)
        cmocka_unit_test(ends_at_generated_code),
        cmocka_unit_test(invents_no_frame_past_a_rule_that_cannot_be_followed),
        cmocka_unit_test(stays_inside_a_fiber),
#endif
    };

    unwind_prepare();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
