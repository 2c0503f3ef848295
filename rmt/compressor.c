#include "rmt/compressor.h"

#include <pthread.h>
#include <zstd.h>

#include "rmt/bytes.h"

#define LEVEL 1
/* A small hash table finds only near matches. That is faster, and 5% smaller for a stream of
 * resources, but 30% larger for one of allocations. So now and then both sizes are tried. */
#define SMALL_HASH_LOG 10
#define BATCHES_PER_TRIAL 16

struct rmt_compressor {
    ZSTD_CCtx *context;
    int hash_log; /* 0 for the level's own. */
    unsigned full_batches;

    pthread_t thread;
    bool running;
    const void *data;
    size_t size, result;

    /* With this much room, Zstandard packs a batch in one pass, without a copy of its own. */
    uint8_t frame[ZSTD_COMPRESSBOUND(RMT_BATCH_BYTES)];
    uint8_t copy[RMT_BATCH_BYTES]; /* Touched only for the thread. */
};

struct rmt_compressor *rmt_compressor_create(void)
{
    struct rmt_compressor *compressor = malloc(sizeof *compressor);

    if (!compressor)
        return NULL;
    memset(compressor, 0, offsetof(struct rmt_compressor, frame));
    if (!(compressor->context = ZSTD_createCCtx())) {
        free(compressor);
        return NULL;
    }
    ZSTD_CCtx_setParameter(compressor->context, ZSTD_c_compressionLevel, LEVEL);
    ZSTD_CCtx_setParameter(compressor->context, ZSTD_c_checksumFlag, 1);
    return compressor;
}

static size_t compress(struct rmt_compressor *compressor, int hash_log, size_t size)
{
    ZSTD_CCtx_setParameter(compressor->context, ZSTD_c_hashLog, hash_log);
    return ZSTD_compress2(compressor->context, compressor->frame, sizeof compressor->frame,
                          compressor->data, size);
}

static bool is_full(size_t size)
{
    return size > RMT_BATCH_BYTES / 2;
}

static void *run(void *data)
{
    struct rmt_compressor *compressor = data;
    size_t sample = compressor->size / 2;

    if (is_full(compressor->size) && compressor->full_batches++ % BATCHES_PER_TRIAL == 0) {
        size_t usual = compress(compressor, 0, sample);
        compressor->hash_log =
            compress(compressor, SMALL_HASH_LOG, sample) < usual ? SMALL_HASH_LOG : 0;
    }
    compressor->result = compress(compressor, compressor->hash_log, compressor->size);
    return NULL;
}

void rmt_compressor_start(struct rmt_compressor *compressor, const void *data, size_t size,
                          bool background)
{
    background = background && is_full(size);
    compressor->data = background ? memcpy(compressor->copy, data, size) : data;
    compressor->size = size;
    /* A thread for each batch costs about 2% of the work, and leaves nothing to synchronize. */
    compressor->running = background && !pthread_create(&compressor->thread, NULL, run, compressor);
    if (!compressor->running)
        run(compressor);
}

const void *rmt_compressor_result(struct rmt_compressor *compressor, size_t *size)
{
    if (compressor->running)
        pthread_join(compressor->thread, NULL);
    compressor->running = false;
    *size = compressor->result;
    /* Nothing else can go wrong when there is room. */
    return ZSTD_isError(compressor->result) ? NULL : compressor->frame;
}

void rmt_compressor_destroy(struct rmt_compressor *compressor)
{
    if (!compressor)
        return;
    if (compressor->running)
        pthread_join(compressor->thread, NULL);
    ZSTD_freeCCtx(compressor->context);
    free(compressor);
}
