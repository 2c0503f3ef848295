/* The events of a capture: raw facts, written by hooks and interpreted only on replay.
 *
 * Everything here is stored on disk. A new event, kind or flag goes at the end of its list, and a
 * new field at the end of its event, where older files read as zero. Vulkan enumerations and flags
 * keep Vulkan's values. Sizes and offsets are in bytes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* RMV's heaps. */
enum trace_heap {
    TRACE_HEAP_LOCAL,     /* Device-local and visible to the CPU. */
    TRACE_HEAP_INVISIBLE, /* Device-local only. */
    TRACE_HEAP_SYSTEM,
    TRACE_HEAP_NONE, /* Not known, or address space without memory. */
    TRACE_HEAP_COUNT,
};

/* X(constant, name, kind whose handles it shares) */
#define TRACE_KINDS(X)                                                                           \
    X(ALLOCATION, "allocation", ALLOCATION) /* A VkDeviceMemory of the program's. */             \
    X(BUFFER, "buffer", BUFFER)                                                                  \
    X(IMAGE, "image", IMAGE)                                                                     \
    X(DRIVER_MEMORY, "driver_memory", DRIVER_MEMORY) /* Its handle is its address. */            \
    X(SWAPCHAIN_MEMORY, "swapchain_memory", SWAPCHAIN_MEMORY)                                    \
    X(SWAPCHAIN, "swapchain", SWAPCHAIN)                                                         \
    X(SWAPCHAIN_IMAGE, "swapchain_image", IMAGE)                                                 \
    X(ACCELERATION_STRUCTURE, "acceleration_structure", ACCELERATION_STRUCTURE)                  \
    X(MICROMAP, "micromap", MICROMAP)                                                            \
    X(VIDEO_SESSION, "video_session", VIDEO_SESSION)                                             \
    X(VIDEO_PARAMETERS, "video_parameters", VIDEO_PARAMETERS)                                    \
    X(PIPELINE, "pipeline", PIPELINE)                                                            \
    X(SHADER, "shader", SHADER)                                                                  \
    X(DESCRIPTOR_POOL, "descriptor_pool", DESCRIPTOR_POOL)                                       \
    X(QUERY_POOL, "query_pool", QUERY_POOL)                                                      \
    X(COMMAND_POOL, "command_pool", COMMAND_POOL)                                                \
    X(COMMAND_BUFFER, "command_buffer", COMMAND_BUFFER)                                          \
    X(GPU_EVENT, "event", GPU_EVENT)                                                             \
    X(INDIRECT_LAYOUT, "indirect_commands_layout", INDIRECT_LAYOUT)                              \
    X(INDIRECT_SET, "indirect_execution_set", INDIRECT_SET)                                      \
    X(ACCELERATION_STRUCTURE_NV, "acceleration_structure_nv", ACCELERATION_STRUCTURE_NV)         \
    X(TENSOR, "tensor", TENSOR)                                                                  \
    X(DATA_GRAPH_SESSION, "data_graph_session", DATA_GRAPH_SESSION)                              \
    X(RMT_HEAP, "heap", RMT_HEAP) /* Another producer's; spans memory, so is not bound bytes. */ \
    X(RMT_OTHER, "other", RMT_OTHER) /* Another producer's; `subtype` is RMT's resource type. */ \
    X(RANGE, "range", RANGE)         /* One bound piece of its owner. Made by replay. */         \
    X(DESCRIPTOR_SET, "descriptor_set", DESCRIPTOR_SET)                                          \
    X(IMAGE_VIEW, "image_view", IMAGE_VIEW)                                                      \
    X(BUFFER_VIEW, "buffer_view", BUFFER_VIEW)                                                   \
    X(TENSOR_VIEW, "tensor_view", TENSOR_VIEW)                                                   \
    X(SAMPLER, "sampler", SAMPLER)                                                               \
    X(YCBCR_CONVERSION, "sampler_ycbcr_conversion", YCBCR_CONVERSION)                            \
    X(FRAMEBUFFER, "framebuffer", FRAMEBUFFER)                                                   \
    X(RENDER_PASS, "render_pass", RENDER_PASS)                                                   \
    X(SEMAPHORE, "semaphore", SEMAPHORE)                                                         \
    X(FENCE, "fence", FENCE)                                                                     \
    X(SHADER_MODULE, "shader_module", SHADER_MODULE)                                             \
    X(PIPELINE_LAYOUT, "pipeline_layout", PIPELINE_LAYOUT)                                       \
    X(DESCRIPTOR_SET_LAYOUT, "descriptor_set_layout", DESCRIPTOR_SET_LAYOUT)                     \
    X(PIPELINE_CACHE, "pipeline_cache", PIPELINE_CACHE)                                          \
    X(VALIDATION_CACHE, "validation_cache", VALIDATION_CACHE)                                    \
    X(UPDATE_TEMPLATE, "descriptor_update_template", UPDATE_TEMPLATE)                            \
    X(PRIVATE_DATA_SLOT, "private_data_slot", PRIVATE_DATA_SLOT)                                 \
    X(DEFERRED_OPERATION, "deferred_operation", DEFERRED_OPERATION)                              \
    X(PIPELINE_BINARY, "pipeline_binary", PIPELINE_BINARY)                                       \
    X(INDIRECT_LAYOUT_NV, "indirect_commands_layout_nv", INDIRECT_LAYOUT_NV)                     \
    X(PERFORMANCE_CONFIGURATION, "performance_configuration", PERFORMANCE_CONFIGURATION)         \
    X(CU_MODULE, "cu_module", CU_MODULE)                                                         \
    X(CU_FUNCTION, "cu_function", CU_FUNCTION)                                                   \
    X(CUDA_MODULE, "cuda_module", CUDA_MODULE)                                                   \
    X(CUDA_FUNCTION, "cuda_function", CUDA_FUNCTION)                                             \
    X(OPTICAL_FLOW_SESSION, "optical_flow_session", OPTICAL_FLOW_SESSION)                        \
    X(EXTERNAL_COMPUTE_QUEUE, "external_compute_queue", EXTERNAL_COMPUTE_QUEUE)                  \
    X(SHADER_INSTRUMENTATION, "shader_instrumentation", SHADER_INSTRUMENTATION)

