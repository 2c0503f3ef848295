/* rmt_chaos FILE SEED COUNT [legacy]: calls the writer at random, with no regard for the rules. */
#include <stdlib.h>

#include "tests/unit/rmt/support.h"

/* Brings ids and addresses close enough together for tokens to meet. */
static void crowd(struct rmt_token *token, uint64_t *seed)
{
    uint64_t address =
        random_bits(seed, 6) * MIB + (random_bits(seed, 2) ? 0 : random_bits(seed, 20));
    uint32_t id = random_bits(seed, 6);

    if (token->type == RMT_TOKEN_VIRTUAL_ALLOCATE) {
        token->virtual_allocate.address = address;
        token->virtual_allocate.size %= 2 * MIB;
    } else if (token->type == RMT_TOKEN_VIRTUAL_FREE) {
        token->virtual_free.address = address;
    } else if (token->type == RMT_TOKEN_RESOURCE_BIND) {
        token->resource_bind.address = address;
        token->resource_bind.id = id;
    } else if (token->type == RMT_TOKEN_RESOURCE_CREATE) {
        token->resource_create.id = id;
    } else if (token->type == RMT_TOKEN_RESOURCE_DESTROY) {
        token->resource_destroy.id = id;
    } else if (token->type == RMT_TOKEN_RESOURCE_UPDATE) {
        token->resource_update.id = id;
    } else if (token->type == RMT_TOKEN_USERDATA) {
        token->userdata.id = id;
    }
}

int main(int argc, char **argv)
{
    struct rmt_writer_options options = usual_options(argc > 4);
    struct rmt_writer *writer;

    if (argc < 4 || rmt_writer_open_path(&writer, argv[1], &options))
        return 2;

    uint64_t seed = strtoull(argv[2], NULL, 0), count = strtoull(argv[3], NULL, 0);
    for (uint64_t i = 0; i < count; i++) {
        struct rmt_token token = random_token(&seed, true);

        token.time = i * 8 + random_bits(&seed, 6);
        if (token.type == RMT_TOKEN_PAGE_TABLE_UPDATE && random_bits(&seed, 8))
            token.page_table_update.page_count %= 64;
        else if (token.type == RMT_TOKEN_PAGE_TABLE_UPDATE)
            token.page_table_update.page_count %= 1 << 16;
        if (random_bits(&seed, 4))
            crowd(&token, &seed);
        rmt_writer_put(writer, &token);
        if (!random_bits(&seed, 4))
            rmt_writer_snapshot(writer, token.time, i % 2 ? "\xff" : "");
    }
    finish(writer);
    return 0;
}
