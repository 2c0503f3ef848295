/* Figures as people read them. The results are values, so one printf can take several. */
#pragma once

#include <stdint.h>

struct numeral {
    char text[32];
};

struct numeral show_bytes(uint64_t bytes); /* "777 B", "759.6 KiB", "1.50 GiB" */
struct numeral show_count(uint64_t count); /* "1,920,000" */
struct numeral show_duration(uint64_t ns); /* "12.3 ms", "4.56 s", "2 h 03 min" */
