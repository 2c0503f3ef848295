#include "analysis/symbols/stored.h"

#include <errno.h>
#include <stdlib.h>

#include "base/containers/hash.h"
#include "base/program/bytes.h"
#include "base/program/maps.h"

#define MAGIC "VKRMVSYM"
#define VERSION 1

struct stored_header {
    char magic[8];
    uint32_t version, record_size, count, text_size;
    uint64_t checksum;
};

struct stored_record {
    uint64_t binary, address;
    uint32_t function, file, line, zero;
};

_Static_assert(sizeof(struct stored_header) == 32 && sizeof(struct stored_record) == 32,
               "on-disk layout");

uint64_t stored_binary_key(const struct trace_code_module *module)
{
    uint64_t id = hash_bytes(0, module->build_id, module->segment.build_id_size);

    return hash_bytes(id, module->path, strlen(module->path));
}

static int compare_keys(uint64_t binary, uint64_t address, uint64_t other_binary,
                        uint64_t other_address)
{
    if (binary != other_binary)
        return binary < other_binary ? -1 : 1;
    return (address > other_address) - (address < other_address);
}

static struct stored_record record_at(const struct stored_symbols *stored, size_t index)
{
    struct stored_record record;

    memcpy(&record, stored->records + index * stored->record_size, sizeof record);
    return record;
}

static bool are_records_sound(const struct stored_symbols *stored, size_t text_size)
{
    struct stored_record last = {0};
    size_t depth = 0;

    for (size_t i = 0; i < stored->count; i++) {
        struct stored_record record = record_at(stored, i);
        int order = compare_keys(last.binary, last.address, record.binary, record.address);

        depth = order == 0 ? depth + 1 : 1;
        if (order > 0 || depth > MAX_INLINE_DEPTH || record.function >= text_size ||
            record.file >= text_size)
            return false;
        last = record;
    }
    return true;
}

int stored_symbols_parse(struct stored_symbols *out, const void *data, size_t size,
                         struct error *error)
{
    struct stored_header header;

    *out = (struct stored_symbols){0};
    if (size < sizeof header || memcmp(data, MAGIC, sizeof header.magic) != 0)
        return error_set(error, EBADMSG, "they have no header");
    memcpy(&header, data, sizeof header);
    if (header.version != VERSION)
        return error_set(error, ENOTSUP, "they are of version %u, and this vkrmv reads version %d",
                         header.version, VERSION);

    const unsigned char *body = (const unsigned char *)data + sizeof header;
    uint64_t record_bytes = (uint64_t)header.count * header.record_size;
    if (header.record_size < sizeof(struct stored_record) || header.text_size == 0 ||
        record_bytes + header.text_size != size - sizeof header)
        return error_set(error, EBADMSG, "their size is wrong");

    struct stored_symbols stored = {body, (const char *)body + record_bytes, header.record_size,
                                    header.count};
    if (stored.texts[header.text_size - 1] || !are_records_sound(&stored, header.text_size))
        return error_set(error, EBADMSG, "their records are damaged");
    if (hash_bytes(0, body, size - sizeof header) != header.checksum)
        return error_set(error, EBADMSG, "their checksum is wrong");
    *out = stored;
    return 0;
}

static const char *text_at(const struct stored_symbols *stored, uint32_t offset)
{
    return stored->texts[offset] ? stored->texts + offset : NULL;
}

bool stored_symbols_find(const struct stored_symbols *stored, uint64_t binary, uint64_t address,
                         struct inline_chain *chain)
{
    size_t low = 0, high = stored->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        struct stored_record record = record_at(stored, middle);

        if (compare_keys(record.binary, record.address, binary, address) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (chain->count = 0; low < stored->count; low++) {
        struct stored_record record = record_at(stored, low);

        if (record.binary != binary || record.address != address)
            break;
        chain->at[chain->count++] = (struct source_place){
            text_at(stored, record.function), text_at(stored, record.file), record.line};
    }
    return chain->count > 0;
}

/* Appends a text unless it is there already, and returns its offset. Only "" is at 0. */
static uint32_t add_text(struct bytes *texts, struct interner *offsets, const char *text)
{
    if (!text || !text[0])
        return 0;

    uint32_t *offset = intern_entry(offsets, text, strlen(text), sizeof *offset);
    if (!*offset) {
        *offset = texts->size;
        put_text(texts, text);
    }
    return *offset;
}

static int compare_entries(const void *left, const void *right)
{
    const struct stored_entry *a = left, *b = right;

    return compare_keys(a->binary, a->frames->offset, b->binary, b->frames->offset);
}

void *stored_symbols_build(struct stored_entry *entries, size_t count, size_t *size)
{
    struct stored_header header = {.version = VERSION, .record_size = sizeof(struct stored_record)};
    struct bytes out = {0}, texts = {0};
    struct interner offsets = {0};

    put_zeros(&out, sizeof header);
    put_text(&texts, "");
    if (count)
        qsort(entries, count, sizeof *entries, compare_entries);
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < entries[i].count; j++) {
            const struct symbol_frame *frame = &entries[i].frames[j];
            struct stored_record record = {entries[i].binary, frame->offset, .line = frame->line};

            record.function = add_text(&texts, &offsets, frame->function);
            record.file = add_text(&texts, &offsets, frame->file);
            put_bytes(&out, &record, sizeof record);
        }
        header.count += entries[i].count;
    }
    put_bytes(&out, texts.at, texts.size);

    memcpy(header.magic, MAGIC, sizeof header.magic);
    header.text_size = texts.size;
    header.checksum = hash_bytes(0, out.at + sizeof header, out.size - sizeof header);
    memcpy(out.at, &header, sizeof header);
    free(texts.at);
    intern_clear(&offsets);
    *size = out.size;
    return out.at;
}
