#include "cli/input/pairs.h"

#include <string.h>

#include "base/program/memory.h"
#include "base/program/message.h"
#include "cli/input/likeness.h"

/* From the surest way to the least sure. */
static const unsigned ways[] = {
    HAS_LABEL | SAME_LABEL,
    HAS_LABEL | SAME_LABEL | SAME_PROGRAM,
    HAS_LABEL | SAME_LABEL | SAME_PROGRAM | SAME_ARGUMENTS,
    SAME_PROGRAM | SAME_ARGUMENTS | HAS_ALL_ARGUMENTS,
    SAME_PROGRAM | SAME_ARGUMENTS,
    SAME_PROGRAM | SAME_FILE_NAME,
    SAME_PROGRAM,
};

/* Pairs those that have no partner yet and are the only ones of their kind on both sides. */
static void pair_by(const struct inputs sides[2], const struct input **partners[2],
                    unsigned likeness)
{
    struct likeness_index old_side = likeness_index(&sides[0], likeness);
    struct likeness_index new_side = likeness_index(&sides[1], likeness);
    for (size_t i = 0; i < sides[0].count; i++) {
        const struct input *old = &sides[0].at[i], *new[2], *twins[2];
        if (!partners[0][i] && likeness_find(&new_side, old, new, 2) == 1 &&
            !partners[1][new[0] - sides[1].at] && likeness_find(&old_side, old, twins, 2) == 1) {
            partners[0][i] = new[0];
            partners[1][new[0] - sides[1].at] = old;
        }
    }
    likeness_free(&old_side);
    likeness_free(&new_side);
}

static bool same_label(const struct input *a, const struct input *b)
{
    const char *label = a->capture->info.identity.label;
    return *label && strcmp(label, b->capture->info.identity.label) == 0;
}

static bool omits_arguments(const struct input *input)
{
    return trace_info_omitted_arguments(&input->capture->info) != 0;
}

/* Whether they have no label in common, and only arguments that were left out could show whether
 * they are of one test. */
static bool is_guess(const struct input *a, const struct input *b)
{
    return !same_label(a, b) && (omits_arguments(a) || omits_arguments(b));
}

static void refuse_repeat(const struct input *a, const struct input *b)
{
    if (is_guess(a, b))
        say_error("%s and %s cannot be told apart, as their arguments were not stored; give each "
                  "test a label (--label), or name one file on each side",
                  a->path, b->path);
    else
        say_error("%s ran more than once, in %s and %s; give each run a label, or name one file on "
                  "each side",
                  a->name, a->path, b->path);
}

static void warn_of_first_guess(const struct inputs *side, const struct input *const *partners)
{
    for (size_t i = 0; i < side->count; i++) {
        if (partners[i] && is_guess(&side->at[i], partners[i])) {
            say_warning("%s and %s are taken for the same test, but their arguments were not "
                        "stored; give each test a label (--label) to be sure",
                        side->at[i].path, partners[i]->path);
            return;
        }
    }
}

/* Returns false after saying why if a capture has no partner because its test ran twice. */
static bool check_repeats(const struct inputs *side, const struct input *const *partners,
                          const struct inputs *other_side)
{
    struct likeness_index programs = likeness_index(other_side, SAME_PROGRAM);
    struct likeness_index tests = likeness_index(side, SAME_LABEL | SAME_PROGRAM | SAME_ARGUMENTS);
    bool clear = true;
    for (size_t i = 0; clear && i < side->count; i++) {
        const struct input *input = &side->at[i], *found[2];
        if (!partners[i] && likeness_find(&programs, input, found, 2) &&
            likeness_find(&tests, input, found, 2) == 2) {
            refuse_repeat(input, found[0] == input ? found[1] : found[0]);
            clear = false;
        }
    }
    likeness_free(&programs);
    likeness_free(&tests);
    return clear;
}

bool inputs_pair(const struct inputs sides[2], const struct input **partners[2])
{
    for (int side = 0; side < 2; side++)
        partners[side] = new_array(sides[side].count, sizeof(const struct input *));
    for (size_t i = 0; i < LENGTH(ways); i++)
        pair_by(sides, partners, ways[i]);

    if (!check_repeats(&sides[0], partners[0], &sides[1]) ||
        !check_repeats(&sides[1], partners[1], &sides[0]))
        return false;
    warn_of_first_guess(&sides[0], partners[0]);
    return true;
}

size_t inputs_find_like(const struct inputs *others, const struct inputs *own,
                        const struct input *input, const struct input **found, size_t most)
{
    /* In a suite, another label is another test. Elsewhere it may be another commit. */
    bool is_suite = false;
    for (size_t i = 0; i < own->count && *input->capture->info.identity.label; i++)
        is_suite |= !same_label(input, &own->at[i]);

    size_t count = 0;
    for (size_t i = 0; !count && i < LENGTH(ways) && (!is_suite || ways[i] & HAS_LABEL); i++) {
        struct likeness_index index = likeness_index(others, ways[i] | SAME_PROGRAM);
        count = likeness_find(&index, input, found, most);
        likeness_free(&index);
    }
    return count;
}
