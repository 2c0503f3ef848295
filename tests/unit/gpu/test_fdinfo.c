#include <fcntl.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <amdgpu_drm.h>
#include <xf86drm.h>

#include "layer/gpu/fdinfo.h"
#include "tests/unit/gpu/common.h"

#define CLIENT "pos:\t0\ndrm-client-id:\t7\n"
#define BOTH (TRACE_SAMPLE_RESIDENT | TRACE_SAMPLE_EVICTED)

static bool parse(const char *text, struct fdinfo_client *client)
{
    FILE *file = fmemopen((void *)text, strlen(text), "r");

    assert_non_null(file);

    bool parsed = fdinfo_parse(file, client);

    fclose(file);
    return parsed;
}

static void assert_parses(const char *text, uint64_t present, uint64_t vram, uint64_t gtt,
                          uint64_t evicted)
{
    struct fdinfo_client client;

    assert_true(parse(text, &client));
    assert_int_equal(client.id, 7);
    assert_int_equal(client.present, present);
    assert_int_equal(client.resident_vram, vram);
    assert_int_equal(client.resident_gtt, gtt);
    assert_int_equal(client.evicted_vram, evicted);
}

static void older_amdgpu_keys_are_read(void **state)
{
    assert_parses(CLIENT "drm-memory-vram:\t2048 KiB\ndrm-memory-gtt: \t12 KiB\n"
                         "drm-memory-cpu: \t8 KiB\namd-memory-visible-vram:\t4 KiB\n"
                         "amd-evicted-vram:\t16 KiB\namd-evicted-visible-vram:\t4 KiB\n",
                  BOTH, 2 * MIB, 12 * KIB, 16 * KIB);
}

static void old_and_new_keys_together_count_once(void **state)
{
    assert_parses(CLIENT "drm-total-vram:\t9 MiB\ndrm-resident-vram:\t2 MiB\ndrm-resident-gtt:\t0\n"
                         "drm-memory-vram:\t2048 KiB\ndrm-memory-gtt: \t0 KiB\n",
                  TRACE_SAMPLE_RESIDENT, 2 * MIB, 0, 0);
}

static void evicted_is_at_least_requested_less_resident(void **state)
{
#define SPILL CLIENT "drm-resident-vram:\t2 MiB\namd-requested-vram:\t"
    assert_parses(SPILL "5120 KiB\namd-evicted-vram:\t0 KiB\n", BOTH, 2 * MIB, 0, 3 * MIB);
    assert_parses(SPILL "5120 KiB\namd-evicted-vram:\t4096 KiB\n", BOTH, 2 * MIB, 0, 4 * MIB);
    assert_parses(SPILL "1024 KiB\n", BOTH, 2 * MIB, 0, 0);
    assert_parses(CLIENT "amd-requested-vram:\t1024 KiB\n", 0, 0, 0, 0);
}

static void numbered_regions_are_summed(void **state)
{
    assert_parses(CLIENT "drm-resident-vram0:\t1 GiB\ndrm-resident-vram1:\t512\n"
                         "drm-resident-system0:\t4 KiB\ndrm-resident-stolen-system0:\t8 KiB\n",
                  TRACE_SAMPLE_RESIDENT, GIB + 512, 4 * KIB, 0);
}

static void values_that_are_not_understood_are_absent(void **state)
{
    assert_parses(CLIENT "drm-resident-vram:\t5 kB\ndrm-resident-gtt:\t-1\ndrm-memory-vram:\n"
                         "drm-memory-gtt:\t99999999999999999999\n"
                         "amd-evicted-vram:\t18446744073709551615 KiB\ndrm-resident-vram:\t12",
                  0, 0, 0, 0);
}

/* A program can choose its drm-client-name. */
static void a_key_inside_a_long_line_is_no_key(void **state)
{
    char text[512];

    for (int padding = 90; padding < 270; padding++) {
        snprintf(text, sizeof(text), CLIENT "drm-client-name:%*sdrm-memory-vram:1\n", padding, "");
        assert_parses(text, 0, 0, 0, 0);
    }
}

