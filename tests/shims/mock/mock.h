/* A Vulkan driver for what real ones cannot do without a GPU, or at all. It runs under the real
 * loader, holds no memory and draws nothing. It is thread-safe, and aborts on a stale handle.
 *
 * Environment:
 *   MOCK_GPUS            Profiles, with commas between. GPU n is called "Mock GPU n" and has the
 *                        device id 0x100 + n.
 *                          discrete    memory types 0 invisible (15.75 GiB), 1 system (8 GiB) and
 *                                      2 local (256 MiB). The default.
 *                          huge        the same with 127.75 GiB invisible and 128 GiB system
 *                          integrated  one type, local and visible, in one heap of 4 GiB
 *                          two-heaps   integrated: types 0 local (3840 MiB) and 1 also visible
 *                                      (256 MiB)
 *                          tiler       integrated: types 0 local and visible, and 1 lazy
 *   MOCK_DRIVER_ID       The VkDriverId. Address reports are offered, but none is ever sent.
 *   MOCK_HANDLES           reused      a freed value goes to the next object of any type (default)
 *                          per-type    each device counts each type from the same start
 *                          same        every object has the same value
 *   MOCK_MAX_ALLOCATION  Larger allocations and buffers fail. Default: 1 TiB. Heaps never fill.
 *                        It is also maxMemoryAllocationSize and maxBufferSize.
 *   MOCK_CLAIMED_SIZE    Those two limits instead, so that a call fails within them.
 *   MOCK_MAX_COUNT       maxMemoryAllocationCount and maxSamplerAllocationCount. Enforced.
 *   MOCK_BUDGET          Each heap's budget, which is not enforced. Default: none is reported.
 *   MOCK_USAGE           Each heap's usage. Default: 0.
 *   MOCK_FAIL_RESULT     The VkResult of a device's first pipeline, submit or allocation of sets.
 *   MOCK_PRESENT_RESULT  The VkResult of every present.
 *   MOCK_JOIN_RESULT     The VkResult of the join that completes a deferred operation.
 *   MOCK_API_MINOR       The GPUs support Vulkan 1.MINOR. Default: 4.
 *   MOCK_HIDE            Device extensions not to offer, with commas between.
 *   MOCK_SAY_LISTED      If 1, each vkEnumeratePhysicalDevices prints a line.
 *
 * Rules:
 *   - A buffer requires its size rounded up to 256. An image requires 4 bytes a texel over all its
 *     levels, likewise rounded. Of a disjoint image, plane 0 requires 1 byte a texel and each other
 *     plane half that. Sparse blocks are 64 KiB, or 128 x 128 texels.
 *   - A bind fails if its offset is odd.
 *   - A pipeline fails if it has the FAIL_ON_PIPELINE_COMPILE_REQUIRED flag, and a shader object if
 *     it is given as a binary. A deferred batch is made by its second vkDeferredOperationJoinKHR.
 *   - A descriptor pool holds maxSets sets, whatever their descriptors.
 *   - A swapchain has 3 images.
 *   - All mappings share one scratch area of 16 MiB. */
#pragma once

#include <vulkan/vulkan_core.h>

enum {
    MOCK_SWAPCHAIN_IMAGES = 3,
    MOCK_PIPELINE_BINARIES = 2, /* Of each pipeline. */
    /* What the objects with a bind call of their own require; part n requires n + 1 times this.
     * A video session has the parts 0 and 5. A data graph session has 0 and 1 at bind point 0, and
     * 0 at a second. */
    MOCK_PART_SIZE = 65536,
    MOCK_SECOND_BIND_POINT = 1000631001,
};

/* A structure that no layer knows. Wherever the driver finds one chained at the address `self`, it
 * counts a sighting. */
#define MOCK_PROBE 1999999000
struct mock_probe {
    VkStructureType sType;
    const void *pNext;
    const struct mock_probe *self;
    unsigned *sightings;
};