enum trace_kind {
#define X(constant, name, handles) TRACE_KIND_##constant,
    TRACE_KINDS(X)
#undef X
    TRACE_KIND_COUNT
};

/* The core kinds come first: allocations, buffers and images. They are what limits count. */
#define TRACE_CORE_KINDS (TRACE_KIND_IMAGE + 1)

/* Flags of an object, in trace_created.flags. */
enum {
    TRACE_FLAG_DEDICATED = 1 << 0, /* Memory for one resource. */
    TRACE_FLAG_IMPORTED = 1 << 1,  /* Memory from a descriptor or a host pointer. */
    TRACE_FLAG_EXTERNAL = 1 << 2,  /* Exportable memory, or a resource made for external memory. */
    TRACE_FLAG_SPARSE = 1 << 3,
    TRACE_FLAG_DISJOINT = 1 << 4,
    /* Kept by replay: */
    TRACE_FLAG_EXPORTED = 1 << 5,
    TRACE_FLAG_MAPPED = 1 << 6,
    TRACE_FLAG_EVER_BOUND = 1 << 7,
    TRACE_FLAG_LEAKED = 1 << 8,
    TRACE_FLAG_SHARED = 1 << 9, /* An allocation that has held something smaller than itself. */
    TRACE_FLAG_EVER_MAPPED = 1 << 10,   /* Memory, or a buffer or image that has lain in such. */
    TRACE_FLAG_EVER_EXTERNAL = 1 << 11, /* A buffer or image that has lain in shared memory. */
    TRACE_FLAG_FREES_SETS = 1 << 12,    /* A descriptor pool from which a set has been freed. */
};

/* X(constant, name): why a snapshot was taken. */
#define TRACE_TRIGGERS(X)                                              \
    X(NONE, "snapshot") /* A named moment, with no file of its own. */ \
    X(FRAME, "frame")                                                  \
    X(FILE, "file")                                                    \
    X(SIGNAL, "signal")                                                \
    X(COMMAND, "command")                                              \
    X(LABEL, "label")                                                  \
    X(FAILED_ALLOCATION, "failed_allocation")                          \
    X(EXIT, "exit")                                                    \
    X(RMV, "rmv") /* Added or renamed there. No event has this. */     \
    X(KEY, "key")

enum trace_trigger {
#define X(constant, name) TRACE_TRIGGER_##constant,
    TRACE_TRIGGERS(X)
#undef X
    TRACE_TRIGGER_COUNT
};

enum trace_engine {
    TRACE_ENGINE_GRAPHICS,
    TRACE_ENGINE_COMPUTE,
    TRACE_ENGINE_COPY,
};

/* What a failed call was to do. */
enum trace_action {
    TRACE_ACTION_OTHER,
    TRACE_ACTION_CREATE,
    TRACE_ACTION_BIND,
    TRACE_ACTION_MAP,
};

/* In trace_failure_state.status. */
enum {
    TRACE_FAILURE_MEASURED = 1 << 0, /* heap_allocated is known. Older checkpoints lack it. */
    TRACE_FAILURE_HAS_SUBJECT = 1 << 1,
    TRACE_FAILURE_OPEN = 1 << 2,      /* The program may still recover from it. */
    TRACE_FAILURE_MADE_ROOM = 1 << 3, /* Room has been made since the last try. */
    TRACE_FAILURE_IGNORED = 1 << 4,   /* The same full pool was asked again, with no room made. */
};

/* Which fields of a `sample` were read. */
enum {
    TRACE_SAMPLE_BUDGET = 1 << 0,   /* budget and usage */
    TRACE_SAMPLE_RESIDENT = 1 << 1, /* resident_vram and resident_gtt */
    TRACE_SAMPLE_EVICTED = 1 << 2,
};

/* Whether a stack has all its frames. */
enum trace_stack_extent {
    TRACE_STACK_UNSAID, /* Recorded by a release that did not tell. */
    TRACE_STACK_WHOLE,
    TRACE_STACK_CUT, /* Frames may be missing. */
    /* Cut where Wine called from Windows code into Unix code: */
    TRACE_STACK_WINE_UNKNOWN, /* Wine's layout was not recognised. */
    TRACE_STACK_WINE_32_BIT,  /* The Windows program is a 32-bit one. */
};

