/* Sizes as people type them. */
#pragma once

#include <stdint.h>

/* Reads `4096`, `512MB`, `1.5 GiB`, `1,5 GiB`, `2g` or `1,500,000 bytes`, in any letter case and
 * whatever the locale. As in GNU coreutils, KiB, MiB, GiB, TiB and the bare letters K, M, G, T are
 * powers of 1024, and kB, MB, GB, TB powers of 1000. A fraction is rounded to the nearest byte.
 * `1,500 MB` is refused, since it is 1.5 to some readers and 1500 to others.
 *
 * Returns NULL, or a static phrase that says what is wrong and reads well after `"text": `;
 * `*bytes` is then unchanged. */
const char *size_parse(const char *text, uint64_t *bytes);
