/* The two containers, as both the writer and the reader see them. Integers are little-endian. */
#pragma once

#include "rmt/rmt.h"

/* RDF: a file header, chunks, then an index of them. RMV writes over the index when it saves a
 * snapshot, so the index must come last. */
#define RDF_MAGIC "AMD_RDF "
#define RDF_VERSION 3
enum {
    RDF_HEADER_VERSION = 8,
    RDF_HEADER_INDEX = 16,
    RDF_HEADER_INDEX_SIZE = 24,
    RDF_HEADER_BYTES = 32
};

/* An entry of the index starts with the chunk's name. */
enum {
    RDF_ENTRY_COMPRESSION = 16, /* u8: 0 none, 1 Zstandard. */
    RDF_ENTRY_VERSION = 20,     /* u32, and the rest u64. */
    RDF_ENTRY_HEADER_OFFSET = 24,
    RDF_ENTRY_HEADER_SIZE = 32,
    RDF_ENTRY_DATA_OFFSET = 40,
    RDF_ENTRY_STORED_SIZE = 48,
    RDF_ENTRY_FULL_SIZE = 56, /* 0 if not compressed. */
    RDF_ENTRY_BYTES = 64,
};

#define RDF_SYSTEM_INFO "SystemInfo" /* JSON. */
#define RDF_ADAPTER "AdapterInfo"    /* For older RMVs. Newer ones read SystemInfo. */
#define RDF_SEGMENTS "GpuMemSegment"
#define RDF_TOKENS "RmtData"
#define RDF_SNAPSHOT "RmvSnapshotData"
#define RDF_SNAPSHOT_INDEX "RmvSnapshotIndex" /* u16 positions of the snapshots not deleted. */
#define RDF_DRIVER_OVERRIDES "DriverOverrides"

/* A segment starts with its u32 heap. */
enum {
    RDF_SEGMENT_BASE = 8,
    RDF_SEGMENT_SIZE = 16,
    RDF_SEGMENT_BYTES = 24,
    RDF_MAX_SEGMENTS = 4
};

/* The header of a chunk of tokens starts with u32 process and thread ids. */
enum {
    RDF_TOKENS_SIZE = 8,
    RDF_TOKENS_STREAM = 16,
    RDF_TOKENS_MAJOR = 20,
    RDF_TOKENS_MINOR = 22,
    RDF_TOKENS_HEADER_BYTES = 24
};

/* A snapshot starts with its name. */
enum {
    RDF_SNAPSHOT_TIME = 128,
    RDF_SNAPSHOT_NAME_SIZE = 136,
    RDF_SNAPSHOT_VERSION = 140,
    RDF_SNAPSHOT_BYTES = 144
};

/* Legacy: a file header, then chunks back to back up to the end of the file. */
#define LEGACY_MAGIC "MINI"
enum {
    LEGACY_HEADER_MAJOR = 4,
    LEGACY_HEADER_FIRST_CHUNK = 16,
    LEGACY_HEADER_DATE = 20,
    LEGACY_HEADER_BYTES = 56
};

/* A chunk starts with its u8 type. Its u32 size includes these bytes. */
enum {
    LEGACY_CHUNK_MINOR = 4,
    LEGACY_CHUNK_MAJOR = 6,
    LEGACY_CHUNK_SIZE = 8,
    LEGACY_CHUNK_BYTES = 16
};

enum legacy_chunk_type {
    LEGACY_TOKENS = 3,   /* u64 process, u64 thread, then a whole stream. */
    LEGACY_SEGMENT = 4,  /* u64 base, u64 size, u32 heap, u32 index. */
    LEGACY_SNAPSHOT = 6, /* u64 time, u32 length of the name (0 once deleted), u32 0, the name. */
    LEGACY_ADAPTER = 7,
    /* This library's own: LEGACY_PRIVATE_MAGIC, an RDF index entry, the header and the data. */
    LEGACY_PRIVATE = 0x80,
};
#define LEGACY_PRIVATE_MAGIC "RMTCHUNK"
enum {
    LEGACY_TOKENS_BYTES = 16,
    LEGACY_SEGMENT_BYTES = 24,
    LEGACY_SNAPSHOT_BYTES = 16,
    LEGACY_PRIVATE_ENTRY = 8,
    LEGACY_PRIVATE_BYTES = LEGACY_PRIVATE_ENTRY + RDF_ENTRY_BYTES
};

/* Where a chunk lies. */
struct rmt_entry {
    char name[RMT_MAX_CHUNK_NAME_BYTES + 1];
    uint8_t compression;
    uint32_t version;
    uint64_t header_offset, header_size;
    uint64_t offset, stored_size;
    uint64_t size; /* Decompressed. */
};

void rmt_entry_store(uint8_t *to, const struct rmt_entry *entry);
void rmt_entry_load(struct rmt_entry *entry, const uint8_t *from);

/* Whether RMV gives a chunk of this name a meaning. */
bool rmt_is_standard_chunk(const char *name);

/* An adapter is its name and eleven u32, in either container. */
#define RMT_ADAPTER_BYTES 172
void rmt_adapter_store(uint8_t *to, const struct rmt_adapter *adapter);
void rmt_adapter_load(struct rmt_adapter *adapter, const uint8_t *from);

/* RDF's SystemInfo chunk is the adapter and the host as JSON. Returns it for the caller to free, or
 * NULL when out of memory. */
char *rmt_system_info_store(const struct rmt_system *system);
/* Returns NULL, or where the text stops being JSON. */
const char *rmt_system_info_load(struct rmt_system *system, const char *text, size_t size);
