/* What the fuzz targets share. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

/* Aborts, which is how a fuzzer learns of a fault. */
#define REQUIRE(condition) ((condition) ? (void)0 : unmet(#condition, __FILE__, __LINE__))
_Noreturn void unmet(const char *condition, const char *file, int line);

/* Empties the file that exercise() reads, and returns a descriptor for writing it. */
int fresh_input(void);

void write_input(const void *data, size_t size, uint64_t offset);

/* Reads that file as a capture. If it opens, checks that a checkpoint rebuilds its ledger, and
 * gives it to one of the commands, chosen by the hash of `data`. */
void exercise(const uint8_t *data, size_t size);
