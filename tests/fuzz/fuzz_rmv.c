/* The input is an .rmv file: either container, ours or another producer's. */
#include "tests/fuzz/support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fresh_input();
    write_input(data, size, 0);
    exercise(data, size);
    return 0;
}
