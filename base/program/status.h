/* The command's exit statuses, which are also the outcomes of a limit. */
#pragma once

enum status {
    STATUS_OK = 0,
    STATUS_EXCEEDED = 1,
    STATUS_NO_VERDICT = 2, /* Usage, unreadable, nothing captured or incomplete. */
};

static inline enum status worse_status(enum status a, enum status b)
{
    return a > b ? a : b;
}
