/* Single tokens to bytes and back, with no state kept between them. */
#pragma once

#include "rmt/layout.h"

/* Each encoder returns the token's length. Those with `clamped` leave bits 4-7 zero, and add to it
 * the number of values that did not fit. `to` has room for RMT_TOKEN_REACH bytes. */

/* For RMT_PLAIN_TOKENS and RESOURCE_CREATE. Returns 0 for an unknown token or resource type. */
size_t rmt_encode(uint8_t *to, const struct rmt_token *token, uint64_t *clamped);
/* Needs room for rmt_userdata_bound() more bytes. The kind is at most 15. */
size_t rmt_encode_userdata(uint8_t *to, const struct rmt_userdata *userdata, uint64_t *clamped);
size_t rmt_userdata_bound(const struct rmt_userdata *userdata);

size_t rmt_encode_timestamp(uint8_t *to, uint64_t units, uint32_t frequency);
size_t rmt_encode_time_delta(uint8_t *to, uint64_t units);

static inline bool rmt_is_name(enum rmt_userdata_kind kind)
{
    return kind == RMT_USERDATA_NAME || kind == RMT_USERDATA_NAME_V2;
}

/* The length of the token at `from`, or 0 if there is no such type. RMT_TOKEN_REACH bytes must be
 * readable. If the stream ends early, the result is longer than what is left of it. */
size_t rmt_token_size(const uint8_t *from, unsigned version);

/* The stream's clock, in ticks, after the token at `from`. */
uint64_t rmt_token_time(const uint8_t *from, uint64_t before);

struct rmt_pool_sizes {
    struct rmt_pool_size entries[255];
};

/* Fills in the type and its member from a whole token, which is followed by RMT_TOKEN_REACH
 * readable bytes. The result points into `from` and `pool`. False if userdata is too short. */
bool rmt_decode(struct rmt_token *token, const uint8_t *from, unsigned version,
                struct rmt_pool_sizes *pool);
