/* The captures that a CAPTURE operand means. */
#pragma once

#include "base/containers/map.h"
#include "trace/replay/capture.h"

struct input {
    char *path;
    /* Never NULL, and at one address until inputs_close(). Its `info`, `extent`, `origin` and
     * `damage` can always be read; anything else needs input_load(). */
    struct trace_capture *capture;
    bool is_live; /* It is a journal whose process was alive when it was opened. */
    /* From inputs_name(): */
    char *name;
    bool has_lookalike; /* Without a label or all its arguments, it looks like another capture. */
};

struct unreadable_input {
    char *path, *reason;
};

struct inputs {
    struct input *at;
    size_t count;
    struct map by_id;   /* For inputs_find(): 1 + the index of each of our own captures. */
    const char *moment; /* What followed '@' in the operand, borrowed from it; or NULL. */
    bool outdated;      /* A later run was to replace the file that was named, and has not. */
    bool unfinished;    /* Nor has that run finished a file under another name. */

    /* From inputs_open_some(). */
    bool is_lenient;
    struct unreadable_input *unreadable;
    size_t unreadable_count;
};

/* Opens a file, or the latest capture of each process and GPU in a folder, oldest process first. A
 * name that exists is taken whole, even with an '@' in it. Returns false after saying why: finding
 * none is an error, as is any that cannot be opened. A damaged journal opens, with a message,
 * and so does an outdated file. A file whose run went on gives way to that run's journal. */
bool inputs_open(struct inputs *inputs, const char *operand);

/* The same for a list that ends with NULL, in its order. `moment` is the last one named. */
bool inputs_open_all(struct inputs *inputs, char *const *operands);

/* The same. If `is_lenient`, a file that cannot be opened is only said and listed, as long as
 * another can. */
bool inputs_open_some(struct inputs *inputs, char *const *operands, bool is_lenient);

/* Says why a file cannot be opened. Returns whether the inputs can go on without it. */
bool inputs_pass_over(struct inputs *inputs, const char *path, const struct error *error);

/* As inputs_open(), but several captures are an error that lists them. */
bool inputs_open_one(struct inputs *inputs, const char *operand);

/* Adds one file to `inputs`, which starts zeroed. Of two from the same process and GPU, only the
 * later stays. Returns the one that stays, until the next is added; or NULL after saying why. */
struct input *inputs_add(struct inputs *inputs, const char *path);

/* The same, but sets `error` and says nothing of it. */
struct input *inputs_try_add(struct inputs *inputs, const char *path, struct error *error);

/* The capture with this `info.id`, or NULL. Another producer's file has no id. */
struct input *inputs_find(const struct inputs *inputs, uint64_t id);

/* Puts the oldest process first. */
void inputs_sort(struct inputs *inputs);

/* Makes the whole capture readable. Returns 0, or -1 with `error` set, as when the file has gone or
 * holds another capture by now. Loads may nest, and each that succeeds needs one input_unload(). */
int input_load(struct input *input, struct error *error);

/* The last one closes the file; the capture's replays must be closed first. The only input of a
 * list stays open, and so does one whose process may still change it. */
void input_unload(struct input *input);

/* Names each by its label, else its program, and by the arguments that tell it from others of that
 * name. The functions that open operands do this themselves. */
void inputs_name(struct inputs *inputs);

/* For a command that treats captures of one name as runs of one test: warns, once, if some of them
 * may not be. */
void inputs_warn_of_lookalikes(const struct inputs *inputs);

/* Whether a later run is unfinished, a journal is cut or corrupt, or a file was passed over, which
 * makes every command's status 2. */
bool inputs_damaged(const struct inputs *inputs);

void inputs_close(struct inputs *inputs);

/* Says "PATH: message" and returns STATUS_NO_VERDICT. */
int input_error(const struct input *input, const struct error *error);
