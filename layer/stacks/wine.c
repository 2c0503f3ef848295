#include "layer/stacks/wine.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/containers/array.h"

#if defined(__x86_64__) && defined(__LP64__)
#include <asm/prctl.h>
#endif

/* Offsets that Windows has fixed: in the thread's block (TEB), in the process's (PEB), and in the
 * loader's data and its entries. Each entry starts with the address of the next. */
enum {
    TEB_STACK_BASE = 0x08,
    TEB_STACK_LIMIT = 0x10,
    TEB_SELF = 0x30,
    TEB_PEB = 0x60,
    TEB_WOW64_OFFSET = 0x180c, /* Not 0 if a 32-bit program runs in this 64-bit process. */
    TEB_SIZE = 0x1810,
    PEB_LOADER = 0x18,
    LOADER_LIST = 0x10,
    ENTRY_BASE = 0x30,
    ENTRY_ENTRY_POINT = 0x38,
    ENTRY_IMAGE_SIZE = 0x40,
    ENTRY_NAME_SIZE = 0x58,
    ENTRY_NAME = 0x60,
    ENTRY_TIME_STAMP = 0x80,
    ENTRY_SIZE = 0x88,
};

/* Offsets that are Wine's own: in its `struct syscall_frame`, and of the TEB's pointer to that,
 * which moved after Wine 10.0. */
enum {
    SAVED_PC = 0x70,
    SAVED_SP = 0x88,
    SAVED_FP = 0x98,
    SAVED_SIZE = 0xa0,
};
static const uintptr_t teb_saved_registers[] = {0x328, 0x378};

#define MAX_ARGUMENTS_SIZE 512 /* Between the saved registers and the call that Wine makes. */
#define MAX_WINDOWS_STACK (64u << 20)
#define MAX_IMAGES 1024

/* Only for memory that has been checked. Other threads may be changing it. */
#define FIELD(type, address) (*(const volatile type *)(address))
#define UNSANITIZED __attribute__((no_sanitize("address", "thread")))

/* A TEB lasts as long as its thread, and the head of the list as long as the process. */
static _Thread_local struct {
    uintptr_t teb;
    struct memory_range stack; /* What has been found readable of the Windows stack in use. */
} thread __attribute__((tls_model("initial-exec")));
static _Atomic uintptr_t list_head;

/* By place in the list, the entry that was last found readable. It stays so while it is listed. */
static _Atomic uintptr_t checked_entries[MAX_IMAGES];

static bool can_read(uintptr_t address, size_t size)
{
    return address && address % sizeof(uintptr_t) == 0 &&
           memory_is_readable(&(struct memory_range){0}, address, size);
}

/* Returns 0 if the thread has no TEB that leads to a loader's list. */
static UNSANITIZED __attribute__((cold)) uintptr_t find_teb(void)
{
    uintptr_t teb = 0, peb, loader;

#ifdef ARCH_GET_GS
    int saved_errno = errno;

    syscall(SYS_arch_prctl, ARCH_GET_GS, &teb); /* Reading through GS would fault if it is unset. */
    errno = saved_errno;
#endif
    if (!can_read(teb, TEB_SIZE) || FIELD(uintptr_t, teb + TEB_SELF) != teb ||
        !can_read(peb = FIELD(uintptr_t, teb + TEB_PEB), PEB_LOADER + sizeof loader) ||
        !can_read(loader = FIELD(uintptr_t, peb + PEB_LOADER), LOADER_LIST + sizeof loader))
        return 0;
    list_head = loader + LOADER_LIST;
    return teb;
}

/* Whether the caller's stack pointer lies in the stack that the TEB names, and all above it can be
 * read. A switch of fibers changes that stack. */
static UNSANITIZED bool check_stack(uintptr_t teb, struct wine_caller *caller)
{
    const uintptr_t base = FIELD(uintptr_t, teb + TEB_STACK_BASE), sp = caller->sp;

    if (sp < FIELD(uintptr_t, teb + TEB_STACK_LIMIT) || sp >= base ||
        base - sp > MAX_WINDOWS_STACK || sp % sizeof sp)
        return false;
    if (thread.stack.end != base || sp < thread.stack.start) {
        if (!can_read(sp, base - sp))
            return false;
        thread.stack = (struct memory_range){sp & -SMALLEST_PAGE, base};
    }
    caller->stack = (struct memory_range){sp, base};
    return true;
}

