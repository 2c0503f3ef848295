#include "layer/stacks/memory.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* Valgrind reports the probe below, and any use of a word that the program never wrote. It leaves
 * alone what process_vm_readv() reads, and takes the copy as written. */
static bool under_valgrind;

__attribute__((constructor)) static void look_for_valgrind(void)
{
    const char *preloaded = secure_getenv("LD_PRELOAD");
    under_valgrind = preloaded && strstr(preloaded, "/vgpreload_core-");
}

static bool kernel_copies(uintptr_t address, void *into, size_t size)
{
    const int saved_errno = errno;
    const struct iovec to = {into, size}, from = {(void *)address, size};
    const bool copied = process_vm_readv(getpid(), &to, 1, &from, 1, 0) == (ssize_t)size;

    errno = saved_errno;
    return copied;
}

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

static bool page_is_readable(uintptr_t page)
{
    char byte;

    return under_valgrind ? kernel_copies(page, &byte, 1) : kernel_tells() && kernel_reads(page);
}

bool memory_is_readable(struct memory_range *known, uintptr_t address, size_t size)
{
    if (address >= -SMALLEST_PAGE || size > -SMALLEST_PAGE - address)
        return false;
    if (address < known->start || address > known->end)
        known->start = known->end = address & -SMALLEST_PAGE;
    for (; known->end < address + size; known->end += SMALLEST_PAGE) {
        if (!page_is_readable(known->end))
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
    if (under_valgrind)
        return kernel_copies(address, into, size);
    for (size_t i = 0; i < size; i++)
        ((unsigned char *)into)[i] = ((const volatile unsigned char *)address)[i];
    return true;
}

uintptr_t memory_as_defined(uintptr_t value)
{
    uintptr_t copy = 0;

    if (!under_valgrind)
        return value;
    kernel_copies((uintptr_t)&value, &copy, sizeof copy);
    return copy;
}
