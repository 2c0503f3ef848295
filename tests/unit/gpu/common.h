#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define KIB (UINT64_C(1) << 10)
#define MIB (UINT64_C(1) << 20)
#define GIB (UINT64_C(1) << 30)

#define assert_heap_sizes(info, local, invisible, system)                    \
    do {                                                                     \
        assert_int_equal((info).heap_size[TRACE_HEAP_LOCAL], local);         \
        assert_int_equal((info).heap_size[TRACE_HEAP_INVISIBLE], invisible); \
        assert_int_equal((info).heap_size[TRACE_HEAP_SYSTEM], system);       \
    } while (0)
