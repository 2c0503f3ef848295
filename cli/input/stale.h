/* Whether a file that was named is still the latest capture for its name. */
#pragma once

#include "cli/input/input.h"

struct named_capture {
    char *path;
    uint64_t id, run_id, start_realtime;
    struct trace_extent extent;
    bool is_foreign;
};

/* The .rmv files among a command's operands. A zeroed one is empty. */
struct named_captures {
    struct named_capture *at;
    size_t count;
};

/* Remembers an input that was named, unless it is a journal. */
void stale_note(struct named_captures *named, const struct input *input);

/* Looks at what lies beside each of them, once all operands are open.
 *
 * A process that dies leaves the file as it was: an earlier run, or the first part of its own. The
 * file then gives way to its own journal, or the inputs are marked as outdated. They are also
 * outdated if a later run found the name taken and used NAME-PID.rmv, unless that is among them.
 * Returns false after saying why. */
bool stale_check(struct inputs *inputs, const struct named_captures *named);

void stale_forget(struct named_captures *named);
