/* Writes and reads the JSON of RDF's SystemInfo chunk. */
#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

#include "rmt/bytes.h"
#include "rmt/container.h"
#include "rmt/json.h"

#define TEXT_BYTES sizeof(((struct rmt_adapter *)0)->name)
#define MILLION UINT64_C(1000000)

struct json_string {
    char text[6 * TEXT_BYTES]; /* An escape takes six bytes. */
};

static struct json_string escape(const char *from)
{
    struct json_string result = {""};
    char text[TEXT_BYTES], *to = result.text;

    rmt_copy_text(text, sizeof text, from, sizeof text);
    for (const char *at = text; *at; at++) {
        if ((uint8_t)*at < ' ' || *at == '"' || *at == '\\')
            to += sprintf(to, "\\u%04x", *at);
        else
            *to++ = *at;
    }
    return result;
}

char *rmt_system_info_store(const struct rmt_system *system)
{
    const struct rmt_adapter *gpu = &system->adapter;
    const struct rmt_host *host = &system->host;
    char *json;
    int length = asprintf(
        &json,
        "{\"gpus\":[{\"name\":\"%s\","
        "\"asic\":{\"ids\":{\"family\":%u,\"revision\":%u,\"device\":%u},"
        "\"engineClockHz\":{\"min\":%" PRIu64 ",\"max\":%" PRIu64 "}},"
        "\"memory\":{\"type\":\"%s\",\"memOpsPerClock\":%u,\"busBitWidth\":%u,"
        "\"bandwidthBytesPerSec\":%" PRIu64 ","
        "\"memClockHz\":{\"min\":%" PRIu64 ",\"max\":%" PRIu64 "}}}],"
        "\"cpus\":[{\"name\":\"%s\",\"speed\":{\"max\":%u},"
        "\"numPhysicalCores\":%u,\"numLogicalCores\":%u}],"
        "\"os\":{\"name\":\"%s\",\"memory\":{\"physical\":%" PRIu64 "}},"
        "\"driver\":{\"packagingVersion\":\"%s\"}}",
        escape(gpu->name).text, gpu->family, gpu->revision, gpu->device_id,
        gpu->min_engine_mhz * MILLION, gpu->max_engine_mhz * MILLION,
        rmt_memory_type_name(gpu->memory_type), gpu->memory_ops_per_clock, gpu->bus_width,
        gpu->bandwidth_mb_s * MILLION, gpu->min_memory_mhz * MILLION, gpu->max_memory_mhz * MILLION,
        escape(host->cpu).text, host->cpu_mhz, host->physical_cores, host->logical_cores,
        escape(host->os).text, host->ram_bytes, escape(host->driver).text);

    return length < 0 ? NULL : json;
}

static uint32_t get_number(struct rmt_json root, const char *path, uint64_t unit)
{
    return rmt_min(rmt_json_number(rmt_json_find(root, path)) / unit, UINT32_MAX);
}

static void get_text(struct rmt_json root, const char *path, char to[TEXT_BYTES])
{
    char text[2 * TEXT_BYTES];

    rmt_json_string(rmt_json_find(root, path), text, sizeof text);
    rmt_copy_text(to, TEXT_BYTES, text, sizeof text);
}

const char *rmt_system_info_load(struct rmt_system *system, const char *text, size_t size)
{
    struct rmt_adapter *gpu = &system->adapter;
    struct rmt_host *host = &system->host;
    struct rmt_json root = {text, text + size};
    const char *error = rmt_json_find_error(root);
    char memory_type[TEXT_BYTES];

    if (error)
        return error;
    if (rmt_json_find(root, "system").at)
        root = rmt_json_find(root, "system");

    get_text(root, "gpus.0.name", gpu->name);
    gpu->family = get_number(root, "gpus.0.asic.ids.family", 1);
    gpu->revision = get_number(root, "gpus.0.asic.ids.revision", 1);
    gpu->device_id = get_number(root, "gpus.0.asic.ids.device", 1);
    gpu->min_engine_mhz = get_number(root, "gpus.0.asic.engineClockHz.min", MILLION);
    gpu->max_engine_mhz = get_number(root, "gpus.0.asic.engineClockHz.max", MILLION);
    gpu->memory_ops_per_clock = get_number(root, "gpus.0.memory.memOpsPerClock", 1);
    gpu->bus_width = get_number(root, "gpus.0.memory.busBitWidth", 1);
    gpu->bandwidth_mb_s = get_number(root, "gpus.0.memory.bandwidthBytesPerSec", MILLION);
    gpu->min_memory_mhz = get_number(root, "gpus.0.memory.memClockHz.min", MILLION);
    gpu->max_memory_mhz = get_number(root, "gpus.0.memory.memClockHz.max", MILLION);
    get_text(root, "gpus.0.memory.type", memory_type);
    for (uint32_t type = 0; type < RMT_MEMORY_TYPE_COUNT; type++) {
        if (!strcasecmp(memory_type, rmt_memory_type_name(type)))
            gpu->memory_type = type;
    }

    get_text(root, "cpus.0.name", host->cpu);
    host->cpu_mhz = get_number(root, "cpus.0.speed.max", 1);
    host->physical_cores = get_number(root, "cpus.0.numPhysicalCores", 1);
    host->logical_cores = get_number(root, "cpus.0.numLogicalCores", 1);
    get_text(root, "os.name", host->os);
    host->ram_bytes = rmt_json_number(rmt_json_find(root, "os.memory.physical"));
    get_text(root, "driver.packagingVersion", host->driver);
    return NULL;
}
