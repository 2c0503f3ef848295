/* Messages on stderr, one line each. Whatever they quote is made safe for a terminal. */
#pragma once

void say(const char *format, ...) __attribute__((format(printf, 1, 2)));
void say_warning(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Returns STATUS_NO_VERDICT. */
int say_error(const char *format, ...) __attribute__((format(printf, 1, 2)));
