/* What this program is called, without its arguments.
 *
 * argv[0] does not always hold the name alone. Chromium and other users of setproctitle() overwrite
 * it with a title, which may be their whole command line, secrets included. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/text/phrase.h"

/* How many bytes at the start of argv[0] are the program's path or name. 0 if none can be trusted
 * to be. */
size_t program_length(const char *title);

/* This program's name without its folder, also under Wine (`Game.exe`). Never empty. */
struct phrase program_name(void);

/* A thread's name may be the start of the title, since setproctitle() sets both. If so, cuts it
 * after its first word. Makes no system call. */
void program_cut_thread_name(char *name);

/* Whether `text` is a piece of the title that reaches past the program, as a name that was taken
 * from argv[0] can be. */
bool program_arguments_are_in(const char *text);
