#include "layer/gpu/fdinfo.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/containers/array.h"

/* A search looks at every descriptor, and Wine can hold tens of thousands. So searches are spaced
 * out to look at about this many for each read. */
#define DESCRIPTORS_PER_READ 128

enum total {
    RESIDENT_VRAM,
    RESIDENT_GTT,
    OLD_RESIDENT_VRAM, /* Newer amdgpu prints these as well as the two above. */
    OLD_RESIDENT_GTT,
    EVICTED_VRAM,
    REQUESTED_VRAM,
    CLIENT_ID,
    TOTAL_COUNT,
};

/* A key may be followed by the number of its region, as in drm-resident-vram0. */
static const struct {
    const char *key;
    enum total total;
} keys[] = {
    {"drm-client-id", CLIENT_ID},           {"drm-resident-vram", RESIDENT_VRAM}, /* amdgpu, xe */
    {"drm-resident-local", RESIDENT_VRAM},                                        /* i915 */
    {"drm-resident-gtt", RESIDENT_GTT},                                           /* amdgpu, xe */
    {"drm-resident-system", RESIDENT_GTT},                                        /* i915, xe */
    {"drm-resident-memory", RESIDENT_GTT}, /* Drivers of GPUs with no memory of their own. */
    {"drm-memory-vram", OLD_RESIDENT_VRAM}, {"drm-memory-gtt", OLD_RESIDENT_GTT},
    {"amd-evicted-vram", EVICTED_VRAM},     {"amd-requested-vram", REQUESTED_VRAM},
};

/* Parses a number and its optional unit, up to the end of the line. */
static bool parse_value(const char *text, uint64_t *value)
{
    static const char *const units[] = {"\n", " KiB\n", " MiB\n", " GiB\n"};
    char *unit;

    text += strspn(text, " \t");
    errno = 0;
    uint64_t number = strtoull(text, &unit, 10);

    if (!isdigit((unsigned char)*text) || errno)
        return false;
    for (size_t i = 0; i < LENGTH(units); i++) {
        if (strcmp(unit, units[i]) == 0)
            return !__builtin_mul_overflow(number, UINT64_C(1) << (10 * i), value);
    }
    return false;
}

/* Returns what follows the colon if `line` has this key, else NULL. */
static const char *value_of(const char *line, const char *key)
{
    size_t length = strlen(key);

    if (strncmp(line, key, length) != 0)
        return NULL;
    length += strspn(line + length, "0123456789");
    return line[length] == ':' ? line + length + 1 : NULL;
}

bool fdinfo_parse(FILE *text, struct fdinfo_client *client)
{
    uint64_t totals[TOTAL_COUNT] = {0};
    bool seen[TOTAL_COUNT] = {0}, starts_line = true;
    char line[128];

    for (; fgets(line, sizeof(line), text); starts_line = strchr(line, '\n')) {
        for (size_t i = 0; starts_line && i < LENGTH(keys); i++) {
            const char *rest = value_of(line, keys[i].key);
            uint64_t value;

            if (rest && parse_value(rest, &value)) {
                totals[keys[i].total] += value;
                seen[keys[i].total] = true;
            }
        }
    }

    bool current = seen[RESIDENT_VRAM] || seen[RESIDENT_GTT];
    bool resident = current || seen[OLD_RESIDENT_VRAM] || seen[OLD_RESIDENT_GTT];

    *client = (struct fdinfo_client){
        .id = totals[CLIENT_ID],
        .present = (resident ? TRACE_SAMPLE_RESIDENT : 0) |
                   (seen[EVICTED_VRAM] ? TRACE_SAMPLE_EVICTED : 0),
        .resident_vram = totals[current ? RESIDENT_VRAM : OLD_RESIDENT_VRAM],
        .resident_gtt = totals[current ? RESIDENT_GTT : OLD_RESIDENT_GTT],
        .evicted_vram = totals[EVICTED_VRAM],
    };
    /* From Linux 6.14, amd-evicted-vram leaves out a buffer that may also lie in GTT, as all of
     * RADV's may. */
    if (resident && seen[REQUESTED_VRAM]) {
        client->present |= TRACE_SAMPLE_EVICTED;
        if (totals[REQUESTED_VRAM] > client->resident_vram + client->evicted_vram)
            client->evicted_vram = totals[REQUESTED_VRAM] - client->resident_vram;
    }
    return seen[CLIENT_ID];
}

/* The link is read first because fstat on one of the program's network files could block. */
static bool is_gpu(const struct fdinfo_reader *reader, int fd)
{
    static const char folder[] = "/dev/dri/";
    char path[32], target[sizeof(folder) - 1];
    struct stat status;

    snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
    return readlink(path, target, sizeof(target)) == sizeof(target) &&
           memcmp(target, folder, sizeof(target)) == 0 && fstat(fd, &status) == 0 &&
           S_ISCHR(status.st_mode) &&
           (status.st_rdev == reader->render || status.st_rdev == reader->primary);
}

static void search(struct fdinfo_reader *reader)
{
    DIR *folder = opendir("/proc/self/fd");
    unsigned examined = 0;

    reader->count = 0;
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder)); examined++) {
        int fd = (int)strtol(entry->d_name, NULL, 10);

        if (entry->d_name[0] == '.' || !is_gpu(reader, fd))
            continue;
        if (reader->count < FDINFO_MAX_DESCRIPTORS)
            reader->descriptors[reader->count] = fd;
        reader->count++;
    }
    closedir(folder);
    reader->reads_until_search = examined / DESCRIPTORS_PER_READ;
}

static bool needs_search(const struct fdinfo_reader *reader)
{
    for (unsigned i = 0; i < reader->count && i < FDINFO_MAX_DESCRIPTORS; i++) {
        if (!is_gpu(reader, reader->descriptors[i]))
            return true;
    }
    return reader->reads_until_search == 0;
}

static bool read_client(int fd, struct fdinfo_client *client)
{
    char path[32];

    snprintf(path, sizeof(path), "/proc/self/fdinfo/%d", fd);

    FILE *text = fopen(path, "re");

    if (!text)
        return false;

    bool parsed = fdinfo_parse(text, client) && !ferror(text);

    fclose(text);
    return parsed;
}

static bool contains(const uint64_t *ids, unsigned count, uint64_t id)
{
    for (unsigned i = 0; i < count; i++) {
        if (ids[i] == id)
            return true;
    }
    return false;
}

void fdinfo_read(struct fdinfo_reader *reader, struct trace_sample *sample)
{
    uint64_t ids[FDINFO_MAX_DESCRIPTORS];
    struct trace_sample sum = *sample;

    if (!reader->render && !reader->primary)
        return;
    if (needs_search(reader))
        search(reader);
    else
        reader->reads_until_search--;

    /* A sum that lacks a client would be a wrong figure, so it is all of them or nothing. */
    if (reader->count > FDINFO_MAX_DESCRIPTORS)
        return;
    for (unsigned i = 0; i < reader->count; i++) {
        struct fdinfo_client client;

        if (!read_client(reader->descriptors[i], &client))
            return;
        ids[i] = client.id;
        if (contains(ids, i, client.id))
            continue;
        sum.present |= client.present;
        sum.resident_vram += client.resident_vram;
        sum.resident_gtt += client.resident_gtt;
        sum.evicted_vram += client.evicted_vram;
    }
    *sample = sum;
}
