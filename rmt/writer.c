/* The writer's interface, and the rules that keep one token from harming the whole file. */
#include <errno.h>

#include "rmt/bytes.h"
#include "rmt/file.h"
#include "rmt/ranges.h"
#include "rmt/stream.h"
#include "rmt/windows.h"

#define ADDRESS_END (RMT_ADDRESS_MASK + 1)
#define MAX_SEGMENT_BYTES (ADDRESS_END / 4) /* And the highest base, so that two always fit. */
#define MIN_STREAM_BYTES 1024
#define MAX_CLOCK_MHZ (UINT32_MAX / 1000000)

/* Leaves entries for RMV's own chunks, of which a full stream takes up to 5000. */
#define MAX_PRIVATE_CHUNKS (RMT_MAX_CHUNKS - 16384)

struct rmt_writer {
    struct rmt_output output;
    struct rmt_ranges allocations;
    struct rmt_range last_bound; /* A live allocation or empty, to spare most binds a search. */
    struct rmt_windows windows;
    bool heaps_kept, finished;
    uint64_t dropped[RMT_DROP_COUNT];

    struct rmt_snapshot snapshots[RMT_MAX_SNAPSHOTS]; /* Owns the names. */
    size_t snapshot_count, chunk_count;
    uint64_t preamble_size; /* Of the stream before the caller's first token. */
    uint64_t legacy_chunk_bytes;
    struct rmt_path *path;
    struct rmt_stream_writer stream;
};

static int fail(struct rmt_writer *writer, int error)
{
    rmt_output_fail(&writer->output, error);
    rmt_stream_close(&writer->stream);
    return writer->output.error;
}

/* What a call returns if the writer can no longer be used, or 0. */
static int failure(const struct rmt_writer *writer)
{
    return writer->output.error ? writer->output.error : writer->finished ? -EINVAL : 0;
}

static int drop(struct rmt_writer *writer, enum rmt_drop reason)
{
    if (failure(writer))
        return failure(writer);
    writer->dropped[0]++;
    writer->dropped[reason]++;
    return reason;
}

static uint64_t clamp(struct rmt_writer *writer, uint64_t value, uint64_t low, uint64_t high)
{
    writer->stream.clamped += value < low || value > high;
    return rmt_min(rmt_max(value, low), high);
}

/* From absolute times, so that rounding does not add up. */
static inline uint64_t to_units(struct rmt_writer *writer, uint64_t ticks)
{
    uint64_t units = (clamp(writer, ticks, 0, RMT_MAX_TICKS) + RMT_LEAD_IN_TICKS) / RMT_UNIT_TICKS;

    return rmt_max(units, writer->stream.earliest);
}

static inline int emit(struct rmt_writer *writer, const struct rmt_token *token, uint64_t time)
{
    return rmt_stream_put(&writer->stream, token, time) ? 0 : drop(writer, RMT_DROP_INVALID);
}

/* ---- Allocations and resources -------------------------------------------------------------- */

static uint64_t pages_in(uint64_t size)
{
    return size / RMT_PAGE_BYTES + (size % RMT_PAGE_BYTES != 0);
}

static int put_allocate(struct rmt_writer *writer, struct rmt_token token, uint64_t time)
{
    struct rmt_virtual_allocate *allocate = &token.virtual_allocate;
    uint64_t start = allocate->address & RMT_ADDRESS_MASK;
    uint64_t room = rmt_min(RMT_MAX_ALLOCATION_BYTES, ADDRESS_END - start) / RMT_PAGE_BYTES;

    if (!start || !room)
        return drop(writer, RMT_DROP_INVALID);
    allocate->size = clamp(writer, pages_in(allocate->size), 1, room) * RMT_PAGE_BYTES;
    allocate->heap_count = clamp(writer, allocate->heap_count, 0, sizeof allocate->heaps);

    int error =
        rmt_ranges_add(&writer->allocations, (struct rmt_range){start, start + allocate->size});
    if (error)
        return error == -EEXIST ? drop(writer, RMT_DROP_OVERLAP) : fail(writer, error);
    return emit(writer, &token, time);
}

