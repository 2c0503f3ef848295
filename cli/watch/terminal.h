/* The terminal on stdout, taken over for a full-screen view. It is put back as it was on exit(), on
 * every signal that ends the process and can be caught, and for as long as the process is stopped
 * by Ctrl-Z. Meanwhile, what is written to stderr is held back if that is a terminal too. */
#pragma once

#include <stdint.h>

void terminal_enter(void);

/* Does nothing unless it has been entered. */
void terminal_leave(void);

enum {
    KEY_NONE = -1,   /* The time is up. */
    KEY_REDRAW = -2, /* The size has changed, or the process has been continued. */
};

/* Waits for a key until CLOCK_MONOTONIC passes `deadline`. Keys that send an escape sequence, as
 * arrows do, are ignored. */
int terminal_read_key(uint64_t deadline);