static void a_text_with_no_client_is_refused(void **state)
{
    assert_false(parse("pos:\t0\ndrm-memory-vram:\t4 KiB\n", &(struct fdinfo_client){0}));
}

/* Opens the simulated node and allocates VRAM there. */
static int open_client(const char *path, uint64_t bytes)
{
    union drm_amdgpu_gem_create create = {{.bo_size = bytes, .domains = AMDGPU_GEM_DOMAIN_VRAM}};
    int fd = open(path, O_RDWR | O_CLOEXEC);

    assert_int_equal(drmCommandWriteRead(fd, DRM_AMDGPU_GEM_CREATE, &create, sizeof(create)), 0);
    return fd;
}

/* Returns the resident VRAM, or -1 if there is no figure. */
static int64_t resident(struct fdinfo_reader *reader)
{
    struct trace_sample sample = {0};

    fdinfo_read(reader, &sample);
    return sample.present & TRACE_SAMPLE_RESIDENT ? (int64_t)sample.resident_vram : -1;
}

static void each_client_of_the_gpu_counts_once(void **state)
{
    struct fdinfo_reader reader = {makedev(226, 128), makedev(226, 0)};
    struct fdinfo_reader other_gpu = {makedev(226, 129), makedev(226, 1)};
    int first = open_client("/dev/dri/renderD128", MIB), copy = dup(first);

    assert_int_equal(resident(&reader), MIB);

    int second = open_client("/dev/dri/card0", 2 * MIB);

    assert_int_equal(resident(&reader), 3 * MIB);
    assert_int_equal(resident(&other_gpu), -1);
    close(first);
    assert_int_equal(resident(&reader), 3 * MIB);
    close(copy);
    assert_int_equal(resident(&reader), 2 * MIB);
    close(second);
    assert_int_equal(resident(&reader), -1);
}

static void among_many_descriptors_searches_are_rare_but_changes_are_seen(void **state)
{
    struct fdinfo_reader reader = {makedev(226, 128)};
    int first = open_client("/dev/dri/renderD128", MIB), others[600], reads = 0;

    for (size_t i = 0; i < LENGTH(others); i++)
        others[i] = dup(STDERR_FILENO);
    assert_int_equal(resident(&reader), MIB);

    int second = open_client("/dev/dri/renderD128", 2 * MIB);

    while (resident(&reader) == MIB && reads < 100)
        reads++;
    assert_in_range(reads, 1, 8);

    /* The number now means another file. */
    assert_int_equal(dup2(STDERR_FILENO, first), first);
    assert_int_equal(resident(&reader), 2 * MIB);

    close(first);
    close(second);
    for (size_t i = 0; i < LENGTH(others); i++)
        close(others[i]);
}

static void too_many_clients_give_no_figure_rather_than_part_of_one(void **state)
{
    struct fdinfo_reader reader = {makedev(226, 128)};
    int clients[FDINFO_MAX_DESCRIPTORS + 1];

    for (size_t i = 0; i < LENGTH(clients); i++)
        clients[i] = open_client("/dev/dri/renderD128", MIB);
    assert_int_equal(resident(&reader), -1);
    close(clients[0]);
    assert_int_equal(resident(&reader), FDINFO_MAX_DESCRIPTORS * MIB);
    for (size_t i = 1; i < LENGTH(clients); i++)
        close(clients[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(older_amdgpu_keys_are_read),
        cmocka_unit_test(old_and_new_keys_together_count_once),
        cmocka_unit_test(evicted_is_at_least_requested_less_resident),
        cmocka_unit_test(numbered_regions_are_summed),
        cmocka_unit_test(values_that_are_not_understood_are_absent),
        cmocka_unit_test(a_key_inside_a_long_line_is_no_key),
        cmocka_unit_test(a_text_with_no_client_is_refused),
        cmocka_unit_test(each_client_of_the_gpu_counts_once),
        cmocka_unit_test(among_many_descriptors_searches_are_rare_but_changes_are_seen),
        cmocka_unit_test(too_many_clients_give_no_figure_rather_than_part_of_one),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