UNSANITIZED enum trace_stack_extent wine_find_caller(uintptr_t sp, struct memory_range *known,
                                                     struct wine_caller *caller)
{
    if (sizeof sp == 4)
        return TRACE_STACK_WINE_32_BIT;
    if (!thread.teb && !(thread.teb = find_teb()))
        return TRACE_STACK_WINE_UNKNOWN;
    if (FIELD(uint32_t, thread.teb + TEB_WOW64_OFFSET))
        return TRACE_STACK_WINE_32_BIT;

    for (size_t i = 0; i < LENGTH(teb_saved_registers); i++) {
        const uintptr_t saved = FIELD(uintptr_t, thread.teb + teb_saved_registers[i]);

        if (saved - sp > MAX_ARGUMENTS_SIZE || saved % sizeof sp ||
            !memory_is_readable(known, saved, SAVED_SIZE))
            continue;
        caller->pc = FIELD(uintptr_t, saved + SAVED_PC);
        caller->sp = FIELD(uintptr_t, saved + SAVED_SP);
        caller->fp = FIELD(uintptr_t, saved + SAVED_FP);
        if (caller->pc && check_stack(thread.teb, caller))
            return TRACE_STACK_WHOLE;
    }
    return TRACE_STACK_WINE_UNKNOWN;
}

/* The readable entry of the image at an address, or 0. The loader's lock is not taken: a list that
 * is being changed can only make this miss. */
static UNSANITIZED uintptr_t entry_at(uintptr_t address)
{
    const uintptr_t head = list_head;
    uintptr_t entry = head;

    for (size_t i = 0; head && i < MAX_IMAGES; i++) {
        const uintptr_t next = FIELD(uintptr_t, entry);

        /* Going on from the copy, not from `next`, lets the processor load many entries at once. */
        entry = atomic_load_explicit(&checked_entries[i], memory_order_relaxed);
        if (__builtin_expect(entry != next || !entry, false)) {
            if (next == head || !can_read(next, ENTRY_SIZE))
                return 0;
            atomic_store_explicit(&checked_entries[i], entry = next, memory_order_relaxed);
        }
        if (address - FIELD(uintptr_t, entry + ENTRY_BASE) <
            FIELD(uint32_t, entry + ENTRY_IMAGE_SIZE))
            return entry;
    }
    return 0;
}

bool wine_has_image_at(uintptr_t address)
{
    return entry_at(address) != 0;
}

static size_t kept_name_size(const struct wine_image *image)
{
    return image->name_size < sizeof image->name ? image->name_size : sizeof image->name;
}

UNSANITIZED bool wine_find_image(uintptr_t address, struct wine_image *image)
{
    const uintptr_t entry = entry_at(address);

    if (!entry)
        return false;
    *image = (struct wine_image){.base = FIELD(uintptr_t, entry + ENTRY_BASE),
                                 .entry_point = FIELD(uintptr_t, entry + ENTRY_ENTRY_POINT),
                                 .name_at = FIELD(uintptr_t, entry + ENTRY_NAME),
                                 .size = FIELD(uint32_t, entry + ENTRY_IMAGE_SIZE),
                                 .time_stamp = FIELD(uint32_t, entry + ENTRY_TIME_STAMP),
                                 .name_size = FIELD(uint16_t, entry + ENTRY_NAME_SIZE),
                                 .is_program = entry == FIELD(uintptr_t, list_head)};
    return image->base + image->size > image->base &&
           memory_read(&(struct memory_range){0}, image->name_at, image->name,
                       kept_name_size(image));
}

/* Another DLL may have taken over both the addresses and the entry. */
UNSANITIZED bool wine_image_is_loaded(const struct wine_image *image)
{
    const uintptr_t entry = entry_at(image->base);

    return entry && FIELD(uintptr_t, entry + ENTRY_BASE) == image->base &&
           FIELD(uintptr_t, entry + ENTRY_ENTRY_POINT) == image->entry_point &&
           FIELD(uint32_t, entry + ENTRY_IMAGE_SIZE) == image->size &&
           FIELD(uint32_t, entry + ENTRY_TIME_STAMP) == image->time_stamp &&
           FIELD(uint16_t, entry + ENTRY_NAME_SIZE) == image->name_size &&
           FIELD(uintptr_t, entry + ENTRY_NAME) == image->name_at &&
           memcmp((const void *)image->name_at, image->name, kept_name_size(image)) == 0;
}
