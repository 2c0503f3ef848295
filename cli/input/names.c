/* Names for captures: a label or a program, and the words of the command line that differ. */
#include <stdlib.h>

#include "base/program/maps.h"
#include "base/program/message.h"
#include "base/text/phrase.h"
#include "base/text/slice.h"
#include "cli/input/input.h"

/* Which captures of one label and program have a word, or a folder at the start of one. */
struct usage {
    size_t count;
    const struct input *last;
};

static struct usage *usage_of(struct interner *usages, const struct input *input,
                              const char *program, struct slice text)
{
    char *key = new_text("%s\n%s\n%.*s", input->capture->info.identity.label, program,
                         (int)slice_length(text), text.at);
    struct usage *usage = intern_entry(usages, key, strlen(key), sizeof *usage);
    free(key);
    return usage;
}

static size_t count_of(struct interner *usages, const struct input *input, struct slice text)
{
    return usage_of(usages, input, input->capture->info.process.name, text)->count;
}

static void note(struct interner *usages, const struct input *input, struct slice text)
{
    struct usage *usage = usage_of(usages, input, input->capture->info.process.name, text);
    usage->count += usage->last != input;
    usage->last = input;
}

/* Steps through the words of the arguments, from a zeroed slice. */
static bool next_word(const struct input *input, struct slice *word)
{
    const struct trace_identity *identity = &input->capture->info.identity;
    const char *end = identity->command + identity->command_size;
    word->at = word->end ? word->end : identity->command + strlen(identity->command);
    while (word->at < end && (!*word->at || *word->at == ' '))
        word->at++;
    if (word->at >= end)
        return false;
    word->end = word->at + strcspn(word->at, " ");
    return true;
}

static void note_words(struct interner *usages, const struct input *input)
{
    usage_of(usages, input, "", slice_of("label"))->count++;
    note(usages, input, slice_of(""));
    for (struct slice word = {0}; next_word(input, &word);) {
        note(usages, input, word);
        for (const char *at = word.at; at < word.end; at++) {
            if (*at == '/')
                note(usages, input, (struct slice){word.at, at + 1});
        }
    }
}

/* The words that not all `alike` captures have, each after its option and without shared
 * folders. */
static struct phrase own_words(struct interner *usages, const struct input *input, size_t alike)
{
    struct phrase words = {""};
    struct slice option = slice_of("");
    for (struct slice word = {0}; next_word(input, &word);) {
        if (count_of(usages, input, word) == alike) {
            option = *word.at == '-' && !slice_contains(word, "=") ? word : slice_of("");
            continue;
        }
        struct slice shown = word;
        for (const char *at = word.at; at < word.end; at++) {
            if (*at == '/' && count_of(usages, input, (struct slice){word.at, at + 1}) == alike)
                shown.at = at + 1;
        }
        if (slice_length(option) && *word.at != '-')
            words = phrase("%s %.*s", words.text, (int)slice_length(option), option.at);
        words = phrase("%s %.*s", words.text, (int)slice_length(shown), shown.at);
        option = slice_of("");
    }
    return words;
}

/* Whether only arguments that were not stored could tell it from another test. */
static bool is_uncertain(const struct input *input)
{
    const struct trace_info *info = &input->capture->info;
    return !*info->identity.label && trace_info_omitted_arguments(info);
}

/* Captures that would share a name, and may be of different tests, get their files' names too. */
static void mark_lookalikes(struct inputs *inputs)
{
    struct interner counts = {0};
    for (size_t i = 0; i < inputs->count; i++) {
        const char *name = inputs->at[i].name;
        ++*(size_t *)intern_entry(&counts, name, strlen(name), sizeof(size_t));
    }
    for (struct input *input = inputs->at; input < inputs->at + inputs->count; input++) {
        char *name = input->name;
        const size_t *count = intern_entry(&counts, name, strlen(name), sizeof *count);
        input->has_lookalike = *count > 1 && is_uncertain(input);
        if (input->has_lookalike) {
            input->name = new_text("%s (%s)", name, basename(input->path));
            free(name);
        }
    }
    intern_clear(&counts);
}

void inputs_name(struct inputs *inputs)
{
    struct interner usages = {0};
    for (size_t i = 0; i < inputs->count; i++)
        note_words(&usages, &inputs->at[i]);
    for (struct input *input = inputs->at; input < inputs->at + inputs->count; input++) {
        const struct trace_info *info = &input->capture->info;
        const char *label = info->identity.label;
        const size_t alike = count_of(&usages, input, slice_of(""));
        const struct phrase words = own_words(&usages, input, alike);
        const bool one_program = usage_of(&usages, input, "", slice_of("label"))->count == alike;
        free(input->name);
        input->name =
            *label && one_program && !*words.text
                ? new_text("%s", label)
                : new_text("%s%s%s%s", label, *label ? ": " : "", info->process.name, words.text);
    }
    intern_clear(&usages);
    mark_lookalikes(inputs);
}

void inputs_warn_of_lookalikes(const struct inputs *inputs)
{
    for (const struct input *input = inputs->at; input < inputs->at + inputs->count; input++) {
        if (input->has_lookalike) {
            say_warning("%s cannot be told from other tests of %s, as its arguments were not "
                        "stored; give each test a label (--label)",
                        input->path, input->capture->info.process.name);
            return;
        }
    }
}
