/* What the parts of `play` share. */
#pragma once

#include "tests/programs/support/gpu.h"

enum {
    MAX_WORDS = 16
};

/* One command, split into words. Word 0 is its name. */
struct call {
    char *line, *split;
    char *words[MAX_WORDS];
    size_t count;
};

struct command {
    const char *name, *help;
    void (*run)(struct call *call);
};

/* Each list ends with an empty row. */
extern const struct command device_commands[], object_commands[], pool_commands[],
    process_commands[];

/* Takes `line`, which came from malloc. */
void call_parse(struct call *call, char *line);
void call_finish(struct call *call);

/* These end the program if the word is missing or malformed. */
const char *call_word(const struct call *call, size_t index);
uint64_t call_number(const struct call *call, size_t index);
uint64_t call_number_or(const struct call *call, size_t index, uint64_t fallback);
uint64_t parse_number(const char *text);

/* The line from word `index` on, with escapes decoded. Empty if there is no such word. */
const char *call_text(struct call *call, size_t index);

/* The value of a word `key=value`: NULL, or `fallback`, if there is none. */
const char *call_option(const struct call *call, const char *key);
uint64_t call_number_option(const struct call *call, const char *key, uint64_t fallback);

/* The result that the word `error=N` asks for, which is -N. Without it, VK_SUCCESS. */
static inline VkResult call_expected(const struct call *call)
{
    return -(int32_t)call_number_option(call, "error", 0);
}

/* The device that commands act on, created if there is none. */
struct gpu *current_gpu(void);
void close_gpus(void);