/* X(constant, its pEngineName): libraries that turn Direct3D into Vulkan. */
#define TRACE_TRANSLATORS(X) X(DXVK, "DXVK") X(VKD3D, "vkd3d") X(WINED3D, "Damavand")

enum trace_translator {
#define X(constant, engine) TRACE_TRANSLATOR_##constant,
    TRACE_TRANSLATORS(X)
#undef X
    TRACE_TRANSLATOR_COUNT
};

/* The plane of an image, or the bind index of a session, as a `bind_range` resource_offset. */
#define TRACE_PART_OFFSET(index) ((uint64_t)(index) << 48)

/* The fields of each event, as F(type, name, how it is shown). They leave no padding. */
// clang-format off
#define TRACE_CREATED(F)                                                                           \
    F(uint64_t, handle, HEX)                                                                       \
    F(uint64_t, size, NUMBER)   /* As requested; for an image, the driver's requirement. */        \
    F(uint64_t, address, HEX)   /* The driver's, of memory or a sparse resource; else 0. */        \
    F(uint32_t, stack, NUMBER)  /* The id of an earlier `stack`, or 0. */                          \
    F(uint16_t, kind, KIND)                                                                        \
    F(uint16_t, flags, HEX)

/* The file behind a descriptor, if no other buffer can have the same numbers; else zeros. */
#define TRACE_FILE(F)                                                                              \
    F(uint64_t, file_system, HEX)                                                                  \
    F(uint64_t, inode, NUMBER)

/* An allocation, swapchain memory or driver memory. */
#define TRACE_CREATE_MEMORY(F) TRACE_CREATED(F)                                                    \
    F(uint32_t, heap, HEAP)                                                                        \
    F(uint32_t, memory_type, NUMBER)                                                               \
    F(uint32_t, properties, HEX)    /* VkMemoryPropertyFlags */                                    \
    F(uint32_t, allocate_flags, HEX)                                                               \
    F(uint32_t, purpose, NUMBER)    /* Of driver memory: the VkObjectType it serves. */            \
    F(uint32_t, priority, NUMBER)   /* 1 + thousandths; 0 if never given. */                       \
    TRACE_FILE(F)                   /* What was imported. Replay adds what was exported. */        \
    F(uint64_t, host_pointer, HEX)  /* What was imported, or 0. */                                 \
    F(uint64_t, shared, NUMBER)     /* Kept by replay: bytes that another allocation counts. */
#define TRACE_CREATE_BUFFER(F) TRACE_CREATED(F)                                                    \
    F(uint64_t, usage, HEX)                                                                        \
    F(uint64_t, create_flags, HEX)
/* An image or a swapchain image. */
#define TRACE_CREATE_IMAGE(F) TRACE_CREATED(F)                                                     \
    F(uint64_t, usage, HEX)                                                                        \
    F(uint64_t, create_flags, HEX)                                                                 \
    F(uint32_t, format, FORMAT)                                                                    \
    F(uint32_t, width, NUMBER)                                                                     \
    F(uint32_t, height, NUMBER)                                                                    \
    F(uint32_t, depth, NUMBER)                                                                     \
    F(uint32_t, layers, NUMBER)                                                                    \
    F(uint32_t, tiling, NUMBER)                                                                    \
    F(uint32_t, alignment, NUMBER)  /* Of a sparse image, also the size of a tile. */              \
    F(uint16_t, tile_width, NUMBER) /* Sparse residency granularity in texels, else 0. */          \
    F(uint16_t, tile_height, NUMBER)                                                               \
    F(uint16_t, tile_depth, NUMBER)                                                                \
    F(uint16_t, rmt_format, NUMBER) /* From other producers, in place of `format`. */              \
    F(uint16_t, mips, NUMBER)                                                                      \
    F(uint8_t, samples, NUMBER)                                                                    \
    F(uint8_t, image_type, NUMBER)
/* Every other kind. */
#define TRACE_CREATE_OBJECT(F) TRACE_CREATED(F)                                                    \
    F(uint64_t, create_flags, HEX)                                                                 \
    F(uint32_t, subtype, NUMBER) /* Query or structure type, codec, bind point, queue family. */   \
    F(uint32_t, count, NUMBER)   /* Queries, descriptor sets, swapchain images. */                 \
    F(uint32_t, stages, HEX)     /* VkShaderStageFlags */                                          \
    F(uint32_t, format, FORMAT)                                                                    \
    F(uint32_t, width, NUMBER)                                                                     \
    F(uint32_t, height, NUMBER)
#define TRACE_POOL_SIZE(F, n) F(uint16_t, type##n, NUMBER) F(uint16_t, count##n, NUMBER)
/* A descriptor pool, with the sizes RMT has room for: RMT's descriptor type, and a count. */
#define TRACE_CREATE_POOL(F) TRACE_CREATED(F)                                                      \
    F(uint32_t, max_sets, NUMBER)                                                                  \
    F(uint32_t, size_count, NUMBER)                                                                \
    TRACE_POOL_SIZE(F, 0) TRACE_POOL_SIZE(F, 1) TRACE_POOL_SIZE(F, 2) TRACE_POOL_SIZE(F, 3)        \
    TRACE_POOL_SIZE(F, 4) TRACE_POOL_SIZE(F, 5) TRACE_POOL_SIZE(F, 6) TRACE_POOL_SIZE(F, 7)
