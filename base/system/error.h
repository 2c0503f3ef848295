/* Why something failed, in words for the user. */
#pragma once

#include <stdint.h>

struct error {
    int code; /* An errno value; EBADMSG for a damaged file, whose message gives the offset. */
    char message[512];
};

/* Fills in `error` and returns -1. */
int error_set(struct error *error, int code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The same with ": " and the text for `code` appended. */
int error_set_errno(struct error *error, int code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

int error_set_memory(struct error *error);

/* For a damaged file. */
int error_set_damage(struct error *error, uint64_t offset, const char *what);
