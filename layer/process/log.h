/* The layer's messages: one line each on stderr, written without stdio, whose lock the program may
 * hold. A closed pipe or a full file raises no signal, and errno is kept. */
#pragma once

#include "settings/settings.h"

/* Notes which file is stderr. Messages are dropped whenever descriptor 2 is any other, since that
 * is one of the program's own. Called once, when the layer is loaded. */
void log_find_stderr(bool supervised);

void log_set_level(enum log_level level);

void log_message(enum log_level level, const char *format, ...)
    __attribute__((cold, format(printf, 2, 3)));