static int put_free(struct rmt_writer *writer, const struct rmt_token *token, uint64_t time)
{
    /* A free inside an allocation would make RMV lose later allocations there. */
    if (!rmt_ranges_remove(&writer->allocations, token->virtual_free.address & RMT_ADDRESS_MASK))
        return drop(writer, RMT_DROP_NO_ALLOCATION);
    writer->last_bound = (struct rmt_range){0};
    return emit(writer, token, time);
}

/* The bytes from `address` to the end of the live allocation that holds it, or 0. */
static inline uint64_t room_at(struct rmt_writer *writer, uint64_t address)
{
    address &= RMT_ADDRESS_MASK;
    if (address < writer->last_bound.start || address >= writer->last_bound.end) {
        const struct rmt_range *found = rmt_ranges_find(&writer->allocations, address);

        if (!found)
            return 0;
        writer->last_bound = *found;
    }
    return writer->last_bound.end - address;
}

static int put_bind(struct rmt_writer *writer, const struct rmt_token *token, uint64_t time)
{
    const struct rmt_resource_bind *bind = &token->resource_bind;
    bool in_host_memory = bind->system_memory && !bind->address;
    uint64_t room = in_host_memory ? UINT64_MAX : room_at(writer, bind->address);

    if (!bind->id || !room)
        return drop(writer, bind->id ? RMT_DROP_NO_ALLOCATION : RMT_DROP_INVALID);
    if (bind->size <= room)
        return emit(writer, token, time);

    /* Otherwise RMV's count of unbound bytes would wrap. */
    struct rmt_token cut = *token;
    cut.resource_bind.size = clamp(writer, bind->size, 0, room);
    return emit(writer, &cut, time);
}

/* RMV shows a heap that is alone in its allocation as a buffer that fills it, unless the file marks
 * some resource as implicit. Any id will do, so this is one that never needs to be used. */
static bool keep_heaps(struct rmt_writer *writer, uint64_t time)
{
    static const struct rmt_userdata mark = {
        .kind = RMT_USERDATA_IMPLICIT_V2,
        .id = UINT32_MAX,
        .implicit_type = RMT_IMPLICIT_RESOURCE,
    };

    writer->heaps_kept = true;
    return rmt_stream_put_userdata(&writer->stream, mark, time) &&
           rmt_stream_reserve(&writer->stream);
}

static int put_create(struct rmt_writer *writer, const struct rmt_token *token, uint64_t time)
{
    if (!token->resource_create.id)
        return drop(writer, RMT_DROP_INVALID);
    if (token->resource_create.type == RMT_RESOURCE_HEAP && !writer->heaps_kept &&
        !keep_heaps(writer, time))
        return drop(writer, RMT_DROP_STREAM_FULL);
    return emit(writer, token, time);
}

static int put_userdata(struct rmt_writer *writer, const struct rmt_userdata *userdata,
                        uint64_t time)
{
    bool needs_id =
        userdata->kind == RMT_USERDATA_NAME ||
        (userdata->kind >= RMT_USERDATA_CORRELATION && userdata->kind <= RMT_USERDATA_IMPLICIT_V2);

    if ((unsigned)userdata->kind > RMT_USERDATA_REPLACED ||
        (needs_id ? !userdata->id : userdata->size > RMT_MAX_USERDATA_BYTES))
        return drop(writer, RMT_DROP_INVALID);
    if (!rmt_stream_put_userdata(&writer->stream, *userdata, time))
        return drop(writer, RMT_DROP_STREAM_FULL);
    return 0;
}

/* ---- Pages ---------------------------------------------------------------------------------- */

/* The whole pages of a segment, by number, without page 0: that means system memory. */
static struct rmt_range physical_pages(const struct rmt_writer *writer, enum rmt_heap heap)
{
    const struct rmt_segment *segment = &writer->output.options.system.segments[heap];
    uint64_t first = rmt_max(pages_in(segment->base), 1);

