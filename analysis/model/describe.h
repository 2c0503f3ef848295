/* Words for the properties of an object. */
#pragma once

#include "analysis/model/lifetime.h"
#include "base/text/phrase.h"

/* A static name such as "R8G8B8A8_SRGB", or NULL for what has no format. */
const char *lifetime_format(const struct lifetime *row);

/* The kind, or for another producer's object RMT's name for its type. Static. */
const char *lifetime_kind_name(const struct lifetime *row);

/* Its lifetime_name(); else its site; else NULL. */
const char *lifetime_label(const struct lifetime *row);

struct flag_name {
    unsigned flag;
    const char *name; /* NULL ends the list. */
};

/* The flags that are worth showing. */
extern const struct flag_name shown_flags[];

/* "unknown", "not_yet", "idle" or "active"; else empty. */
const char *use_state_name(enum use_state state);

/* "in use", "not yet", "unknown", or when it was last used: "frame 12", or with `by_submits`
 * "submit 12". Empty if use is not recorded. */
struct phrase lifetime_describe_use(const struct lifetime *row, bool by_submits);

/* A heap for people: "VRAM", "CPU-visible VRAM" or "system memory". */
const char *heap_word(enum trace_heap heap);

/* Of an image: "800x600 B8G8R8A8_UNORM, 4 mips". */
struct phrase lifetime_describe_shape(const struct lifetime *row);

/* What tells it from others of its kind: "800x600 B8G8R8A8_UNORM, 4 mips", "vertex, index" or
 * "dedicated, mapped". May be empty. */
struct phrase lifetime_describe(const struct lifetime *row);
