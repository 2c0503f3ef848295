/* Text that a CI runner would take for a command if it reached a job's log. GitHub obeys a line
 * that starts with "::" after white space, and "##[" anywhere. Azure obeys "##vso[" anywhere. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Whether text[at] is the bracket of "##[" or "##vso[". Escaping it disarms the command. */
bool log_command_bracket_at(const char *text, size_t at);

/* If a line that starts with this text would be a command, its first colon. Otherwise NULL. */
const char *log_command_colon(const char *text, size_t size);

/* Whether any line of the text is or has a command. */
bool log_command_is_in(const char *text);