    return (struct rmt_range){first,
                              rmt_max((segment->base + segment->size) / RMT_PAGE_BYTES, first)};
}

/* RMV writes outside an array for any other page. */
static bool is_in_segments(const struct rmt_writer *writer, uint64_t first, uint64_t count)
{
    uint64_t end = first + count;

    for (enum rmt_heap heap = RMT_HEAP_LOCAL; heap <= RMT_HEAP_INVISIBLE; heap++) {
        struct rmt_range pages = physical_pages(writer, heap);

        if (first >= pages.start && first < pages.end)
            first = pages.end;
    }
    return first >= end;
}

/* Writes `count` pages of 4 KiB in tokens like `token`, whose pages are 2^scale times as large.
 * Physical addresses go up with the virtual ones, and start over after `period` pages. */
static int put_pages(struct rmt_writer *writer, struct rmt_token *token, uint64_t time,
                     uint64_t count, unsigned scale, uint64_t period)
{
    struct rmt_page_table_update *update = &token->page_table_update;
    const enum rmt_page_size page_size = update->page_size;
    const uint64_t first = (update->virtual_address & RMT_ADDRESS_MASK) / RMT_PAGE_BYTES;
    const uint64_t physical = update->physical_address & RMT_ADDRESS_MASK;
    bool lost = false;

    count = clamp(writer, count, 0, ADDRESS_END / RMT_PAGE_BYTES - first);
    for (uint64_t done = 0, within = 0, run; done < count; done += run, within += run) {
        within = within == period ? 0 : within;
        run = rmt_min(count - done, period - within);
        int admitted =
            update->kind != RMT_PAGES_UPDATE
                ? 1
                : rmt_windows_admit(&writer->windows, first + done, &run, !update->unmap);

        if (admitted < 0)
            return fail(writer, admitted);
        if (!admitted) {
            lost |= !update->unmap; /* What was never mapped need not be unmapped. */
            continue;
        }
        unsigned unit = run & ((1u << scale) - 1) ? 0 : scale;
        update->page_size = unit == scale ? page_size : RMT_PAGE_4K;
        update->page_count = rmt_min(run >> unit, RMT_MAX_PAGE_COUNT);
        run = update->page_count << unit;
        update->virtual_address = (first + done) * RMT_PAGE_BYTES;
        update->physical_address = physical ? physical + within * RMT_PAGE_BYTES : 0;
        if (!rmt_stream_reserve(&writer->stream))
            return drop(writer, RMT_DROP_STREAM_FULL);
        emit(writer, token, time);
    }
    return lost ? drop(writer, RMT_DROP_PAGE_TABLE_FULL) : 0;
}

static int put_page_update(struct rmt_writer *writer, const struct rmt_token *token, uint64_t time)
{
    static const uint8_t scales[] = {0, 0, 4, 6, 8, 9}; /* By enum rmt_page_size. */
    const struct rmt_page_table_update *update = &token->page_table_update;
    uint64_t physical = (update->physical_address & RMT_ADDRESS_MASK) / RMT_PAGE_BYTES;

    if ((unsigned)update->page_size > RMT_PAGE_2M || (unsigned)update->kind > RMT_PAGES_TRANSFER ||
        update->page_count > ADDRESS_END / RMT_PAGE_BYTES)
        return drop(writer, RMT_DROP_INVALID);

    unsigned scale = scales[update->page_size];
    uint64_t count = update->page_count << scale;
    if (!count || update->page_size == RMT_PAGE_UNMAPPED)
        return drop(writer, RMT_DROP_INVALID);
    if (physical && update->kind == RMT_PAGES_UPDATE && !update->unmap &&
        !is_in_segments(writer, physical, count))
        return drop(writer, RMT_DROP_PHYSICAL_RANGE);

    struct rmt_token piece = *token;
    return put_pages(writer, &piece, time, count, scale, UINT64_MAX);
}

