#include "rmt/system_info.h"

#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

#include "rmt/bytes.h"
#include "rmt/json.h"

#define TEXT_BYTES sizeof(((struct rmt_adapter *)0)->name)
#define MILLION 1000000

enum value_kind {
    TEXT,
    NUMBER,
    MILLIONS,
    WIDE_NUMBER,
    MEMORY_TYPE
};

/* Rows that share the start of a path are adjacent, so that they can be written in this order. */
static const struct value {
    const char *path;
    enum value_kind kind;
    size_t offset;
} values[] = {
#define IN(member) offsetof(struct rmt_system, member)
    {"gpus.0.name", TEXT, IN(adapter.name)},
    {"gpus.0.asic.ids.family", NUMBER, IN(adapter.family)},
    {"gpus.0.asic.ids.revision", NUMBER, IN(adapter.revision)},
    {"gpus.0.asic.ids.device", NUMBER, IN(adapter.device_id)},
    {"gpus.0.asic.engineClockHz.min", MILLIONS, IN(adapter.min_engine_mhz)},
    {"gpus.0.asic.engineClockHz.max", MILLIONS, IN(adapter.max_engine_mhz)},
    {"gpus.0.memory.type", MEMORY_TYPE, IN(adapter.memory_type)},
    {"gpus.0.memory.memOpsPerClock", NUMBER, IN(adapter.memory_ops_per_clock)},
    {"gpus.0.memory.busBitWidth", NUMBER, IN(adapter.bus_width)},
    {"gpus.0.memory.bandwidthBytesPerSec", MILLIONS, IN(adapter.bandwidth_mb_s)},
    {"gpus.0.memory.memClockHz.min", MILLIONS, IN(adapter.min_memory_mhz)},
    {"gpus.0.memory.memClockHz.max", MILLIONS, IN(adapter.max_memory_mhz)},
    {"cpus.0.name", TEXT, IN(host.cpu)},
    {"cpus.0.speed.max", NUMBER, IN(host.cpu_mhz)},
    {"cpus.0.numPhysicalCores", NUMBER, IN(host.physical_cores)},
    {"cpus.0.numLogicalCores", NUMBER, IN(host.logical_cores)},
    {"os.name", TEXT, IN(host.os)},
    {"os.memory.physical", WIDE_NUMBER, IN(host.ram_bytes)},
    {"driver.packagingVersion", TEXT, IN(host.driver)},
#undef IN
};

static char *put_text(char *to, const char *from)
{
    char text[TEXT_BYTES];

    rmt_copy_text(text, sizeof text, from, sizeof text);
    *to++ = '"';
    for (const char *at = text; *at; at++) {
        if ((uint8_t)*at < ' ' || *at == '"' || *at == '\\')
            to += sprintf(to, "\\u%04x", *at);
        else
            *to++ = *at;
    }
    *to++ = '"';
    return to;
}

static char *put_value(char *to, enum value_kind kind, const void *member)
{
    if (kind == TEXT)
        return put_text(to, member);

    uint64_t number = kind == WIDE_NUMBER ? *(const uint64_t *)member : *(const uint32_t *)member;
    if (kind == MEMORY_TYPE)
        return put_text(to, rmt_memory_type_name(number));
    return to + sprintf(to, "%" PRIu64, kind == MILLIONS ? number * MILLION : number);
}

/* Writes what lies between the value at path `from` and the one at `path`. The first has "" before
 * it, and the last has "" after it. */
static char *put_structure(char *to, const char *from, const char *path)
{
    size_t shared = 0;

    for (size_t i = 0; from[i] && from[i] == path[i]; i++)
        shared = from[i] == '.' ? i + 1 : shared;
    for (size_t i = strlen(from); i > shared; i--) {
        if (from[i - 1] == '.')
            *to++ = from[i] == '0' ? ']' : '}';
    }
    to = stpcpy(to, !*from ? "{" : *path ? "," : "}");
    for (path += shared; *path;) {
        int size = (int)strcspn(path, ".");

        if (*path != '0')
            to += sprintf(to, "\"%.*s\":", size, path);
        path += size;
        if (*path)
            *to++ = *++path == '0' ? '[' : '{';
    }
    return to;
}

size_t rmt_system_info_store(char to[RMT_SYSTEM_INFO_BOUND], const struct rmt_system *system)
{
    const char *previous = "";
    char *at = to;

    for (const struct value *value = values; value < values + RMT_COUNT_OF(values); value++) {
        at = put_structure(at, previous, value->path);
        at = put_value(at, value->kind, (const char *)system + value->offset);
        previous = value->path;
    }
    return put_structure(at, previous, "") - to;
}

static void load_value(void *member, enum value_kind kind, struct rmt_json json)
{
    uint64_t number = rmt_json_number(json);
    char text[2 * TEXT_BYTES];

    rmt_json_string(json, text, sizeof text);
    switch (kind) {
    case TEXT:
        rmt_copy_text(member, TEXT_BYTES, text, sizeof text);
        break;
    case WIDE_NUMBER:
        *(uint64_t *)member = number;
        break;
    case NUMBER:
    case MILLIONS:
        *(uint32_t *)member = rmt_min(kind == MILLIONS ? number / MILLION : number, UINT32_MAX);
        break;
    case MEMORY_TYPE:
        for (uint32_t type = 0; type < RMT_MEMORY_TYPE_COUNT; type++) {
            if (!strcasecmp(text, rmt_memory_type_name(type)))
                *(uint32_t *)member = type;
        }
    }
}

const char *rmt_system_info_load(struct rmt_system *system, const char *text, size_t size)
{
    struct rmt_json root = {text, text + size};
    const char *error = rmt_json_find_error(root);

    if (error)
        return error;

    struct rmt_json wrapped = rmt_json_find(root, "system");
    for (const struct value *value = values; value < values + RMT_COUNT_OF(values); value++) {
        load_value((char *)system + value->offset, value->kind,
                   rmt_json_find(wrapped.at ? wrapped : root, value->path));
    }
    return NULL;
}
