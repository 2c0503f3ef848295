/* librmt writes and reads .rmv files, the captures of AMD's Radeon Memory Visualizer (RMV).
 *
 * A file holds a description of the machine, streams of tokens (token.h), named snapshots, and any
 * number of private chunks, which RMV skips and keeps.
 *
 * Functions that can fail return a negative errno value. None prints, exits or keeps global state.
 * A writer or reader is for one thread at a time. Pointers passed in are borrowed for the call
 * alone, unless the comment says otherwise. */
#pragma once

#include "rmt/token.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- What a file says besides its tokens ---------------------------------------------------- */

enum rmt_container {
    RMT_CONTAINER_RDF,    /* Compressed. RMV reads it since version 1.6. */
    RMT_CONTAINER_LEGACY, /* For any RMV. Under 2 GiB, and without struct rmt_host. */
};

enum rmt_memory_type {
    RMT_MEMORY_UNKNOWN,
    RMT_MEMORY_DDR2,
    RMT_MEMORY_DDR3,
    RMT_MEMORY_DDR4,
    RMT_MEMORY_GDDR5,
    RMT_MEMORY_GDDR6,
    RMT_MEMORY_HBM,
    RMT_MEMORY_HBM2,
    RMT_MEMORY_HBM3,
    RMT_MEMORY_LPDDR4,
    RMT_MEMORY_LPDDR5,
    RMT_MEMORY_DDR5,
    RMT_MEMORY_TYPE_COUNT,
};

/* The oldest amdgpu family that RMV opens. It is written in place of one that RMV would refuse, or
 * for which it would merge the local and invisible heaps. */
#define RMT_FAMILY_NAVI 0x8fu
#define RMT_FAMILY_MERGED_HEAPS 0x98u

/* Here and in struct rmt_host, zero or an empty string means unknown. */
struct rmt_adapter {
    char name[128];
    uint32_t family, revision, device_id;
    uint32_t min_engine_mhz, max_engine_mhz;
    uint32_t memory_type; /* enum rmt_memory_type */
    uint32_t memory_ops_per_clock;
    uint32_t bus_width;      /* Bits. */
    uint32_t bandwidth_mb_s; /* Millions of bytes a second. A legacy file rounds it to MiB. */
    uint32_t min_memory_mhz, max_memory_mhz;
};

struct rmt_host {
    char cpu[128], os[128], driver[128];
    uint32_t cpu_mhz, physical_cores, logical_cores;
    uint64_t ram_bytes;
};

/* A heap's physical addresses. The writer moves the invisible segment above the local one, so
 * bases can be left 0. If the invisible one is empty, RMV counts its allocations as local. */
struct rmt_segment {
    uint64_t base, size;
};

struct rmt_system {
    struct rmt_adapter adapter;
    struct rmt_host host;
    struct rmt_segment segments[3]; /* By enum rmt_heap. */
};

#define RMT_MAX_SNAPSHOTS 1024u

struct rmt_snapshot {
    const char *name; /* UTF-8 */
    uint64_t time;    /* Ticks since the capture began. */
};

#define RMT_MAX_CHUNK_NAME_BYTES 16u
#define RMT_MAX_CHUNK_HEADER_BYTES 256u

/* A private chunk. Names may repeat, and chunks keep their order. */
struct rmt_chunk {
    char name[RMT_MAX_CHUNK_NAME_BYTES + 1]; /* Printable ASCII, and not one of RMV's own. */
    uint32_t version;                        /* Yours to define. */
    uint32_t header_size; /* A header is optional, never compressed, and read apart. */
    uint64_t size;        /* Of the data, decompressed. */
    uint64_t offset;      /* Of the data in the file. Set by the reader, for messages. */
};

/* Access to a file that the caller opened. `read` and `write` move all `size` bytes and return 0,
 * or return a negative errno value. Only the one that is used need be set. */
