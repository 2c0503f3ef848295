/* Why something failed, in words for the user. */
#pragma once

struct trace_error {
    int code; /* An errno value; EBADMSG for a damaged file, whose message gives the offset. */
    char message[512];
};

/* Fills in `error` and returns -1. */
int trace_fail(struct trace_error *error, int code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The same with ": " and the text for `code` appended. */
int trace_fail_errno(struct trace_error *error, int code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

int trace_fail_memory(struct trace_error *error);
