#include "rmt/container.h"

#include "rmt/bytes.h"

void rmt_entry_store(uint8_t *to, const struct rmt_entry *entry)
{
    memset(to, 0, RDF_ENTRY_BYTES);
    memcpy(to, entry->name, strlen(entry->name));
    to[RDF_ENTRY_COMPRESSION] = entry->compression;
    rmt_store32(to + RDF_ENTRY_VERSION, entry->version);
    rmt_store64(to + RDF_ENTRY_HEADER_OFFSET, entry->header_offset);
    rmt_store64(to + RDF_ENTRY_HEADER_SIZE, entry->header_size);
    rmt_store64(to + RDF_ENTRY_DATA_OFFSET, entry->offset);
    rmt_store64(to + RDF_ENTRY_STORED_SIZE, entry->stored_size);
    rmt_store64(to + RDF_ENTRY_FULL_SIZE, entry->compression ? entry->size : 0);
}

void rmt_entry_load(struct rmt_entry *entry, const uint8_t *from)
{
    *entry = (struct rmt_entry){
        .compression = from[RDF_ENTRY_COMPRESSION],
        .version = rmt_load32(from + RDF_ENTRY_VERSION),
        .header_offset = rmt_load64(from + RDF_ENTRY_HEADER_OFFSET),
        .header_size = rmt_load64(from + RDF_ENTRY_HEADER_SIZE),
        .offset = rmt_load64(from + RDF_ENTRY_DATA_OFFSET),
        .stored_size = rmt_load64(from + RDF_ENTRY_STORED_SIZE),
    };
    entry->size = entry->compression ? rmt_load64(from + RDF_ENTRY_FULL_SIZE) : entry->stored_size;
    /* Names end up in messages, so they are kept printable. */
    for (size_t i = 0; i < RMT_MAX_CHUNK_NAME_BYTES && from[i]; i++)
        entry->name[i] = (char)(from[i] >= ' ' && from[i] <= '~' ? from[i] : '?');
}

bool rmt_is_standard_chunk(const char *name)
{
    static const char *const names[] = {
        RDF_SYSTEM_INFO, RDF_ADAPTER,        RDF_SEGMENTS,         RDF_TOKENS,
        RDF_SNAPSHOT,    RDF_SNAPSHOT_INDEX, RDF_DRIVER_OVERRIDES,
    };

    for (size_t i = 0; i < RMT_COUNT_OF(names); i++) {
        if (!strcmp(name, names[i]))
            return true;
    }
    return false;
}

/* In struct rmt_adapter too, the numbers follow the name without a gap. */
_Static_assert(sizeof(struct rmt_adapter) == RMT_ADAPTER_BYTES, "the same layout as in a file");

/* RMV reads this one number in MiB a second. */
#define BANDWIDTH_OFFSET offsetof(struct rmt_adapter, bandwidth_mb_s)
#define MEBIBYTE (UINT64_C(1) << 20)
#define MEGABYTE UINT64_C(1000000)

static uint32_t convert_unit(uint32_t value, uint64_t from, uint64_t to)
{
    return rmt_min((value * from + to / 2) / to, UINT32_MAX);
}

void rmt_adapter_store(uint8_t *to, const struct rmt_adapter *adapter)
{
    memset(to, 0, sizeof adapter->name);
    rmt_copy_text((char *)to, sizeof adapter->name, adapter->name, sizeof adapter->name);
    for (size_t at = sizeof adapter->name; at < RMT_ADAPTER_BYTES; at += 4)
        rmt_store32(to + at, *(const uint32_t *)((const char *)adapter + at));
    rmt_store32(to + BANDWIDTH_OFFSET, convert_unit(adapter->bandwidth_mb_s, MEGABYTE, MEBIBYTE));
}

void rmt_adapter_load(struct rmt_adapter *adapter, const uint8_t *from)
{
    rmt_copy_text(adapter->name, sizeof adapter->name, from, sizeof adapter->name);
    for (size_t at = sizeof adapter->name; at < RMT_ADAPTER_BYTES; at += 4)
        *(uint32_t *)((char *)adapter + at) = rmt_load32(from + at);
    adapter->bandwidth_mb_s = convert_unit(adapter->bandwidth_mb_s, MEBIBYTE, MEGABYTE);
}
