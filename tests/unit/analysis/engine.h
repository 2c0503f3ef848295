/* A small game engine that plays into a scripted capture, for tests that need many seeded runs. */
#pragma once

#include "tests/unit/analysis/support.h"

struct engine_options {
    uint64_t seed;
    bool has_stacks;
    bool has_blocks; /* It keeps blocks and cuts resources from them. Else each has its own. */
    bool presents;   /* Else its frames are only submits. */
    unsigned lag;    /* Frames between a release and the destruction. */
};

#define ENGINE_LARGEST (4 * MIB)

/* A resource that is kept. 0 is none. */
typedef uint32_t thing;

struct trace_capture *engine_start(struct engine_options options);

/* From 0 up to but without `bound`. */
uint64_t pick(uint64_t bound);

/* Each caller has a stack and a site of its own, by the number `line`. */
thing make_buffer(unsigned line, uint64_t size);
thing make_target(unsigned line, uint64_t size); /* An image and its view. */

void release(thing what);
void end_frame(void);

/* Destroys whatever is left, as real engines do, and goes on for so many frames. */
void engine_stop(unsigned frames);
