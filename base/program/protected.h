/* Files that no report, verdict or export may replace. */
#pragma once

#include <stdbool.h>

enum protected_kind {
    PROTECTED_NONE,
    PROTECTED_CAPTURE,        /* An .rmv file in today's container, or a journal. */
    PROTECTED_LEGACY_CAPTURE, /* An .rmv file in the container of RMV before 1.6. */
    PROTECTED_PROGRAM,        /* An ELF or PE file, a PDB, or a script. */
};

/* Judges the regular file that `path` leads to by its first bytes, and a script also by its name
 * and mode. Anything else, or nothing, is PROTECTED_NONE. */
enum protected_kind protected_kind_of(const char *path);

/* Such as "a capture". NULL for PROTECTED_NONE. */
const char *protected_kind_name(enum protected_kind kind);
