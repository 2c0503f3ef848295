/* Each allocation, read and write fails in turn, and the caller is told. */
#include <errno.h>
#include <string.h>

#include "tests/unit/rmt/failing.h"
#include "tests/unit/rmt/support.h"

/* Looks at no result but the last, as the header allows. */
static int write_and_read(enum rmt_container container)
{
    struct rmt_writer_options options = usual_options(container);
    struct rmt_writer *writer;
    int result = rmt_writer_open(&writer, &file_io, &options);

    if (result)
        return result;
    for (uint64_t i = 1; i < 300; i++) {
        rmt_writer_put(writer, TOKEN(i, VIRTUAL_ALLOCATE, virtual_allocate, i * GIB, MIB));
        rmt_writer_commit(writer, i, i * GIB, MIB, RMT_HEAP_LOCAL);
    }
    rmt_writer_snapshot(writer, 0, "snapshot");
    rmt_writer_chunk(writer, &(struct rmt_chunk){"mine"}, NULL, "data", 4, RMT_PACK_COMPRESS);
    result = rmt_writer_finish(writer);
    rmt_writer_close(&writer);
    return result ? result : read_everything(NULL);
}

static void test_each_failure_is_reported(void **state)
{
    for (int variant = 0; variant < 4; variant++) {
        bool of_memory = variant / 2, failed = true;
        size_t count = 0;

        for (; failed; count++) {
            empty_file();
            allocations_left = of_memory ? count : SIZE_MAX;
            file.calls_left = of_memory ? SIZE_MAX : count;

            int result = write_and_read(variant % 2);
            failed = (of_memory ? allocations_left : file.calls_left) > count;
            allocations_left = SIZE_MAX;
            assert_int_equal(result, !failed ? 0 : of_memory ? -ENOMEM : -EIO);
        }
        assert_true(count > 15);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_each_failure_is_reported)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
