#include "analysis/report/site_labels.h"

#include <stdbool.h>
#include <string.h>

#include "base/program/bytes.h"
#include "base/program/memory.h"
#include "base/text/slice.h"

#define JOINT " < "
#define NAMES_ALONE 3

/* Takes the innermost name off a path. */
static struct slice next_name(const char **path)
{
    const char *joint = strstr(*path, JOINT);
    const struct slice name = {*path, joint ? joint : *path + strlen(*path)};
    *path = joint ? joint + strlen(JOINT) : name.end;
    return name;
}

/* How many names two paths have in common before they part. */
static size_t common_names(const char *a, const char *b)
{
    size_t count = 0;
    for (; *a && *b; count++) {
        const struct slice left = next_name(&a), right = next_name(&b);
        if (slice_length(left) != slice_length(right) ||
            memcmp(left.at, right.at, slice_length(left)) != 0)
            break;
    }
    return count;
}

static bool is_kept(const char *path, size_t place, const char *const *others, size_t count)
{
    bool kept = !count && place < NAMES_ALONE;
    for (size_t i = 0; !kept && i < count; i++)
        kept = common_names(path, others[i]) == place;
    return kept;
}

/* The "game" of "game+0x1a2b". Empty for the name of a function. */
static struct slice module_of(struct slice name)
{
    const char *offset = memmem(name.at, slice_length(name), "+0x", strlen("+0x"));
    return (struct slice){name.at, offset ? offset : name.at};
}

char *site_label_among(const char *path, const char *const *others, size_t count)
{
    struct bytes label = {0};
    struct slice last_module = {path, path}; /* A run of offsets names its binary once. */
    bool skipped = false;
    const char *rest = path;
    for (size_t place = 0; *rest; place++) {
        struct slice name = next_name(&rest);
        if (!is_kept(path, place, others, count)) {
            skipped = true;
            continue;
        }
        const struct slice module = module_of(name);
        if (slice_length(module) && slice_length(module) == slice_length(last_module) &&
            memcmp(module.at, last_module.at, slice_length(module)) == 0)
            name.at = module.end;
        last_module = module;
        const char *joint = !label.size ? "" : skipped ? JOINT "..." JOINT : JOINT;
        put_bytes(&label, joint, strlen(joint));
        put_bytes(&label, name.at, slice_length(name));
        skipped = false;
    }
    put_text(&label, label.size ? "" : path); /* One that the others only continue stays whole. */
    return (char *)label.at;
}
