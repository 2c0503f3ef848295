#include "base/text/size.h"

#include <inttypes.h>
#include <stdio.h>

#include "tests/unit/settings/support.h"

#define MIB (UINT64_C(1) << 20)

static void reads_sizes_as_people_type_them(void **state)
{
    static const struct {
        const char *text;
        uint64_t bytes;
    } cases[] = {
        {"0", 0},
        {"4096", 4096},
        {" +12 B\r", 12},
        {"1 byte", 1},
        {"4096.0", 4096},
        {"512MB", 512000000},
        {"512mb", 512000000},
        {"512MiB", 512 * MIB},
        {"512Mi", 512 * MIB},
        {"2g", 2048 * MIB},
        {"1k", 1024},
        {"1kB", 1000},
        {"3T", MIB * MIB * 3},
        {"2 megabytes", 2000000},
        {"2 Mebibytes", 2 * MIB},
        {"64\u00a0MiB", 64 * MIB},
        {"1.5 GiB", 1536 * MIB},
        {"1,5 GiB", 1536 * MIB},
        {".5m", MIB / 2},
        {"0,125 MiB", MIB / 8},
        {"1.125 GiB", 1152 * MIB},
        {"0.1 KiB", 102},
        {"0.7 KiB", 717},
        {"1024,500 kB", 1024500},
        {"0.99999999999999999999999999999 MiB", MIB},
        {"1,500", 1500},
        {"1,500,000 bytes", 1500000},
        {"1.500.000", 1500000},
        {"1 500 MB", 1500000000},
        {"1\u202f500", 1500},
        {"1'500", 1500},
        {"1_048_576", MIB},
        {"1,500.5 kB", 1500500},
        {"1.500,5 kB", 1500500},
        {"18446744073709551615", UINT64_MAX},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        uint64_t bytes = 7;
        const char *problem = size_parse(cases[i].text, &bytes);

        if (problem || bytes != cases[i].bytes)
            fail_msg("\"%s\" gave %" PRIu64 " (%s)", cases[i].text, bytes, problem ? problem : "");
    }
}

static void refuses_the_rest_with_the_reason(void **state)
{
    static const char *const cases[][2] = {
        {"1,500 MB", "ambiguous"},
        {"12,345k", "ambiguous"},
        {"1.500", "ambiguous"},
        {"", "not a size"},
        {"MiB", "not a size"},
        {"lots", "not a size"},
        {"1.2.3", "not a size"},
        {"12 34", "not a size"},
        {"1,50,000", "not a size"},
        {"1,000 000", "not a size"},
        {"1,000,00 kB", "not a size"},
        {"-1", "negative"},
        {"1.5", "fraction"},
        {"5 pages", "unit"},
        {"1e6", "unit"},
        {"0x10", "unit"},
        {"5 Mbit", "unit"},
        {"5 MiB each", "unit"},
        {"10%", "unit"},
        {"18446744073709551616", "too large"},
        {"16777216 TiB", "too large"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        uint64_t bytes = 7;
        const char *problem = size_parse(cases[i][0], &bytes);

        if (!problem)
            fail_msg("\"%s\" was accepted", cases[i][0]);
        assert_contains(problem, cases[i][1]);
        assert_int_equal(bytes, 7);
    }
}

/* A budget copied from a report, with enough digits, must name the very same byte. */
static void fractions_are_exact(void **state)
{
    for (int round = 0; round < 2000; round++) {
        uint64_t expected = random_below(UINT64_C(1) << 44), bytes = 0;
        char text[64];

        snprintf(text, sizeof(text), "%.12f GiB", (double)expected / (1 << 30));
        assert_null(size_parse(text, &bytes));
        assert_int_equal(bytes, expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_sizes_as_people_type_them),
        cmocka_unit_test(refuses_the_rest_with_the_reason),
        cmocka_unit_test(fractions_are_exact),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