struct rmt_io {
    int (*read)(void *context, void *data, size_t size, uint64_t offset);
    int (*write)(void *context, const void *data, size_t size, uint64_t offset);
    void *context; /* Must outlive the writer or reader. */
};

/* ---- Writing -------------------------------------------------------------------------------- */

/* No sequence of calls makes a file that RMV refuses: a value that does not fit is clamped, a token
 * that would do harm is dropped, and both are counted. The writer holds about 2 MiB, and up to
 * 64 bytes for each live allocation. It keeps nothing about resources, so the rules that token.h
 * gives for their ids and binds are the caller's to follow. */
struct rmt_writer;

/* A stream's clock moves in units of this many ticks. Times are rounded down to one. */
#define RMT_UNIT_TICKS 32u
/* RMV's timeline loses what happens in its first 3000 ticks, so the writer adds this to all times,
 * and they read back that much later. */
#define RMT_LEAD_IN_TICKS 3008u
/* Later times are clamped to this: 33 hours at 1 MHz. However few the tokens, RMV needs 104 bytes
 * of memory for every 3000 ticks. */
#define RMT_MAX_TICKS UINT64_C(120000000000)
/* RMV reads no more than 2 GiB of tokens, and needs some room to save snapshots. */
#define RMT_MAX_STREAM_BYTES (UINT32_C(2044) << 20)
/* RMV's page table holds this many MiB-aligned windows of addresses, and never releases one. */
#define RMT_MAX_PAGE_WINDOWS 65536u

/* Zeros are good defaults. */
struct rmt_writer_options {
    enum rmt_container container;
    struct rmt_system system;
    uint32_t process_id;
    uint32_t clock_mhz;        /* Ticks in a microsecond: 1 by default, and at most 4294. */
    uint32_t max_stream_bytes; /* RMT_MAX_STREAM_BYTES by default and at most. */
    int64_t date;              /* Seconds since 1970. Only a legacy file keeps it. */
    bool uncompressed;         /* Stores the tokens of an RDF file as they are. */
    /* Compresses tokens on another thread, if one can be had. It inherits the caller's signal mask
     * and never calls `io`. The file is the same either way. */
    bool parallel;
};

/* Why something was left out. The writer carries on. */
enum rmt_drop {
    RMT_DROP_INVALID = 1,     /* An unknown type, id 0, address 0, or oversized userdata. */
    RMT_DROP_OVERLAP,         /* The allocation, in whole pages, overlaps a live one. */
    RMT_DROP_NO_ALLOCATION,   /* No live allocation is at the address of a free, map or bind. */
    RMT_DROP_PHYSICAL_RANGE,  /* Physical pages lie outside the local and invisible segments. */
    RMT_DROP_PAGE_TABLE_FULL, /* Some or all of the pages do not fit RMV's page table. */
    RMT_DROP_OLDEST_SNAPSHOT, /* The new one is kept in its place: a file holds the last 1024. */
    RMT_DROP_STREAM_FULL,     /* From here on, every token and snapshot is dropped. */
    RMT_DROP_COUNT,
};

struct rmt_writer_stats {
    uint64_t stream_bytes;            /* Before compression. */
    uint64_t clamped;                 /* Values changed to fit: fields, names and times. */
    uint64_t dropped[RMT_DROP_COUNT]; /* By enum rmt_drop. Element 0 is their sum. */
};

/* Starts a file through `io`, which should be empty. `options` may be NULL. */
int rmt_writer_open(struct rmt_writer **writer, const struct rmt_io *io,
                    const struct rmt_writer_options *options);

/* The same for a path. The file is made under a temporary name, and replaces `path` only when
 * rmt_writer_finish() succeeds. Otherwise nothing is left on disk. A device or stream, or a link to
 * one, is never replaced: that is -ESPIPE. */
int rmt_writer_open_path(struct rmt_writer **writer, const char *path,
                         const struct rmt_writer_options *options);