/* RMV never checks physical pages for overlap, so every range gets the start of its segment. */
int rmt_writer_commit(struct rmt_writer *writer, uint64_t time, uint64_t address, uint64_t size,
                      enum rmt_heap heap)
{
    const struct rmt_writer_options *options = &writer->output.options;
    struct rmt_range physical = {0, UINT64_MAX};

    if (!size || (unsigned)heap > RMT_HEAP_NONE || failure(writer))
        return drop(writer, RMT_DROP_INVALID);
    if (heap == RMT_HEAP_INVISIBLE && !options->system.segments[heap].size)
        heap = RMT_HEAP_LOCAL;
    if (heap <= RMT_HEAP_INVISIBLE)
        physical = physical_pages(writer, heap);
    if (physical.start == physical.end)
        return drop(writer, RMT_DROP_PHYSICAL_RANGE);

    struct rmt_token token;
    token.type = RMT_TOKEN_PAGE_TABLE_UPDATE;
    token.page_table_update = (struct rmt_page_table_update){
        .virtual_address = address,
        .physical_address = physical.start * RMT_PAGE_BYTES,
        .page_size = RMT_PAGE_4K,
        .kind = RMT_PAGES_UPDATE,
        .process_id = options->process_id,
        .unmap = heap == RMT_HEAP_NONE,
    };
    uint64_t count =
        pages_in(clamp(writer, size, 0, RMT_MAX_ALLOCATION_BYTES) + address % RMT_PAGE_BYTES);
    return put_pages(writer, &token, to_units(writer, time), count, 0,
                     physical.end - physical.start);
}

/* ---- The rest of the interface -------------------------------------------------------------- */

int rmt_writer_put(struct rmt_writer *writer, const struct rmt_token *token)
{
    if (!rmt_stream_reserve(&writer->stream))
        return drop(writer, RMT_DROP_STREAM_FULL);

    uint64_t time = to_units(writer, token->time);
    switch (token->type) {
    case RMT_TOKEN_RESOURCE_CREATE:
        return put_create(writer, token, time);
    case RMT_TOKEN_RESOURCE_BIND:
        return put_bind(writer, token, time);
    case RMT_TOKEN_USERDATA:
        return put_userdata(writer, &token->userdata, time);
    case RMT_TOKEN_VIRTUAL_ALLOCATE:
        return put_allocate(writer, *token, time);
    case RMT_TOKEN_VIRTUAL_FREE:
        return put_free(writer, token, time);
    case RMT_TOKEN_PAGE_TABLE_UPDATE:
        return put_page_update(writer, token, time);
    case RMT_TOKEN_CPU_MAP:
        if (!room_at(writer, token->cpu_map.address))
            return drop(writer, RMT_DROP_NO_ALLOCATION);
        return emit(writer, token, time);
    case RMT_TOKEN_TIMESTAMP:
        rmt_stream_timestamp(&writer->stream, time);
        return 0;
    case RMT_TOKEN_TIME_DELTA:
        rmt_stream_advance(&writer->stream, time);
        return 0;
    default:
        return emit(writer, token, time);
    }
}

uint64_t rmt_writer_mark(struct rmt_writer *writer, uint64_t time, uint64_t unneeded)
{
    if (!rmt_stream_reserve(&writer->stream)) {
        drop(writer, RMT_DROP_STREAM_FULL);
        return 0;
    }
    if (unneeded && time < unneeded + RMT_UNIT_TICKS - RMT_LEAD_IN_TICKS)
        rmt_stream_take_back_step(&writer->stream, unneeded / RMT_UNIT_TICKS);

    const uint64_t units = to_units(writer, time);
    rmt_stream_step(&writer->stream, units);
    return units * RMT_UNIT_TICKS;
}

