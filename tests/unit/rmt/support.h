/* Files in memory, and tokens at random. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "rmt/rmt.h"

#define KIB UINT64_C(1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* TOKEN(5, MISC, misc, RMT_MISC_PRESENT) */
#define TOKEN(ticks, TYPE, member, ...) \
    (&(struct rmt_token){.time = (ticks), .type = RMT_TOKEN_##TYPE, .member = {__VA_ARGS__}})
#define NAME(ticks, id, text) \
    TOKEN(ticks, USERDATA, userdata, RMT_USERDATA_NAME, id, .data = (text), .size = strlen(text))

/* One file at a time, in a static buffer, so that it takes no part in tests of allocation. */
extern struct test_file {
    uint8_t bytes[32 << 20];
    size_t size;
    size_t calls_left; /* The read or write after this many fails with -EIO. */
} file;
extern const struct rmt_io file_io;

/* 256 MiB local, 16 GiB invisible and 8 GiB of system memory. */
struct rmt_writer_options usual_options(enum rmt_container container);

void empty_file(void);
struct rmt_writer *start_with(const struct rmt_writer_options *options);
struct rmt_writer *start(enum rmt_container container);
#define put(writer, token) assert_int_equal(rmt_writer_put(writer, token), 0)

/* Finishes and closes the writer. */
struct rmt_writer_stats finish(struct rmt_writer *writer);

struct rmt_reader *open_file(void);

/* The next token that is not just time. Fails if there is none. */
struct rmt_token next(struct rmt_reader *reader);
/* Fails if there is such a token. Closes the reader. */
void expect_end(struct rmt_reader *reader);

/* Opens the file and reads every token and chunk. Returns 0 or the first failure. */
int read_everything(struct rmt_error *error);

/* Where the tokens of a legacy file that the library wrote lie, if it has nothing after them. */
#define LEGACY_TOKENS_OFFSET (56 + 188 + 3 * 40 + 32)

uint64_t random_bits(uint64_t *seed, unsigned width);

/* A token of any type but those of time, in which every value fits its field, or, if `wild`, need
 * not. What it points to lasts until the next call. */
struct rmt_token random_token(uint64_t *seed, bool wild);

void assert_same_token(const struct rmt_token *a, const struct rmt_token *b);