#define TRACE_TARGET(F)                                                                            \
    F(uint64_t, handle, HEX)                                                                       \
    F(uint32_t, kind, KIND)                                                                        \
    F(uint32_t, value, NUMBER) /* Only where the list of events says so. */
#define TRACE_EXPORT(F) TRACE_TARGET(F) TRACE_FILE(F)
/* The object dies with its owner. */
#define TRACE_ADOPT(F)                                                                             \
    F(uint64_t, handle, HEX)                                                                       \
    F(uint64_t, owner, HEX)                                                                        \
    F(uint32_t, kind, KIND)                                                                        \
    F(uint32_t, owner_kind, KIND)
/* The whole resource goes into memory or a buffer; a null host unbinds it. If the host is a
 * swapchain, `offset` is the index of the image whose memory is meant. */
#define TRACE_BIND(F)                                                                              \
    F(uint64_t, handle, HEX)                                                                       \
    F(uint64_t, host, HEX)                                                                         \
    F(uint64_t, offset, NUMBER)                                                                    \
    F(uint64_t, size, NUMBER) /* If not 0, the resource's size from now on. */                     \
    F(uint32_t, kind, KIND)                                                                        \
    F(uint32_t, host_kind, KIND)
/* Replaces whatever backs a range of the resource; null memory leaves it empty. */
#define TRACE_BIND_RANGE(F)                                                                        \
    F(uint64_t, handle, HEX)                                                                       \
    F(uint64_t, memory, HEX)                                                                       \
    F(uint64_t, offset, NUMBER)                                                                    \
    F(uint64_t, size, NUMBER)                                                                      \
    F(uint64_t, resource_offset, NUMBER)                                                           \
    F(uint64_t, kind, KIND)
/* The same for a box of texels in a sparse image. */
#define TRACE_BIND_TILES(F)                                                                        \
    F(uint64_t, handle, HEX)                                                                       \
    F(uint64_t, memory, HEX)                                                                       \
    F(uint64_t, offset, NUMBER)                                                                    \
    F(uint32_t, layer, NUMBER)                                                                     \
    F(uint16_t, mip, NUMBER)                                                                       \
    F(uint16_t, aspect, HEX)                                                                       \
    F(uint32_t, x, NUMBER) F(uint32_t, y, NUMBER) F(uint32_t, z, NUMBER)                           \
    F(uint32_t, width, NUMBER) F(uint32_t, height, NUMBER) F(uint32_t, depth, NUMBER)
/* Part of an allocation. A size of UINT64_MAX reaches to its end. */
#define TRACE_MEMORY_RANGE(F)                                                                              \
    F(uint64_t, handle, HEX)                                                                       \
    F(uint64_t, offset, NUMBER)                                                                    \
    F(uint64_t, size, NUMBER)
#define TRACE_FAILURE(F)                                                                           \
    F(uint64_t, size, NUMBER)                                                                      \
    F(uint32_t, stack, NUMBER)                                                                     \
    F(uint32_t, heap, HEAP)                                                                        \
    F(uint32_t, memory_type, NUMBER)                                                               \
    F(int32_t, result, SIGNED)                                                                     \
    F(uint64_t, budget, NUMBER)     /* Of its Vulkan heap, just after the call; 0 if unknown. */   \
    F(uint64_t, usage, NUMBER)                                                                     \
    F(uint64_t, resource, HEX)      /* What the memory was to be dedicated to, or 0. */            \
    F(uint32_t, resource_kind, KIND)                                                               \
    F(uint32_t, flags, HEX)         /* Those that the allocation would have had. */
/* Any other call that failed for lack of memory or room. */
#define TRACE_FAILED_CALL(F)                                                                       \
    F(uint64_t, target, HEX)        /* What was to be bound or mapped, or the pool; else 0. */     \
    F(uint64_t, size, NUMBER)       /* Of a buffer that was to be created. */                      \
    F(uint64_t, layout, HEX)        /* Of the first descriptor set. */                             \
    F(uint32_t, stack, NUMBER)                                                                     \
    F(int32_t, result, SIGNED)                                                                     \
    F(uint32_t, action, NUMBER)     /* enum trace_action */                                        \
    F(uint16_t, kind, KIND)         /* Of what was to be created, bound or mapped. */              \
    F(uint16_t, target_kind, KIND)                                                                 \
    F(uint32_t, count, NUMBER)      /* Of sets or command buffers. */                              \
    F(uint32_t, format, FORMAT)     /* These three are of an image or a swapchain. */              \
    F(uint32_t, width, NUMBER)                                                                     \
    F(uint32_t, height, NUMBER)
#define TRACE_LAYOUT(F) F(uint64_t, layout, HEX)
/* What the ledger knew at a failure. Its subject is the resource that an allocation was for, or the
 * target of another call. */
