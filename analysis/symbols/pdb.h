/* Whether a PDB belongs to a Windows binary. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* As a binary's debug directory has it. Each incremental link keeps the GUID and raises the age. */
struct pdb_identity {
    uint8_t guid[16];
    uint32_t age;
};

/* False also for a file that is missing, damaged or not a PDB. */
bool pdb_has_identity(const char *path, const struct pdb_identity *identity);
