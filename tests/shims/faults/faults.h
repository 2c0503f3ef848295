/* Preloaded, makes things go wrong for the layer, and not for the program around it.
 *
 *   FAULT_FULL=FILE        While FILE exists, no file can grow.
 *   FAULT_STALL=FILE       The layer's threads cannot write while someone has an flock() on FILE.
 *                          Nor can the command give a recovered capture a new name.
 *   FAULT_EXIT=FILE        While FILE exists, exit(0) interrupts the creation of a journal.
 *   FAULT_SIGNAL=FILE      If FILE exists, it is removed and SIGUSR2 interrupts that instead.
 *   FAULT_COPY_ON_WRITE=1  Every file system says that it is Btrfs.
 *   FAULT_NO_SHM=1         /dev/shm cannot be written.
 *   FAULT_KILL=PHASE:N     SIGKILL comes in the Nth step of a phase, from 1. A write that crosses a
 *                          page is torn there, as the kernel would tear it. The phases are
 *                            drain  the worker's writes to the journal
 *                            tear   those of them that cross a page
 *                            fold   the converter's writes to the journal
 *                            file   writes to an .rmv file, renaming it, and removing the journal
 *   FAULT_THREADS=N        Only N threads can be started.
 *   FAULT_ALLOCATION=N     The Nth allocation or mapping fails, from 1, and FAULT_REACHED names a
 *                          file that is then created. With FAULT_PERSISTS=1 all later ones fail.
 *   FAULT_THREAD=NAME      Only the allocations of this thread count.
 *   FAULT_COUNT=FILE       Gets a byte for each file that is put into place.
 *   FAULT_LINGER=FILE      A test for a lock creates FILE, and waits until there is no lock. */
#pragma once

#include <dlfcn.h>
#include <stdbool.h>

/* The function that the one of this name hides. */
#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

/* Whether the function that uses this was called by the layer, or by libzstd on its behalf. */
#define FROM_LAYER() is_layer_code(__builtin_return_address(0))

bool is_layer_code(const void *address);

/* Appends a byte to the file that a variable names, if it is set. */
void leave_mark(const char *variable);
