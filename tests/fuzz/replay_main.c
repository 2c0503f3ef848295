/* Stands in for libFuzzer: runs the target on each file named. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/fuzz/support.h"

#define MAX_INPUT (1 << 20)

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size)
{
    return size;
}

int main(int argc, char **argv)
{
    static uint8_t data[MAX_INPUT];
    REQUIRE(argc > 1 && !setenv("VKRMV_TEST_ALL_COMMANDS", "1", 1));
    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "rb");
        REQUIRE(file);
        fprintf(stderr, "Running %s\n", argv[i]);
        LLVMFuzzerTestOneInput(data, fread(data, 1, sizeof data, file));
        fclose(file);
    }
    return 0;
}
