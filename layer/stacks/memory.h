/* Reads of the program's memory that cannot fault. They keep errno, and are safe in a signal
 * handler. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SMALLEST_PAGE ((uintptr_t)4096)

struct memory_range {
    uintptr_t start, end;
};

static inline bool range_contains(struct memory_range range, uintptr_t address)
{
    return address >= range.start && address < range.end;
}

/* `known` is memory that was just found readable, and may start empty. The kernel is asked about
 * each page outside it, and it moves to the pages that were asked about. */
bool memory_is_readable(struct memory_range *known, uintptr_t address, size_t size);

/* The same, and copies the bytes if they can be read. */
bool memory_read(struct memory_range *known, uintptr_t address, void *into, size_t size);

/* Returns `value`, which may come from a register that the program never set, in a form that
 * Valgrind lets the walk test. */
uintptr_t memory_as_defined(uintptr_t value);