#define TRACE_FAILURE_STATE(F)                                                                     \
    F(uint64_t, calls, NUMBER)          /* 1, plus the further tries that failed too. */           \
    F(uint64_t, live, NUMBER)           /* Allocations or samplers, or the sets in the pool. */    \
    F(uint64_t, heap_allocated, NUMBER) /* In the Vulkan heap, without lazy memory. */             \
    F(uint64_t, sampled_budget, NUMBER) /* That heap's, in the latest sample; or 0. */             \
    F(uint64_t, size, NUMBER)           /* From here on, the subject's. */                         \
    F(uint32_t, subject_stack, NUMBER)                                                             \
    F(uint16_t, kind, KIND)                                                                        \
    F(uint16_t, flags, HEX)                                                                        \
    F(uint32_t, properties, HEX)        /* VkMemoryPropertyFlags */                                \
    F(uint32_t, max_sets, NUMBER)                                                                  \
    F(uint32_t, format, FORMAT)                                                                    \
    F(uint32_t, width, NUMBER)                                                                     \
    F(uint32_t, height, NUMBER)                                                                    \
    F(uint32_t, depth, NUMBER)                                                                     \
    F(uint32_t, layers, NUMBER)                                                                    \
    F(uint32_t, status, HEX)            /* TRACE_FAILURE_ bits */
#define TRACE_WORK(F)                                                                              \
    F(uint64_t, queue, HEX)                                                                        \
    F(uint32_t, engine, NUMBER) /* enum trace_engine */                                            \
    F(uint32_t, count, NUMBER)  /* Batches submitted, or swapchains presented. */
#define TRACE_FRAME(F) TRACE_WORK(F) \
    F(uint64_t, swapchain, HEX) /* The first that was presented, or 0. */

#define TRACE_MARK(F)                                                                              \
    F(uint32_t, trigger, TRIGGER)                                                                  \
    F(uint32_t, request, NUMBER) /* Which `vkrmv trigger` awaits the file, or 0. */
/* Totals for the process. Budget and usage are VK_EXT_memory_budget's, the rest DRM fdinfo's. */
#define TRACE_SAMPLE(F)                                                                            \
    F(uint64_t, present, HEX)                                                                      \
    F(uint64_t, budget_local, NUMBER) F(uint64_t, usage_local, NUMBER)                             \
    F(uint64_t, budget_invisible, NUMBER) F(uint64_t, usage_invisible, NUMBER)                     \
    F(uint64_t, budget_system, NUMBER) F(uint64_t, usage_system, NUMBER)                           \
    F(uint64_t, resident_vram, NUMBER) F(uint64_t, resident_gtt, NUMBER)                           \
    F(uint64_t, evicted_vram, NUMBER)
#define TRACE_DEVICE(F)                                                                            \
    F(uint32_t, api_version, HEX)                                                                  \
    F(uint32_t, real_addresses, NUMBER) /* Whether reports were asked for. */                      \
    F(uint64_t, translators, HEX)       /* A bit for each enum trace_translator that made it. */
/* An executable segment of a loaded file. It hides any earlier one at the same addresses. */
#define TRACE_MODULE(F)                                                                            \
    F(uint64_t, start, HEX)                                                                        \
    F(uint64_t, end, HEX)                                                                          \
    F(uint64_t, bias, HEX)          /* Run-time address less the address in the ELF file. */       \
    F(uint64_t, file_offset, HEX)   /* Of `start`. */                                              \
    F(uint64_t, build_id_size, NUMBER)                                                             \
    F(uint64_t, windows, NUMBER)    /* A whole PE file, whose build-id is a struct pe_identity. */
#define TRACE_ID(F) F(uint64_t, id, NUMBER)
#define TRACE_STACK(F)                                                                             \
    F(uint32_t, id, NUMBER)                                                                        \
    F(uint32_t, extent, NUMBER) /* enum trace_stack_extent */
/* What the ledger knew when the next event first happened. */
#define TRACE_RESTORE(F)                                                                           \
    F(uint64_t, id, NUMBER) /* Of the new object, or of the host or owner that is meant. */        \
    F(uint64_t, allocated, NUMBER)                                                                 \
    F(uint64_t, position, NUMBER)                                                                  \
    F(uint64_t, frame, NUMBER)                                                                     \
    F(uint64_t, submit, NUMBER) /* Of a new object: 1 + the submits before it; 0 if not known. */
#define TRACE_STACK_TOTALS(F)                                                                      \
    F(uint64_t, id, NUMBER)                                                                        \
    F(uint64_t, kind, KIND)                                                                        \
    F(uint64_t, count, NUMBER)                                                                     \
    F(uint64_t, bytes, NUMBER)
/* As in VkPhysicalDeviceMemoryProperties. `heap` is the one that RMV counts it in. */
#define TRACE_VULKAN_HEAP(F)                                                                       \
    F(uint64_t, index, NUMBER)                                                                     \
    F(uint64_t, size, NUMBER)                                                                      \
    F(uint32_t, flags, HEX)         /* VkMemoryHeapFlags */                                        \
    F(uint32_t, heap, HEAP)
#define TRACE_MEMORY_TYPE(F)                                                                       \
    F(uint32_t, index, NUMBER)                                                                     \
    F(uint32_t, vulkan_heap, NUMBER)                                                               \
    F(uint32_t, properties, HEX)    /* VkMemoryPropertyFlags */                                    \
    F(uint32_t, heap, HEAP)
