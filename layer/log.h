/* The layer's messages: one line each on stderr, written without stdio, whose lock the program may
 * hold. A closed pipe or a full file raises no signal, and errno is kept. */
#pragma once

#include "settings/settings.h"

void log_set_level(enum log_level level);

void log_message(enum log_level level, const char *format, ...)
    __attribute__((cold, format(printf, 2, 3)));
