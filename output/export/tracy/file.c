/* The sections of a .tracy file in their order, and the LZ4 blocks that hold them. */
#include <stdlib.h>

#include "base/containers/arithmetic.h"
#include "base/system/clock.h"
#include "output/export/tracy/tracy.h"

#define BLOCK_SIZE 65536 /* What every block but the last must expand to. */
#define MAX_HEADER_TEXT 1023
#define EMPTY_SECTIONS_SIZE 2156 /* The sections that follow the stack frames, all empty. */

/* An LZ4 block of literals alone, which needs no compressor. */
static void write_block(FILE *stream, const unsigned char *data, size_t size)
{
    unsigned char head[4 + 1 + BLOCK_SIZE / 255 + 1];
    size_t length = 4;

    head[length++] = smaller(size, 15) << 4;
    for (ssize_t rest = (ssize_t)size - 15; rest >= 0; rest -= 255)
        head[length++] = smaller(rest, 255);

    uint32_t stored = length - 4 + size;
    memcpy(head, &stored, 4);
    fwrite(head, 1, length, stream);
    fwrite(data, 1, size, stream);
}

static void put_and_flush(void *data, const void *bytes, size_t size)
{
    struct tracy *tracy = data;
    struct bytes *out = &tracy->out;
    size_t done = 0;

    put_bytes(out, bytes, size);
    for (; out->size - done > BLOCK_SIZE; done += BLOCK_SIZE)
        write_block(tracy->job->stream, out->at + done, BLOCK_SIZE);
    out->size -= done;
    memmove(out->at, out->at + done, out->size);
}

static void put_items(struct tracy *tracy, struct spool *spool)
{
    int error = spool_drain(spool, put_and_flush, tracy);

    if (!tracy->error)
        tracy->error = error;
}

static void put_list(struct tracy *tracy, struct spool *spool)
{
    put_word(&tracy->out, spool->items);
    put_items(tracy, spool);
}

static void put_counted(struct bytes *out, const char *text, size_t limit)
{
    size_t length = strnlen(text, limit);

    put_word(out, length);
    put_bytes(out, text, length);
}

void tracy_put_string(struct bytes *out, uint64_t position, const char *text)
{
    put_word(out, position + 1);
    put_counted(out, text, SIZE_MAX);
}

static void put_header(struct tracy *tracy)
{
    const struct export_job *job = tracy->job;
    const struct trace_process *process = &job->capture->info.process;
    const struct trace_gpu *gpu = &job->capture->info.gpu;
    struct bytes *out = &tracy->out;
    char *host = new_text("OS: %s\nHost: %s\nCPU: %s\nGPU: %s\nDriver: %s\n", process->os,
                          process->host, process->cpu, gpu->name, gpu->driver);

    put_bytes(out, "tracy\0\14\0", 8);
    put_word(out, 0);                  /* The queue's delay. */
    put_word(out, 1);                  /* The timer's resolution, */
    put_bytes(out, &(double){1.0}, 8); /* and its nanoseconds a tick. */
    put_word(out, job->end->totals.now.time + 1);
    /* Tracy numbers frames from 1. */
    put_word(out, tracy->first_frame ? tracy->first_frame + 1 : 0);
    put_word(out, process->pid);
    put_zeros(out, 8 + 1 + 4 + 12 + 1); /* Sampling period; architecture, id, vendor; on demand. */
    put_counted(out, trace_info_name(&job->capture->info), MAX_HEADER_TEXT); /* Of the capture, */
    put_counted(out, process->name, MAX_HEADER_TEXT); /* and of the program. */
    put_word(out, process->start_realtime / NS_PER_SECOND);
    put_word(out, 0); /* The executable's date. */
    put_counted(out, host, MAX_HEADER_TEXT);
    put_zeros(out, 8 + 28); /* No topology, and no crash. */
    free(host);
}

/* One continuous set, without which Tracy's window aborts. */
static void put_frames(struct tracy *tracy)
{
    put_word(&tracy->out, 1);
    put_word(&tracy->out, 0);
    put_number(&tracy->out, true, 1);
    put_list(tracy, &tracy->frames);
}

/* The position of tracy_names[0] among the strings. Threads' names follow. */
static uint64_t first_name(const struct tracy *tracy)
{
    return tracy->strings.count + tracy->message_strings.items;
}

static void put_strings(struct tracy *tracy)
{
    struct bytes *out = &tracy->out;
    uint64_t position = first_name(tracy);

    put_word(out, position + LENGTH(tracy_names) + tracy->thread_count);
    for (size_t i = 0; i < tracy->strings.count; i++)
        tracy_put_string(out, i, tracy->strings.at[i]);
    put_items(tracy, &tracy->message_strings);
    for (size_t i = 0; i < LENGTH(tracy_names); i++)
        tracy_put_string(out, position++, tracy_names[i]);
    for (size_t i = 0; i < tracy->thread_count; i++)
        tracy_put_string(out, position++, export_thread_name(tracy->job, tracy->threads[i]->id));
}