/* One Vulkan heap's part of the `sample` before it. */
#define TRACE_HEAP_SAMPLE(F)                                                                       \
    F(uint64_t, index, NUMBER)                                                                     \
    F(uint64_t, budget, NUMBER)                                                                    \
    F(uint64_t, usage, NUMBER)
/* What of a resource no work has needed so far, in the parts of trace/event/use.h. With zeros, all
 * of it may be needed. */
#define TRACE_USE_EXTENT(F)                                                                        \
    F(uint64_t, unnamed_parts, HEX)   /* Of a buffer's bytes, or of an image's layers. */          \
    F(uint64_t, unwritten_parts, HEX) /* Of a buffer. */                                           \
    F(uint64_t, named_end, NUMBER)    /* If not 0, no byte of a buffer is named from here on. */   \
    F(uint32_t, unnamed_levels, HEX)                                                               \
    F(uint32_t, traits, HEX)          /* TRACE_TRAIT_ bits. */
/* A buffer or image becomes active, gains a bit of trace/event/use.h, or goes idle. While active,
 * it counts as used by every submit. One that goes idle was last used before the latest `use_step`.
 * With a null handle, `unknown` applies to every resource of the capture from now on. */
#define TRACE_USE(F)                                                                               \
    F(uint64_t, handle, HEX)                                                                       \
    F(uint16_t, kind, KIND)                                                                        \
    F(uint16_t, how, HEX)                                                                          \
    F(uint16_t, unknown, HEX)                                                                      \
    F(uint16_t, active, NUMBER)                                                                    \
    TRACE_USE_EXTENT(F)
/* How much of a buffer is needed at one time. Each is 0 until it is known. */
#define TRACE_USE_AMOUNTS(F)                                                                       \
    F(uint64_t, most, NUMBER)        /* Bytes that commands name in TRACE_USE_WINDOW steps. */     \
    F(uint64_t, usual, NUMBER)       /* The same in four of five windows in which it is used. */   \
    F(uint64_t, refilled, NUMBER)    /* Whether work writes it in windows that name little. */     \
    F(uint64_t, uncompacted, NUMBER) /* Bytes of structures that were built once and left so. */
#define TRACE_USE_BUFFER(F) F(uint64_t, handle, HEX) TRACE_USE_AMOUNTS(F)
/* Which pages of a buffer or image a CPU driver has accessed so far. A page is *touched* by an access
 * after the frame, or else submit, that filled it. */
#define TRACE_TOUCH(F)                                                                             \
    F(uint64_t, handle, HEX)                                                                       \
    F(uint16_t, precision, NUMBER)         /* TRACE_TOUCH_. With 0, nothing is known. */           \
    F(uint16_t, untouched_levels, NUMBER)  /* So many of the first mip levels are. */              \
    F(uint16_t, active, NUMBER)            /* Recent scans have found it touched. */               \
    F(uint16_t, kind, KIND)                                                                        \
    F(uint64_t, touched_bytes, NUMBER)                                                             \
    F(uint64_t, own_touched_bytes, NUMBER) /* Those in pages that it fills whole. */               \
    F(uint64_t, touched_parts, HEX)        /* Of 64 equal parts of its bytes. */                   \
    F(uint64_t, read_bytes, NUMBER)        /* Filling included. A write hides a read beside it. */ \
    F(uint64_t, written_bytes, NUMBER)
/* A descriptor set. In a checkpoint, one of those that the object before it stands for. */
#define TRACE_SET(F)                                                                               \
    F(uint64_t, handle, HEX)                                                                       \
    F(uint64_t, pool, HEX)                                                                         \
    F(uint64_t, stack, NUMBER)
/* The kernel has mapped these pages of the GPU's address space to a heap, or with `none` to nothing
 * that counts. Memory is usually mapped just before its creation is recorded. */
#define TRACE_PAGE_TABLE(F)                                                                        \
    F(uint64_t, address, HEX)      /* Of 48 bits. */                                               \
    F(uint64_t, size, NUMBER)                                                                      \
    F(uint64_t, physical, HEX)     /* In VRAM; else 0. */                                          \
    F(uint64_t, flags, HEX)        /* amdgpu's, of the entries. */                                 \
    F(uint64_t, vm, HEX)           /* The kernel's name for the address space. */                  \
    F(uint64_t, monotonic, NUMBER) /* The kernel's time, which may precede the capture. */         \
    F(uint32_t, heap, HEAP)                                                                        \
    F(uint32_t, task, NUMBER)      /* The thread that was running, of any process. */