int rmt_writer_name_mark(struct rmt_writer *writer, uint64_t mark, const char *name)
{
    bool legacy = writer->output.options.container == RMT_CONTAINER_LEGACY;
    bool full = writer->snapshot_count == RMT_MAX_SNAPSHOTS;

    if (mark < RMT_LEAD_IN_TICKS || mark > writer->stream.now * RMT_UNIT_TICKS || failure(writer))
        return drop(writer, RMT_DROP_INVALID);
    if (full) {
        free((char *)writer->snapshots[0].name);
        memmove(writer->snapshots, writer->snapshots + 1,
                --writer->snapshot_count * sizeof *writer->snapshots);
    }

    /* An empty name would mark the snapshot as deleted. */
    name = name && *name ? name : "Snapshot";
    size_t capacity = legacy ? RMT_MAX_NAME_BYTES + 1 : RDF_SNAPSHOT_TIME;
    char *copy = malloc(capacity);
    if (!copy)
        return fail(writer, -ENOMEM);
    rmt_copy_text(copy, capacity, name, SIZE_MAX);
    writer->stream.clamped += strcmp(copy, name) != 0;
    writer->snapshots[writer->snapshot_count++] = (struct rmt_snapshot){copy, mark};
    return full ? drop(writer, RMT_DROP_OLDEST_SNAPSHOT) : 0;
}

int rmt_writer_snapshot(struct rmt_writer *writer, uint64_t time, const char *name)
{
    if (!rmt_stream_reserve(&writer->stream))
        return drop(writer, RMT_DROP_STREAM_FULL);

    /* The stream must last until the snapshot. */
    rmt_stream_advance(&writer->stream, to_units(writer, time));
    writer->stream.earliest++;
    return rmt_writer_name_mark(writer, writer->stream.now * RMT_UNIT_TICKS, name);
}

static bool is_valid_chunk(const struct rmt_chunk *chunk)
{
    size_t length = strnlen(chunk->name, sizeof chunk->name);

    for (size_t i = 0; i < length; i++) {
        if (chunk->name[i] < ' ' || chunk->name[i] > '~')
            return false;
    }
    return length && length < sizeof chunk->name && !rmt_is_standard_chunk(chunk->name) &&
           chunk->header_size <= RMT_MAX_CHUNK_HEADER_BYTES;
}

/* A legacy file's chunks share its 2 GiB with the stream, which they cannot interrupt. */
static bool make_legacy_room(struct rmt_writer *writer, uint64_t size)
{
    struct rmt_stream_writer *stream = &writer->stream;
    uint64_t bound = size + size / 128 + RMT_MAX_CHUNK_HEADER_BYTES + 256;

    if (size > RMT_MAX_STREAM_BYTES ||
        writer->legacy_chunk_bytes + bound + rmt_stream_size(stream) > RMT_MAX_STREAM_BYTES)
        return false;
    writer->legacy_chunk_bytes += bound;
    rmt_stream_shrink(stream, RMT_MAX_STREAM_BYTES - writer->legacy_chunk_bytes);
    if (rmt_stream_size(stream) > writer->preamble_size) {
        rmt_stream_close(stream);
        rmt_stream_flush(stream);
    }
    return true;
}

int rmt_writer_chunk(struct rmt_writer *writer, const struct rmt_chunk *chunk, const void *header,
                     const void *data, size_t size, enum rmt_packing packing)
{
    if (failure(writer))
        return failure(writer);
    if (!is_valid_chunk(chunk) || (unsigned)packing > RMT_PACK_COMPRESSED)
        return -EINVAL;
    if (writer->chunk_count == MAX_PRIVATE_CHUNKS ||
        (writer->output.options.container == RMT_CONTAINER_LEGACY &&
         !make_legacy_room(writer, size)))
        return -EFBIG;

    writer->chunk_count++;
    rmt_output_chunk(&writer->output, chunk, header, data, size, packing);
    return writer->output.error ? fail(writer, writer->output.error) : 0;
}

struct rmt_writer_stats rmt_writer_get_stats(const struct rmt_writer *writer)
{
    struct rmt_writer_stats stats = {rmt_stream_size(&writer->stream), writer->stream.clamped};

    memcpy(stats.dropped, writer->dropped, sizeof stats.dropped);
    return stats;
}

