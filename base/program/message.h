/* Messages on stderr, one line each. Whatever they quote is made safe for a terminal and a log. */
#pragma once

void say(const char *format, ...) __attribute__((format(printf, 1, 2)));
void say_warning(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Returns STATUS_NO_VERDICT. */
int say_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Prints a path on a line of stdout, for a script. It is escaped only if it has a command to a CI
 * runner. */
void print_path(const char *path);
