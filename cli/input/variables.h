/* Changing this process's environment. Running out of memory ends the program. */
#pragma once

void variable_set(const char *variable, const char *value);

enum list_end {
    LIST_FRONT,
    LIST_BACK,
};

/* Puts `item` at one end of the list in `variable`, as its only occurrence. */
void variable_add(enum list_end where, const char *variable, const char *item,
                  const char *separator);