/* Appends a token. Returns 0, a positive enum rmt_drop, or a negative errno value. After a negative
 * one the file is lost and every later call returns the same, so it is enough to check the result
 * of rmt_writer_finish().
 *
 * Tokens keep the order of the calls: one that is earlier than the last gets the last one's time.
 * Names are made valid UTF-8 and cut to RMT_MAX_NAME_BYTES. Of two names for one id at one time,
 * the later wins. */
int rmt_writer_put(struct rmt_writer *writer, const struct rmt_token *token);

/* Makes up to 64 GiB of addresses count as committed in `heap`, or no longer committed if that is
 * RMT_HEAP_NONE. Invents the physical addresses. Returns like rmt_writer_put(). */
int rmt_writer_commit(struct rmt_writer *writer, uint64_t time, uint64_t address, uint64_t size,
                      enum rmt_heap heap);

/* Names the state after the tokens so far. Later tokens are put at least one unit after it, to stay
 * out of it. The name is cut to 127 bytes (legacy: 1023). Returns like rmt_writer_put(). */
int rmt_writer_snapshot(struct rmt_writer *writer, uint64_t time, const char *name);

/* A snapshot in two steps, for a moment that may turn out not to matter, such as the peak so far.
 * The first returns the time of the state after the tokens so far, or 0 if the stream is full.
 *
 * `unneeded` is 0, or an earlier result that will never be named. The unit of time which that took
 * is then given back if it can be, so that marks in quick succession do not delay the stream. */
uint64_t rmt_writer_mark(struct rmt_writer *writer, uint64_t time, uint64_t unneeded);

/* Makes a mark a snapshot, at any time before the file is finished. Returns like
 * rmt_writer_put(). */
int rmt_writer_name_mark(struct rmt_writer *writer, uint64_t mark, const char *name);

enum rmt_packing {
    RMT_PACK_STORE,      /* Keep the data as it is. */
    RMT_PACK_COMPRESS,   /* Compress it with Zstandard, with a checksum. */
    RMT_PACK_COMPRESSED, /* It already is Zstandard frames, which decompress to chunk->size. */
};

/* Writes a private chunk at once. `size` is the length of `data`; chunk->size is looked at only
 * with RMT_PACK_COMPRESSED. Returns -EINVAL for a bad name or header size and -EFBIG when the
 * container has no room; the writer carries on after both.
 *
 * A legacy file has its tokens in one piece, so there a chunk that follows a token ends the stream,
 * as if it were full. */
int rmt_writer_chunk(struct rmt_writer *writer, const struct rmt_chunk *chunk, const void *header,
                     const void *data, size_t size, enum rmt_packing packing);

struct rmt_writer_stats rmt_writer_get_stats(const struct rmt_writer *writer);

/* Completes the file, which is not valid before. Only rmt_writer_get_stats() and
 * rmt_writer_close() may follow. */
int rmt_writer_finish(struct rmt_writer *writer);

/* Frees the writer, finished or not, and sets *writer to NULL. Does nothing if it is NULL. */
void rmt_writer_close(struct rmt_writer **writer);

/* ---- Reading -------------------------------------------------------------------------------- */

/* The reader trusts nothing in the file, and holds only its table of chunks and a buffer for each
 * stream. It fails with -EBADMSG for a damaged file, and with -EFBIG for one past RMT_MAX_SNAPSHOTS
 * or these limits, all of which are checked on opening: */
#define RMT_MAX_STREAMS 255u
#define RMT_MAX_CHUNKS 262144u
#define RMT_MAX_TOKEN_BYTES (UINT64_C(1) << 31) /* In all streams together, decompressed. */
#define RMT_MAX_SYSTEM_INFO_BYTES (4u << 20)

struct rmt_reader;

struct rmt_error {
    uint64_t offset;   /* In the file. For damage within compressed data, where that data starts. */
    char message[160]; /* What is wrong, without the offset. */
};

