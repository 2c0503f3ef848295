/* What memory is for. docs/reports.md has the rules. */
#pragma once

#include "analysis/model/state.h"

/* X(constant, name). Those up to SLACK add up to the allocated bytes. */
#define CATEGORIES(X)             \
    X(TARGETS, "targets")         \
    X(TEXTURES, "textures")       \
    X(GEOMETRY, "geometry")       \
    X(UNIFORMS, "uniforms")       \
    X(STORAGE, "storage")         \
    X(STAGING, "staging")         \
    X(RAY_TRACING, "ray-tracing") \
    X(OTHER, "other")             \
    X(IMPORTED, "imported")       \
    X(OPAQUE, "opaque")           \
    X(SLACK, "slack")             \
    X(SWAPCHAIN, "swapchain")     \
    X(DRIVER, "driver")

enum category {
#define X(constant, name) CATEGORY_##constant,
    CATEGORIES(X)
#undef X
    CATEGORY_COUNT
};

const char *category_name(enum category category);

/* For a row of the state. That of an allocation is the category of what its resources leave
 * uncovered, or of all of it if it is imported. */
enum category category_of(const struct lifetime *row, const struct state *state);

/* That of such an allocation. */
enum category category_of_rest(bool is_imported, bool has_opaque_buffer);

/* For anything but an allocation. `vagueness` is the sum of the next function over the images. */
enum category category_of_object(const struct lifetime *row, int64_t vagueness);

/* 1 for an image whose flags suit a texture and a target alike, -1 for a plain texture, else 0. */
int category_vagueness(const struct lifetime *row);