static void normalize_options(struct rmt_writer *writer, struct rmt_writer_options *options)
{
    struct rmt_adapter *adapter = &options->system.adapter;
    struct rmt_segment *local = &options->system.segments[RMT_HEAP_LOCAL];
    struct rmt_segment *invisible = &options->system.segments[RMT_HEAP_INVISIBLE];

    local->base = clamp(writer, local->base, 0, MAX_SEGMENT_BYTES);
    local->size = clamp(writer, local->size, 0, MAX_SEGMENT_BYTES);
    invisible->base = clamp(writer, invisible->base, 0, 2 * MAX_SEGMENT_BYTES);
    invisible->base = rmt_max(invisible->base, local->base + local->size);
    invisible->size = clamp(writer, invisible->size, 0, MAX_SEGMENT_BYTES);

    if (adapter->family < RMT_FAMILY_NAVI || adapter->family > INT32_MAX ||
        (adapter->family == RMT_FAMILY_MERGED_HEAPS && invisible->size))
        adapter->family = RMT_FAMILY_NAVI;
    if (adapter->memory_type >= RMT_MEMORY_TYPE_COUNT)
        adapter->memory_type = RMT_MEMORY_UNKNOWN;

    options->clock_mhz = clamp(writer, rmt_max(options->clock_mhz, 1), 1, MAX_CLOCK_MHZ);
    options->max_stream_bytes =
        options->max_stream_bytes
            ? clamp(writer, options->max_stream_bytes, MIN_STREAM_BYTES, RMT_MAX_STREAM_BYTES)
            : RMT_MAX_STREAM_BYTES;
}

int rmt_writer_open(struct rmt_writer **out, const struct rmt_io *io,
                    const struct rmt_writer_options *options)
{
    *out = NULL;
    if (!io->write || (options && (unsigned)options->container > RMT_CONTAINER_LEGACY))
        return -EINVAL;

    struct rmt_writer *writer = calloc(1, sizeof *writer);
    if (!writer)
        return -ENOMEM;
    writer->output.io = *io;
    if (options)
        writer->output.options = *options;
    normalize_options(writer, &writer->output.options);

    rmt_output_begin(&writer->output);
    int error = writer->output.error;
    if (error) {
        rmt_writer_close(&writer);
        return error;
    }
    rmt_stream_begin(&writer->stream, &writer->output);
    writer->preamble_size = rmt_stream_size(&writer->stream);
    *out = writer;
    return 0;
}

int rmt_writer_open_path(struct rmt_writer **out, const char *path,
                         const struct rmt_writer_options *options)
{
    struct rmt_path *file;
    int error = rmt_path_create(&file, path);

    *out = NULL;
    if (error)
        return error;

    struct rmt_io io = rmt_path_io(file);
    if ((error = rmt_writer_open(out, &io, options)))
        rmt_path_close(file);
    else
        (*out)->path = file;
    return error;
}

int rmt_writer_finish(struct rmt_writer *writer)
{
    if (failure(writer))
        return failure(writer);
    writer->finished = true;
    rmt_stream_close(&writer->stream);
    rmt_stream_flush(&writer->stream);
    for (size_t i = 0; i < writer->snapshot_count; i++)
        rmt_output_snapshot(&writer->output, writer->snapshots[i].name, writer->snapshots[i].time);
    rmt_output_end(&writer->output);
    if (writer->path && !writer->output.error)
        writer->output.error = rmt_path_commit(writer->path);
    return writer->output.error;
}

void rmt_writer_close(struct rmt_writer **handle)
{
    struct rmt_writer *writer = *handle;

    if (!writer)
        return;
    for (size_t i = 0; i < writer->snapshot_count; i++)
        free((char *)writer->snapshots[i].name);
    rmt_ranges_free(&writer->allocations);
    free(writer->windows.directories);
    rmt_output_free(&writer->output);
    rmt_path_close(writer->path);
    free(writer);
    *handle = NULL;
}
