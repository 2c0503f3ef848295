/* A PDB is a container of numbered streams, each a list of blocks. Its directory, which is such a
 * list too, has the number of streams, the size of each, and then the blocks of each. */
#include "analysis/symbols/pdb.h"

#include <string.h>
#include <unistd.h>

#include "analysis/symbols/named_file.h"

#define MAGIC "Microsoft C/C++ MSF 7.00\r\n\032DS\0\0"
#define ABSENT_STREAM UINT32_MAX /* As a size. */
#define LEAST_BLOCK 512

enum {
    INFO_STREAM = 1,
    DBI_STREAM = 3,
};

struct superblock {
    char magic[sizeof MAGIC];
    uint32_t block_size, unused[4], directory_list_block;
};

struct info_stream {
    uint32_t version, signature, age;
    uint8_t guid[16];
    uint32_t names_size;
    char names[LEAST_BLOCK - 32]; /* Of the streams that have one, each ending in NUL. */
};

struct dbi_stream {
    uint32_t signature, version, age;
};

struct pdb {
    int descriptor;
    struct superblock super;
};

static bool read_block(const struct pdb *pdb, uint32_t block, uint64_t offset, void *into,
                       size_t size)
{
    const uint64_t at = (uint64_t)block * pdb->super.block_size + offset;

    return pread(pdb->descriptor, into, size, (off_t)at) == (ssize_t)size;
}

static bool read_directory(const struct pdb *pdb, uint64_t index, uint32_t *word)
{
    const uint64_t offset = index * sizeof *word, size = pdb->super.block_size;
    uint32_t block;

    return read_block(pdb, pdb->super.directory_list_block, offset / size * sizeof block, &block,
                      sizeof block) &&
           read_block(pdb, block, offset % size, word, sizeof *word);
}

/* Reads the start of a stream's first block. */
static bool read_stream(const struct pdb *pdb, uint32_t stream, void *into, size_t size)
{
    uint32_t count, bytes = 0, block;

    if (!read_directory(pdb, 0, &count) || stream >= count)
        return false;
    uint64_t index = 1 + (uint64_t)count;
    for (uint32_t i = 0; i <= stream; i++) {
        index += ((uint64_t)bytes + pdb->super.block_size - 1) / pdb->super.block_size;
        if (!read_directory(pdb, 1 + i, &bytes))
            return false;
        bytes = bytes == ABSENT_STREAM ? 0 : bytes;
    }
    return bytes && read_directory(pdb, index, &block) && read_block(pdb, block, 0, into, size);
}

/* Source indexing writes to a PDB after the link, and raises the age of its info stream alone. */
static bool is_source_indexed(const struct info_stream *info)
{
    const size_t size =
        info->names_size < sizeof info->names ? info->names_size : sizeof info->names;

    return memmem(info->names, size, "srcsrv", sizeof "srcsrv") != NULL;
}

bool pdb_has_identity(const char *path, const struct pdb_identity *identity)
{
    struct pdb pdb = {named_file_open(path)};
    struct info_stream info;
    struct dbi_stream dbi;

    if (pdb.descriptor < 0)
        return false;
    const bool read = read_block(&pdb, 0, 0, &pdb.super, sizeof pdb.super) &&
                      memcmp(pdb.super.magic, MAGIC, sizeof MAGIC) == 0 &&
                      pdb.super.block_size >= LEAST_BLOCK &&
                      read_stream(&pdb, INFO_STREAM, &info, sizeof info) &&
                      read_stream(&pdb, DBI_STREAM, &dbi, sizeof dbi);
    close(pdb.descriptor);
    return read && memcmp(info.guid, identity->guid, sizeof info.guid) == 0 &&
           dbi.age == identity->age &&
           (info.age == dbi.age || (info.age > dbi.age && is_source_indexed(&info)));
}