struct rmt_stream {
    uint32_t process_id; /* 0 for the kernel's stream. */
    uint16_t major, minor;
    uint64_t size; /* Bytes of tokens. */
};

struct rmt_file {
    enum rmt_container container;
    struct rmt_system system; /* Its strings are valid UTF-8. */
    uint32_t frequency;       /* Ticks in a second. May be 0. */
    const struct rmt_stream *streams;
    const struct rmt_snapshot *snapshots; /* Without those deleted in RMV. Not sorted. */
    const struct rmt_chunk *chunks;       /* The private ones. */
    size_t stream_count, snapshot_count, chunk_count;
};

/* Whether a file that starts with these bytes is meant as an .rmv file. Eight are enough. */
bool rmt_recognize(const void *start, size_t size);

/* Opens the `size` bytes that `io` reads. Here and below, `error` may be NULL, and is filled in on
 * any failure. */
int rmt_reader_open(struct rmt_reader **reader, const struct rmt_io *io, uint64_t size,
                    struct rmt_error *error);
int rmt_reader_open_path(struct rmt_reader **reader, const char *path, struct rmt_error *error);

/* Valid until the reader is closed. */
const struct rmt_file *rmt_reader_file(const struct rmt_reader *reader);

/* Gives the next token and returns 1, or returns 0 at the end. Streams are merged in the order in
 * which RMV replays them. What the token points to is valid until the next call. A failure repeats
 * until rmt_reader_rewind(). */
int rmt_reader_next(struct rmt_reader *reader, struct rmt_token *token, struct rmt_error *error);

/* Goes back to the first token. */
int rmt_reader_rewind(struct rmt_reader *reader, struct rmt_error *error);

/* Copies the header of private chunk `index` to `header`, which has room for its header_size. */
int rmt_reader_chunk_header(struct rmt_reader *reader, size_t index, void *header,
                            struct rmt_error *error);

/* Starts reading the data of private chunk `index`, in place of the one before. Tokens can be read
 * in between. */
int rmt_reader_open_chunk(struct rmt_reader *reader, size_t index, struct rmt_error *error);

/* Reads on in that chunk, decompressing. Returns the number of bytes, which is less than `size`
 * only at the end. The call that gives the last byte also verifies the length and any checksum. */
int64_t rmt_reader_read_chunk(struct rmt_reader *reader, void *data, size_t size,
                              struct rmt_error *error);

/* Frees the reader and sets *reader to NULL. Does nothing if it is NULL. */
void rmt_reader_close(struct rmt_reader **reader);

/* ---- Formats and names ---------------------------------------------------------------------- */

/* The layout and swizzle of a VkFormat. The layout is 0 if RMT has no match. */
struct rmt_format rmt_format_from_vulkan(uint32_t vk_format);

/* The first VkFormat with this layout and swizzle, else the first with this layout, else 0. */
uint32_t rmt_format_to_vulkan(struct rmt_format format);

/* These return a static string, or NULL for an unknown value. */
const char *rmt_vulkan_format_name(uint32_t vk_format);          /* "R8G8B8A8_SRGB" */
const char *rmt_format_name(uint32_t layout);                    /* "X8Y8Z8W8_SRGB" */
const char *rmt_token_type_name(enum rmt_token_type type);       /* "resource_bind" */
const char *rmt_resource_type_name(enum rmt_resource_type type); /* "descriptor_pool" */
const char *rmt_memory_type_name(enum rmt_memory_type type);     /* "GDDR6" */

/* Copies up to `size` bytes of text, or up to a NUL, as valid UTF-8: bad bytes become U+FFFD, and
 * the copy ends on a whole character. `capacity` is at least 1 and includes the NUL that is added.
 * Returns the length of the copy. */
size_t rmt_copy_text(char *to, size_t capacity, const void *from, size_t size);

#ifdef __cplusplus
}
#endif