/* X(constant, name, fields, what follows the fields) */
#define TRACE_EVENTS(X)                                                                            \
    X(CREATE_MEMORY, create_memory, TRACE_CREATE_MEMORY, NOTHING)                                  \
    X(CREATE_BUFFER, create_buffer, TRACE_CREATE_BUFFER, NOTHING)                                  \
    X(CREATE_IMAGE, create_image, TRACE_CREATE_IMAGE, NOTHING)                                     \
    X(CREATE_OBJECT, create_object, TRACE_CREATE_OBJECT, NOTHING)                                  \
    X(CREATE_POOL, create_pool, TRACE_CREATE_POOL, NOTHING)                                        \
    X(DESTROY, destroy, TRACE_TARGET, NOTHING)                                                     \
    X(NAME, name, TRACE_TARGET, TEXT)               /* No text clears the name. */                 \
    X(ADOPT, adopt, TRACE_ADOPT, NOTHING)                                                          \
    X(BIND, bind, TRACE_BIND, NOTHING)                                                             \
    X(BIND_RANGE, bind_range, TRACE_BIND_RANGE, NOTHING)                                           \
    X(BIND_TILES, bind_tiles, TRACE_BIND_TILES, NOTHING)                                           \
    X(MAP, map_memory, TRACE_MEMORY_RANGE, NOTHING)                                                        \
    X(UNMAP, unmap_memory, TRACE_TARGET, NOTHING)                                                  \
    X(FLUSH, flush, TRACE_MEMORY_RANGE, NOTHING)                                                           \
    X(INVALIDATE, invalidate, TRACE_MEMORY_RANGE, NOTHING)                                                 \
    X(EXPORT, export_memory, TRACE_EXPORT, NOTHING) /* value: the handle type. */                  \
    X(PRIORITY, priority, TRACE_TARGET, NOTHING)    /* value: as in create_memory. */              \
    X(RESET, reset, TRACE_TARGET, NOTHING)          /* Of a pool. value: the reset flags. */       \
    X(TRIM, trim, TRACE_TARGET, NOTHING)                                                           \
    X(ALLOCATE_FAILED, allocate_failed, TRACE_FAILURE, NOTHING)                                    \
    X(SUBMIT, submit, TRACE_WORK, NOTHING)                                                         \
    X(FRAME, frame, TRACE_FRAME, NOTHING)           /* A frame ends: a present or a boundary. */   \
    X(SNAPSHOT, snapshot, TRACE_MARK, TEXT)                                                        \
    X(SAMPLE, sample, TRACE_SAMPLE, NOTHING)                                                       \
    X(CREATE_DEVICE, create_device, TRACE_DEVICE, TEXT) /* The application's name. */              \
    X(DESTROY_DEVICE, destroy_device, TRACE_ID, NOTHING)                                           \
    X(THREAD, thread, TRACE_ID, TEXT)                                                              \
    X(MODULE, module, TRACE_MODULE, BYTES)          /* The build-id, then the path. */             \
    X(STACK, stack, TRACE_STACK, ADDRESSES)         /* Return addresses, innermost first. */       \
    /* Only in checkpoints: */                                                                     \
    X(RESTORE, restore, TRACE_RESTORE, NOTHING)                                                    \
    X(STACK_TOTALS, stack_totals, TRACE_STACK_TOTALS, NOTHING)                                     \
    X(TOTALS, run_totals, TRACE_ID, BYTES)          /* trace_totals with `id` kinds; 0 is 48. */   \
    /* In the history again: */                                                                    \
    X(VULKAN_HEAP, vulkan_heap, TRACE_VULKAN_HEAP, NOTHING) /* These two precede allocations. */   \
    X(MEMORY_TYPE, memory_type, TRACE_MEMORY_TYPE, NOTHING)                                        \
    X(HEAP_SAMPLE, heap_sample, TRACE_HEAP_SAMPLE, NOTHING)                                        \
    X(MEMORY_TOTALS, memory_totals, TRACE_ID, BYTES) /* Only in checkpoints: struct trace_memory */ \
    /* The types that begin with USE need the setting `use`. */                                    \
    X(USE, use, TRACE_USE, NOTHING)                                                                \
    X(USE_STEP, use_step, TRACE_ID, NOTHING)        /* The layer has looked for idle resources. */ \
    X(USE_STATE, use_state, TRACE_TARGET, BYTES)    /* Checkpoints: an object's use or mapping. */ \
    X(ALLOCATE_SET, allocate_set, TRACE_SET, NOTHING)                                              \
    X(PAGE_TABLE, page_table, TRACE_PAGE_TABLE, NOTHING) /* From `vkrmv run --page-tables`. */     \
    X(USE_BUFFER, use_buffer, TRACE_USE_BUFFER, NOTHING)                                           \
    X(USE_WAIT, use_wait, TRACE_ID, NOTHING) /* Work is seen to finish. id: 1 if all of it has. */ \
    X(CALL_FAILED, call_failed, TRACE_FAILED_CALL, TEXT) /* The command's name. */                 \
    X(SET_LAYOUT, set_layout, TRACE_LAYOUT, NOTHING)     /* Sets were allocated after a failure. */\
    /* The next is only in checkpoints, after its failure. The text is its subject's name. */      \
    X(FAILURE_STATE, failure_state, TRACE_FAILURE_STATE, TEXT)                                     \
    X(TOUCH, touch, TRACE_TOUCH, NOTHING) /* With the setting `touch`. */
// clang-format on

enum trace_event_type {
#define X(constant, name, fields, tail) TRACE_EVENT_##constant,
    TRACE_EVENTS(X)
#undef X
    TRACE_EVENT_COUNT
};

/* struct trace_create_memory, struct trace_bind and so on; and the start of every create event. */
#define TRACE_AS_MEMBER(type, name, shown) type name;
#define X(constant, name, fields, tail) \
    struct trace_##name {               \
        fields(TRACE_AS_MEMBER)         \
    };
