/* The layer's own threads, and what keeps them from changing how the program ends. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum thread_role {
    THREAD_WORKER,
    THREAD_CONVERTER,
    THREAD_HOTKEY, /* Never ends. */
    THREAD_COUNT,
};

/* Starts the thread, unless it is there already. None of the program's signals will be delivered
 * to it. Returns 0 or an errno value. */
int threads_start(enum thread_role role, void (*run)(void));

/* From its start until it has been joined. */
bool threads_exists(enum thread_role role);

bool threads_is_current(enum thread_role role);

/* Does nothing if it does not exist. */
void threads_join(enum thread_role role);

/* No thread can be started after this, here or in a child. */
void threads_forbid(void);

/* A figure that stays the same only while neither the worker nor the converter gets anything
 * done. */
uint64_t threads_progress(void);

/* For a program under ThreadSanitizer, whose own thread is not counted. True if in doubt. */
bool threads_program_has_several(void);

/* A process whose first thread calls pthread_exit() exits when its last thread ends, which ours
 * would prevent. Called now and then by one of them, this makes up for that. */
void threads_exit_if_alone(void);
