/* The headers of a 64-bit Windows program or DLL, as Microsoft's "PE Format" describes them. An
 * RVA is an offset from the address at which the file is loaded. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define PE_HEADERS_OFFSET_AT 0x3c /* A uint32_t there says where struct pe_headers is. */
#define PE_OPTIONAL_HEADER_AT 24  /* In struct pe_headers. The sections follow that header. */

struct pe_directory {
    uint32_t rva, size;
};

struct pe_headers {
    uint32_t signature;
    uint16_t machine, section_count;
    uint32_t time_stamp, symbols_at, symbol_count;
    uint16_t optional_header_size, characteristics;
    uint16_t magic, unused_1[11];
    uint64_t image_base;
    uint32_t unused_2[6], image_size, headers_size, checksum, unused_3[10], directory_count;
    struct pe_directory exports, imports, resources, functions, certificates, relocations, debug;
};

_Static_assert(sizeof(struct pe_headers) == 0xc0, "on-disk layout");

/* An entry of the directory of functions, .pdata, which is sorted. All three are RVAs. */
struct pe_function {
    uint32_t start, end, unwind_info;
};

/* Stands in for a build-id. Symbol servers know a file by the first two. */
struct pe_identity {
    uint32_t time_stamp, image_size, checksum;
};

static inline bool pe_is_x86_64(const struct pe_headers *headers)
{
    return headers->signature == ('P' | 'E' << 8) && headers->machine == 0x8664 &&
           headers->magic == 0x20b && headers->directory_count >= 7;
}

static inline struct pe_identity pe_identity_of(const struct pe_headers *headers)
{
    return (struct pe_identity){headers->time_stamp, headers->image_size, headers->checksum};
}