TRACE_EVENTS(X)
X(CREATED, created, TRACE_CREATED, NOTHING)
X(EXTENT, use_extent, TRACE_USE_EXTENT, NOTHING)
X(AMOUNTS, use_amounts, TRACE_USE_AMOUNTS, NOTHING)
#undef X

union trace_fields {
    struct trace_created created;
#define X(constant, name, fields, tail) struct trace_##name name;
    TRACE_EVENTS(X)
#undef X
};

#define TRACE_MAX_TAIL 4096               /* Bytes after the fields. Longer names are cut. */
#define TRACE_MAX_DEVICE ((1u << 23) - 1) /* Devices in one capture. */

struct trace_event {
    enum trace_event_type type;
    uint32_t thread; /* The kernel's thread id; 0 for the layer's own events. */
    uint32_t device; /* Counts from 1 in each capture; 0 where no device is meant. */
    uint32_t tail_size;
    uint64_t time;    /* Nanoseconds since the capture's start. Never goes back in a history. */
    const void *tail; /* Borrowed, unaligned and not terminated. */
    union trace_fields as;
};

struct trace_timed_set {
    struct trace_allocate_set set;
    uint64_t time;
};

/* `allocate_set` events in a row. They can be nine tenths of a game's events, so a replay decodes
 * and applies them together. */
struct trace_set_run {
    uint32_t thread, device;
    const struct trace_timed_set *at;
    size_t count;
};

/* The lists above as data, for code that treats all events alike. */

enum trace_shown {
    TRACE_SHOWN_NUMBER,
    TRACE_SHOWN_SIGNED,
    TRACE_SHOWN_HEX,
    TRACE_SHOWN_KIND,
    TRACE_SHOWN_HEAP,
    TRACE_SHOWN_FORMAT,
    TRACE_SHOWN_TRIGGER,
};

enum trace_tail {
    TRACE_TAIL_NOTHING,
    TRACE_TAIL_TEXT,
    TRACE_TAIL_BYTES,
    TRACE_TAIL_ADDRESSES, /* uint64_t each. */
};

struct trace_field {
    const char *name; /* NULL ends the list. */
    enum trace_shown shown;
    uint8_t size; /* Each field starts where the one before it ends. */
};

struct trace_event_layout {
    const char *name;
    const struct trace_field *fields;
    uint32_t size; /* Of all fields: a multiple of 8. */
    enum trace_tail tail;
};

extern const struct trace_event_layout trace_event_layouts[TRACE_EVENT_COUNT];

/* The value of one of the event's fields. A signed one is sign-extended. */
uint64_t trace_field_value(const struct trace_event *event, const struct trace_field *field);

/* Lower-case names, as in JSON. A value out of range is "unknown". */
const char *trace_kind_name(uint64_t kind);
const char *trace_heap_name(uint64_t heap);
const char *trace_trigger_name(uint64_t trigger);

static inline bool trace_kind_is_core(uint64_t kind)
{
    return kind < TRACE_CORE_KINDS;
}

static inline bool trace_kind_is_memory(uint64_t kind)
{
    return kind == TRACE_KIND_ALLOCATION || kind == TRACE_KIND_DRIVER_MEMORY ||
           kind == TRACE_KIND_SWAPCHAIN_MEMORY;
}

/* Whether the program makes such objects itself, rather than the driver or the replay for it. */
static inline bool trace_kind_is_own(uint64_t kind)
{
    return kind != TRACE_KIND_DRIVER_MEMORY && kind != TRACE_KIND_SWAPCHAIN_MEMORY &&
           kind != TRACE_KIND_SWAPCHAIN_IMAGE && kind != TRACE_KIND_RMT_HEAP &&
           kind != TRACE_KIND_RANGE;
}

/* Whether such objects never hold or lie in memory that a layer can see, as views and samplers. */
static inline bool trace_kind_is_plain(uint64_t kind)
{
    return kind >= TRACE_KIND_DESCRIPTOR_SET;
}

/* Whether the event concerns only objects of such kinds. */
static inline bool trace_event_is_plain(const struct trace_event *event)
{
    switch (event->type) {
    case TRACE_EVENT_CREATE_OBJECT:
        return trace_kind_is_plain(event->as.created.kind);
    case TRACE_EVENT_DESTROY:
    case TRACE_EVENT_NAME:
        return trace_kind_is_plain(event->as.destroy.kind);
    case TRACE_EVENT_RESET:
        return event->as.reset.kind == TRACE_KIND_DESCRIPTOR_POOL;
    case TRACE_EVENT_CALL_FAILED:
        return trace_kind_is_plain(event->as.call_failed.kind);
    default:
        return event->type == TRACE_EVENT_ALLOCATE_SET || event->type == TRACE_EVENT_SET_LAYOUT;
    }
}

/* The one event that may create objects of this kind. */
enum trace_event_type trace_kind_create_event(uint32_t kind);

/* Whether the event belongs in checkpoints only. */
static inline bool trace_event_restores(enum trace_event_type type)
{
    return (type >= TRACE_EVENT_RESTORE && type <= TRACE_EVENT_TOTALS) ||
           type == TRACE_EVENT_MEMORY_TOTALS || type == TRACE_EVENT_USE_STATE ||
           type == TRACE_EVENT_FAILURE_STATE;
}
