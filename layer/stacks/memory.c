#include "layer/stacks/memory.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel reads the signal set before it rejects the operation, and changes nothing. No program
 * with threads can do without this call, so seccomp filters allow it, unlike process_vm_readv(). */
static bool kernel_reads(uintptr_t page)
{
    int saved_errno = errno;
    bool read = syscall(SYS_rt_sigprocmask, -1, page, NULL, _NSIG / 8) < 0 && errno == EINVAL;

    errno = saved_errno;
    return read;
}

/* An emulator may reject the operation first, and would then vouch for any page. */
static bool kernel_tells(void)
{
    static atomic_bool tells;

    if (!atomic_load(&tells))
        atomic_store(&tells, !kernel_reads(-SMALLEST_PAGE));
    return atomic_load(&tells);
}

bool memory_is_readable(struct memory_range *known, uintptr_t address, size_t size)
{
    if (address >= -SMALLEST_PAGE || size > -SMALLEST_PAGE - address)
        return false;
    if (address < known->start || address > known->end)
        known->start = known->end = address & -SMALLEST_PAGE;
    for (; known->end < address + size; known->end += SMALLEST_PAGE) {
        if (!kernel_tells() || !kernel_reads(known->end))
            return false;
    }
    return true;
}

/* Not memcpy(): the bytes may be a sanitizer's redzone. */
__attribute__((no_sanitize("address", "thread"))) bool
memory_read(struct memory_range *known, uintptr_t address, void *into, size_t size)
{
    if (!memory_is_readable(known, address, size))
        return false;
    for (size_t i = 0; i < size; i++)
        ((unsigned char *)into)[i] = ((const volatile unsigned char *)address)[i];
    return true;
}
