#include "cli/input/pairs.h"

#include <string.h>

#include "base/program/memory.h"
#include "base/program/message.h"

typedef bool likeness(const struct input *a, const struct input *b);

static bool same_label(const struct input *a, const struct input *b)
{
    const char *label = a->capture->info.identity.label;
    return *label && strcmp(label, b->capture->info.identity.label) == 0;
}

/* Ranks of one MPI job, and the GPUs of one process, are told apart. */
static bool same_program(const struct input *first, const struct input *second)
{
    const struct trace_info *a = &first->capture->info, *b = &second->capture->info;
    return strcmp(a->process.name, b->process.name) == 0 && a->process.rank == b->process.rank &&
           a->gpu.index == b->gpu.index;
}

static bool known_same_command(const struct input *a, const struct input *b)
{
    return same_program(a, b) && trace_same_arguments(&a->capture->info, &b->capture->info);
}

/* As far as the stored arguments show. */
static bool same_command(const struct input *a, const struct input *b)
{
    return same_program(a, b) && trace_arguments_may_match(&a->capture->info, &b->capture->info);
}

static bool same_label_and_program(const struct input *a, const struct input *b)
{
    return same_label(a, b) && same_program(a, b);
}

static bool same_label_and_command(const struct input *a, const struct input *b)
{
    return same_label(a, b) && same_command(a, b);
}

static bool same_file_name(const struct input *a, const struct input *b)
{
    return same_program(a, b) && strcmp(basename(a->path), basename(b->path)) == 0;
}

/* Returns how many are alike, and the last of them. */
static size_t find_alike(const struct inputs *inputs, const struct input *input, likeness *alike,
                         const struct input **found)
{
    size_t count = 0;
    for (const struct input *other = inputs->at; other < inputs->at + inputs->count; other++) {
        if (alike(input, other)) {
            *found = other;
            count++;
        }
    }
    return count;
}

/* Pairs those that have no partner yet and are the only ones of their kind on both sides. */
static void pair_by(const struct inputs sides[2], const struct input **partners[2], likeness *alike)
{
    for (size_t i = 0; i < sides[0].count; i++) {
        const struct input *old = &sides[0].at[i], *new, *itself;
        if (!partners[0][i] && find_alike(&sides[1], old, alike, &new) == 1 &&
            !partners[1][new - sides[1].at] && find_alike(&sides[0], old, alike, &itself) == 1) {
            partners[0][i] = new;
            partners[1][new - sides[1].at] = old;
        }
    }
}

static bool is_repeat(const struct input *a, const struct input *b)
{
    return a != b && same_command(a, b) &&
           strcmp(a->capture->info.identity.label, b->capture->info.identity.label) == 0;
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

bool inputs_pair(const struct inputs sides[2], const struct input **partners[2])
{
    static likeness *const ways[] = {
        same_label,         same_label_and_program, same_label_and_command,
        known_same_command, same_command,           same_file_name,
        same_program};
    for (int side = 0; side < 2; side++)
        partners[side] = new_array(sides[side].count, sizeof(const struct input *));
    for (size_t i = 0; i < LENGTH(ways); i++)
        pair_by(sides, partners, ways[i]);

    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < sides[side].count; i++) {
            const struct input *input = &sides[side].at[i], *other;
            if (!partners[side][i] && find_alike(&sides[!side], input, same_program, &other) &&
                find_alike(&sides[side], input, is_repeat, &other)) {
                refuse_repeat(input, other);
                return false;
            }
        }
    }
    warn_of_first_guess(&sides[0], partners[0]);
    return true;
}
