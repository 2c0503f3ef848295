/* Checks for test programs. A failed one says where and why, and ends the process with status 1. */
#pragma once

#include <sys/types.h>
#include <vulkan/vulkan.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define KIB (UINT64_C(1) << 10)
#define MIB (UINT64_C(1) << 20)
#define GIB (UINT64_C(1) << 30)

/* Prints a line on stderr and exits with status 1. */
_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define CHECK(condition) \
    ((condition) ? (void)0 : die("%s:%d: %s is false", __FILE__, __LINE__, #condition))

/* The call must return exactly `expected`, or VK_SUCCESS. */
#define CHECK_RESULT(expected, call) check_result(expected, call, #call, __FILE__, __LINE__)
#define CHECK_VK(call) CHECK_RESULT(VK_SUCCESS, call)

void check_result(VkResult expected, VkResult actual, const char *call, const char *file, int line);

/* Waits for the result of a fork(), which must have worked, to exit with status 0. */
void check_child(pid_t child);
