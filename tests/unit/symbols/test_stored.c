/* The stored form of symbols. The fixture is version 1, and must stay readable. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

#include "analysis/symbols/stored.h"
#include "base/containers/hash.h"
#include "base/program/memory.h"

#define HEADER_SIZE 32

static unsigned char fixture[1024];
static size_t fixture_size;

static int read_fixture(void **state)
{
    FILE *file = fopen(FIXTURES "/symbols-v1.bin", "rb");

    if (!file)
        return -1;
    fixture_size = fread(fixture, 1, sizeof fixture, file);
    return fclose(file);
}

static void reads_the_fixture(void **state)
{
    struct stored_symbols stored;
    struct inline_chain chain;
    struct error error;

    assert_int_equal(stored_symbols_parse(&stored, fixture, fixture_size, &error), 0);
    assert_true(stored_symbols_find(&stored, 7, 0x1234, &chain));
    assert_int_equal(chain.count, 2);
    assert_string_equal(chain.at[0].function, "game::make");
    assert_string_equal(chain.at[1].function, "main");
    assert_string_equal(chain.at[1].file, "/src/é.cpp");
    assert_int_equal(chain.at[1].line, 30);

    assert_true(stored_symbols_find(&stored, 9, 0x10, &chain));
    assert_null(chain.at[0].function);
    assert_null(chain.at[0].file);
    assert_false(stored_symbols_find(&stored, 7, 0x10, &chain));
    assert_false(stored_symbols_find(&stored, 10, 0, &chain));
}

static void writes_the_fixture(void **state)
{
    const struct symbol_frame frames[] = {
        {.function = "game::make", .file = "/src/é.cpp", .line = 12, .offset = 0x1234},
        {.function = "main", .file = "/src/é.cpp", .line = 30, .offset = 0x1234},
        {.offset = 0x10},
    };
    struct stored_entry entries[] = {{9, frames + 2, 1}, {7, frames, 2}};
    size_t size;
    void *data = stored_symbols_build(entries, LENGTH(entries), &size);

    assert_int_equal(size, fixture_size);
    assert_memory_equal(data, fixture, size);
    free(data);
}

static void keeps_its_keys(void **state)
{
    struct trace_code_module *module = new_array(1, sizeof *module + sizeof "/bin/game");

    module->segment.build_id_size = 2;
    memcpy(module->build_id, "\x12\x34", 2);
    memcpy(module->path, "/bin/game", sizeof "/bin/game");
    assert_int_equal(stored_binary_key(module), 0x5b0f4806210cf11a);
    free(module);
}

/* Returns whether it was accepted, having read all that it then offers. */
static bool try_copy(size_t size, size_t at, unsigned char flip, bool mend_checksum)
{
    unsigned char *copy = memcpy(new_array(size ? size : 1, 1), fixture, size);
    struct stored_symbols stored;
    struct inline_chain chain;
    struct error error;

    copy[at] ^= flip;
    if (mend_checksum) {
        uint64_t checksum = hash_bytes(0, copy + HEADER_SIZE, size - HEADER_SIZE);

        memcpy(copy + HEADER_SIZE - sizeof checksum, &checksum, sizeof checksum);
    }
    bool accepted = stored_symbols_parse(&stored, copy, size, &error) == 0;
    if (stored_symbols_find(&stored, 7, 0x1234, &chain)) {
        for (size_t i = 0; i < chain.count; i++) {
            assert_true(!chain.at[i].function || strlen(chain.at[i].function) < size);
            assert_true(!chain.at[i].file || strlen(chain.at[i].file) < size);
        }
    }
    free(copy);
    return accepted;
}

static void refuses_every_cut_and_every_flipped_bit(void **state)
{
    for (size_t at = 0; at < fixture_size; at++) {
        assert_false(try_copy(at, 0, 0, false));
        for (int bit = 0; bit < 8; bit++) {
            assert_false(try_copy(fixture_size, at, 1 << bit, false));
            try_copy(fixture_size, at, 1 << bit, true);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_the_fixture),
        cmocka_unit_test(writes_the_fixture),
        cmocka_unit_test(keeps_its_keys),
        cmocka_unit_test(refuses_every_cut_and_every_flipped_bit),
    };

    return cmocka_run_group_tests(tests, read_fixture, NULL);
}