/* Pools and plots are named by an id: their position in tracy_names plus 1. */
static void put_names(struct tracy *tracy)
{
    struct bytes *out = &tracy->out;
    uint64_t key = first_name(tracy) + 1;

    put_word(out, LENGTH(tracy_names));
    for (size_t i = 0; i < LENGTH(tracy_names); i++) {
        put_word(out, i + 1);
        put_word(out, key++);
    }
    put_word(out, tracy->thread_count);
    for (size_t i = 0; i < tracy->thread_count; i++) {
        put_word(out, tracy->threads[i]->id);
        put_word(out, key++);
    }
    put_word(out, 0); /* No names for threads of other processes. */

    put_word(out, tracy->thread_count + 1);
    put_word(out, 0);
    for (size_t i = 0; i < tracy->thread_count; i++)
        put_word(out, tracy->threads[i]->id);
    put_word(out, 0); /* No table of those either. */
}

/* Of source locations and locks, there is only the reserved location 0. */
static void put_messages_and_no_zones(struct tracy *tracy)
{
    put_word(&tracy->out, 0);
    put_word(&tracy->out, 1);
    put_zeros(&tracy->out, 5 * 8);
    put_list(tracy, &tracy->messages);
    put_word(&tracy->out, 1); /* The reserved entry for zones' extra data. */
    put_zeros(&tracy->out, 12 + 2 * 8);
}

static void put_threads(struct tracy *tracy)
{
    struct bytes *out = &tracy->out;

    put_word(out, tracy->thread_count);
    for (size_t i = 0; i < tracy->thread_count; i++) {
        const struct bytes *messages = &tracy->threads[i]->messages;

        put_word(out, tracy->threads[i]->id);
        put_zeros(out, 2 * 8 + 1 + 2 * 4); /* No zones, kernel samples or group; not a fiber. */
        put_word(out, messages->size / 4);
        for (size_t at = 0; at < messages->size; at += 4) {
            put_bytes(out, messages->at + at, 4);
            put_zeros(out, 4);
        }
        put_zeros(out, 2 * 8); /* No samples. */
    }
    put_zeros(out, 3 * 8); /* No GPU zones. */
}

static void put_plots(struct tracy *tracy)
{
    struct tracy_plot *plots = tracy->plots;
    struct bytes *out = &tracy->out;
    uint64_t count = 0;

    for (size_t i = 0; i < PLOT_COUNT; i++)
        count += plots[i].points.items > 0;
    put_word(out, count);
    for (size_t i = 0; i < PLOT_COUNT; i++) {
        if (plots[i].points.items == 0)
            continue;
        /* Stepped and filled. */
        put_bytes(out, (uint8_t[]){0, TRACY_PLOT_OF_BYTES, true, true}, 4);
        put_number(out, 0, 4); /* Any colour. */
        put_word(out, POOL_COUNT + i + 1);
        put_bytes(out, (double[]){plots[i].least, plots[i].most, plots[i].sum}, 3 * 8);
        put_list(tracy, &plots[i].points);
    }
}

static void put_pool(struct tracy *tracy, struct tracy_pool *pool, uint64_t name, uint64_t base)
{
    struct bytes *out = &tracy->out;

    put_word(out, name);
    put_word(out, pool->records.items);
    put_word(out, pool->records.items - pool->freed);
    put_word(out, pool->freed);
    put_items(tracy, &pool->records);
    put_word(out, base + pool->extent);
    put_word(out, base);
    put_word(out, pool->live_bytes);
    put_word(out, name);
}

static void put_pools(struct tracy *tracy)
{
    static struct tracy_pool empty;
    struct tracy_pool *pools = tracy->pools;
    uint64_t count = 1, records = 0;

    for (size_t i = 0; i < POOL_COUNT; i++) {
        count += pools[i].records.items > 0;
        records += pools[i].records.items;
    }
    put_word(&tracy->out, count);
    put_word(&tracy->out, records);
    put_pool(tracy, &empty, 0, 0); /* Tracy's memory window aborts without a default pool. */
    for (size_t i = 0; i < POOL_COUNT; i++) {
        if (pools[i].records.items)
            put_pool(tracy, &pools[i], i + 1, POOL_BASE(i));
    }
}

int tracy_write_file(struct tracy *tracy)
{
    fwrite("tr\375P\0\1", 1, 6, tracy->job->stream); /* LZ4, in one stream. */
    put_header(tracy);
    put_frames(tracy);
    put_strings(tracy);
    put_names(tracy);
    put_messages_and_no_zones(tracy);
    put_threads(tracy);
    put_plots(tracy);
    put_pools(tracy);
    put_list(tracy, &tracy->stacks);
    put_list(tracy, &tracy->stack_frames);
    put_zeros(&tracy->out, EMPTY_SECTIONS_SIZE);
    put_and_flush(tracy, NULL, 0);
    write_block(tracy->job->stream, tracy->out.at, tracy->out.size);
    free(tracy->out.at);
    return tracy->error;
}
