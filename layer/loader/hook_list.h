/* Every command that the layer intercepts or calls, listed once. The lists become the dispatch
 * tables, their loading, the hooks' prototypes and the lookup by name. Any other command goes
 * straight to the next layer, at no cost. */
#pragma once

#include "layer/loader/compat.h"

/* X(name, function pointer type) for a command of Vulkan 1.3.239, and for one that compat.h
 * declares. */
#define KNOWN(X, name) X(name, PFN_vk##name)
#define NEWER(X, name) X(name, compat_##name)

// clang-format off

/* Called, and not intercepted. */
#define INSTANCE_CALLS(X)                                                                          \
    KNOWN(X, EnumerateDeviceExtensionProperties)                                                   \
    KNOWN(X, GetPhysicalDeviceProperties)                                                          \
    KNOWN(X, GetPhysicalDeviceProperties2)                                                         \
    KNOWN(X, GetPhysicalDeviceProperties2KHR)                                                      \
    KNOWN(X, GetPhysicalDeviceMemoryProperties)                                                    \
    KNOWN(X, GetPhysicalDeviceMemoryProperties2)                                                   \
    KNOWN(X, GetPhysicalDeviceMemoryProperties2KHR)                                                \
    KNOWN(X, GetPhysicalDeviceQueueFamilyProperties)

#define DEVICE_CALLS(X)                                                                            \
    KNOWN(X, GetImageMemoryRequirements)                                                           \
    KNOWN(X, GetImageMemoryRequirements2)                                                          \
    KNOWN(X, GetImageMemoryRequirements2KHR)                                                       \
    KNOWN(X, GetImageSubresourceLayout)                                                            \
    KNOWN(X, GetImageSparseMemoryRequirements)                                                     \
    KNOWN(X, GetSwapchainImagesKHR)                                                                \
    KNOWN(X, GetVideoSessionMemoryRequirementsKHR)                                                 \
    KNOWN(X, GetAccelerationStructureMemoryRequirementsNV)                                         \
    NEWER(X, GetTensorMemoryRequirementsARM)                                                       \
    NEWER(X, GetDataGraphPipelineSessionBindPointRequirementsARM)                                  \
    NEWER(X, GetDataGraphPipelineSessionMemoryRequirementsARM)

#define INSTANCE_HOOKS(X)                                                                          \
    KNOWN(X, DestroyInstance)                                                                      \
    KNOWN(X, EnumeratePhysicalDevices)                                                             \
    KNOWN(X, CreateDevice)                                                                         \
    KNOWN(X, GetPhysicalDeviceToolProperties)                                                      \
    KNOWN(X, GetPhysicalDeviceToolPropertiesEXT)

/* Intercepted even on a device that is not recorded. */
#define DEVICE_LIFE_HOOKS(X)                                                                       \
    KNOWN(X, DestroyDevice)

/* Objects that vkCreateNAME makes and vkDestroyNAME ends, and of which only that is recorded.
 * Y(X, NAME, enum trace_kind, VkObjectType, VkDebugReportObjectTypeEXT) */
#define PLAIN_OBJECTS(Y, X)                                                                        \
    Y(X, ImageView, IMAGE_VIEW, VK_OBJECT_TYPE_IMAGE_VIEW, IMAGE_VIEW)                             \
    Y(X, BufferView, BUFFER_VIEW, VK_OBJECT_TYPE_BUFFER_VIEW, BUFFER_VIEW)                         \
    Y(X, TensorViewARM, TENSOR_VIEW, COMPAT_OBJECT_TENSOR_VIEW, UNKNOWN)                           \
    Y(X, Sampler, SAMPLER, VK_OBJECT_TYPE_SAMPLER, SAMPLER)                                        \
    Y(X, Framebuffer, FRAMEBUFFER, VK_OBJECT_TYPE_FRAMEBUFFER, FRAMEBUFFER)                        \
    Y(X, RenderPass, RENDER_PASS, VK_OBJECT_TYPE_RENDER_PASS, RENDER_PASS)                         \
    Y(X, Semaphore, SEMAPHORE, VK_OBJECT_TYPE_SEMAPHORE, SEMAPHORE)                                \
    Y(X, Fence, FENCE, VK_OBJECT_TYPE_FENCE, FENCE)                                                \
    Y(X, ShaderModule, SHADER_MODULE, VK_OBJECT_TYPE_SHADER_MODULE, SHADER_MODULE)                 \
    Y(X, PipelineLayout, PIPELINE_LAYOUT, VK_OBJECT_TYPE_PIPELINE_LAYOUT, PIPELINE_LAYOUT)         \
    Y(X, DescriptorSetLayout, DESCRIPTOR_SET_LAYOUT, VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT,         \
      DESCRIPTOR_SET_LAYOUT)                                                                       \
    Y(X, PipelineCache, PIPELINE_CACHE, VK_OBJECT_TYPE_PIPELINE_CACHE, PIPELINE_CACHE)             \
    Y(X, ValidationCacheEXT, VALIDATION_CACHE, VK_OBJECT_TYPE_VALIDATION_CACHE_EXT,                \
      VALIDATION_CACHE_EXT)                                                                        \
    Y(X, SamplerYcbcrConversion, YCBCR_CONVERSION, VK_OBJECT_TYPE_SAMPLER_YCBCR_CONVERSION,        \
      SAMPLER_YCBCR_CONVERSION)                                                                    \
    Y(X, DescriptorUpdateTemplate, UPDATE_TEMPLATE, VK_OBJECT_TYPE_DESCRIPTOR_UPDATE_TEMPLATE,     \
      DESCRIPTOR_UPDATE_TEMPLATE)                                                                  \
    Y(X, PrivateDataSlot, PRIVATE_DATA_SLOT, VK_OBJECT_TYPE_PRIVATE_DATA_SLOT, UNKNOWN)            \
    Y(X, IndirectCommandsLayoutNV, INDIRECT_LAYOUT_NV, VK_OBJECT_TYPE_INDIRECT_COMMANDS_LAYOUT_NV, \
      UNKNOWN)                                                                                     \
    Y(X, CuModuleNVX, CU_MODULE, VK_OBJECT_TYPE_CU_MODULE_NVX, CU_MODULE_NVX)                      \
    Y(X, CuFunctionNVX, CU_FUNCTION, VK_OBJECT_TYPE_CU_FUNCTION_NVX, CU_FUNCTION_NVX)              \
    Y(X, CudaModuleNV, CUDA_MODULE, COMPAT_OBJECT_CUDA_MODULE, UNKNOWN)                            \
    Y(X, CudaFunctionNV, CUDA_FUNCTION, COMPAT_OBJECT_CUDA_FUNCTION, UNKNOWN)                      \
    Y(X, ShaderInstrumentationARM, SHADER_INSTRUMENTATION, COMPAT_OBJECT_INSTRUMENTATION, UNKNOWN) \
    Y(X, OpticalFlowSessionNV, OPTICAL_FLOW_SESSION, VK_OBJECT_TYPE_OPTICAL_FLOW_SESSION_NV,       \
      UNKNOWN)

/* Other names of those commands. Y(X, NAME, enum trace_kind) */
#define PLAIN_ALIASES(Y, X)                                                                        \
    Y(X, SamplerYcbcrConversionKHR, YCBCR_CONVERSION)                                              \
    Y(X, DescriptorUpdateTemplateKHR, UPDATE_TEMPLATE)                                             \
    Y(X, PrivateDataSlotEXT, PRIVATE_DATA_SLOT)

#define PLAIN_PAIR(X, name, ...) X(Create##name, compat_create) X(Destroy##name, compat_destroy)

#define DEVICE_RECORD_HOOKS(X)                                                                     \
    /* memory.c */                                                                                 \
    KNOWN(X, AllocateMemory)                                                                       \
    KNOWN(X, FreeMemory)                                                                           \
    KNOWN(X, MapMemory)                                                                            \
    NEWER(X, MapMemory2)                                                                           \
    X(MapMemory2KHR, compat_MapMemory2)                                                            \
    KNOWN(X, UnmapMemory)                                                                          \
    NEWER(X, UnmapMemory2)                                                                         \
    X(UnmapMemory2KHR, compat_UnmapMemory2)                                                        \
    KNOWN(X, FlushMappedMemoryRanges)                                                              \
    KNOWN(X, InvalidateMappedMemoryRanges)                                                         \
    KNOWN(X, SetDeviceMemoryPriorityEXT)                                                           \
    KNOWN(X, GetMemoryFdKHR)                                                                       \
    /* buffer.c */                                                                                 \
    KNOWN(X, CreateBuffer)                                                                         \
    KNOWN(X, DestroyBuffer)                                                                        \
    KNOWN(X, BindBufferMemory)                                                                     \
    KNOWN(X, BindBufferMemory2)                                                                    \
    KNOWN(X, BindBufferMemory2KHR)                                                                 \
    /* image.c */                                                                                  \
    KNOWN(X, CreateImage)                                                                          \
    KNOWN(X, DestroyImage)                                                                         \
    KNOWN(X, BindImageMemory)                                                                      \
    KNOWN(X, BindImageMemory2)                                                                     \
    KNOWN(X, BindImageMemory2KHR)                                                                  \
    /* swapchain.c */                                                                              \
    KNOWN(X, CreateSwapchainKHR)                                                                   \
    KNOWN(X, CreateSharedSwapchainsKHR)                                                            \
    KNOWN(X, DestroySwapchainKHR)                                                                  \
    /* structure.c */                                                                              \
    KNOWN(X, CreateAccelerationStructureKHR)                                                       \
    NEWER(X, CreateAccelerationStructure2KHR)                                                      \
    KNOWN(X, DestroyAccelerationStructureKHR)                                                      \
    KNOWN(X, CreateMicromapEXT)                                                                    \
    KNOWN(X, DestroyMicromapEXT)                                                                   \
    KNOWN(X, CreateAccelerationStructureNV)                                                        \
    KNOWN(X, BindAccelerationStructureMemoryNV)                                                    \
    KNOWN(X, DestroyAccelerationStructureNV)                                                       \
    /* video.c */                                                                                  \
    KNOWN(X, CreateVideoSessionKHR)                                                                \
    KNOWN(X, BindVideoSessionMemoryKHR)                                                            \
    KNOWN(X, DestroyVideoSessionKHR)                                                               \
    KNOWN(X, CreateVideoSessionParametersKHR)                                                      \
    KNOWN(X, DestroyVideoSessionParametersKHR)                                                     \
    /* tensor.c */                                                                                 \
    X(CreateTensorARM, compat_create)                                                              \
    NEWER(X, BindTensorMemoryARM)                                                                  \
    X(DestroyTensorARM, compat_destroy)                                                            \
    X(CreateDataGraphPipelineSessionARM, compat_create)                                            \
    NEWER(X, BindDataGraphPipelineSessionMemoryARM)                                                \
    X(DestroyDataGraphPipelineSessionARM, compat_destroy)                                          \
    /* pipeline.c */                                                                               \
    KNOWN(X, CreateGraphicsPipelines)                                                              \
    KNOWN(X, CreateComputePipelines)                                                               \
    KNOWN(X, CreateRayTracingPipelinesKHR)                                                         \
    KNOWN(X, CreateRayTracingPipelinesNV)                                                          \
    NEWER(X, CreateExecutionGraphPipelinesAMDX)                                                    \
    NEWER(X, CreateDataGraphPipelinesARM)                                                          \
    KNOWN(X, DestroyPipeline)                                                                      \
    NEWER(X, CreateShadersEXT)                                                                     \
    X(DestroyShaderEXT, compat_destroy)                                                            \
    NEWER(X, CreatePipelineBinariesKHR)                                                            \
    X(DestroyPipelineBinaryKHR, compat_destroy)                                                    \
    /* batch.c */                                                                                  \
    KNOWN(X, CreateDeferredOperationKHR)                                                           \
    KNOWN(X, DeferredOperationJoinKHR)                                                             \
    KNOWN(X, GetDeferredOperationResultKHR)                                                        \
    KNOWN(X, GetDeferredOperationMaxConcurrencyKHR)                                                \
    KNOWN(X, DestroyDeferredOperationKHR)                                                          \
    /* pool.c */                                                                                   \
    KNOWN(X, CreateDescriptorPool)                                                                 \
    KNOWN(X, DestroyDescriptorPool)                                                                \
    KNOWN(X, ResetDescriptorPool)                                                                  \
    KNOWN(X, AllocateDescriptorSets)                                                               \
    KNOWN(X, FreeDescriptorSets)                                                                   \
    KNOWN(X, CreateQueryPool)                                                                      \
    KNOWN(X, DestroyQueryPool)                                                                     \
    KNOWN(X, CreateEvent)                                                                          \
    KNOWN(X, DestroyEvent)                                                                         \
    /* command.c */                                                                                \
    KNOWN(X, CreateCommandPool)                                                                    \
    KNOWN(X, DestroyCommandPool)                                                                   \
    KNOWN(X, ResetCommandPool)                                                                     \
    KNOWN(X, TrimCommandPool)                                                                      \
    KNOWN(X, TrimCommandPoolKHR)                                                                   \
    KNOWN(X, AllocateCommandBuffers)                                                               \
    KNOWN(X, FreeCommandBuffers)                                                                   \
    X(CreateIndirectCommandsLayoutEXT, compat_create)                                              \
    X(DestroyIndirectCommandsLayoutEXT, compat_destroy)                                            \
    X(CreateIndirectExecutionSetEXT, compat_create)                                                \
    X(DestroyIndirectExecutionSetEXT, compat_destroy)                                              \
    /* plain.c */                                                                                  \
    PLAIN_OBJECTS(PLAIN_PAIR, X)                                                                   \
    PLAIN_ALIASES(PLAIN_PAIR, X)                                                                   \
    X(CreateRenderPass2, compat_create)                                                            \
    X(CreateRenderPass2KHR, compat_create)                                                         \
    X(RegisterDeviceEventEXT, compat_create)                                                       \
    KNOWN(X, RegisterDisplayEventEXT)                                                              \
    KNOWN(X, AcquirePerformanceConfigurationINTEL)                                                 \
    KNOWN(X, ReleasePerformanceConfigurationINTEL)                                                 \
    NEWER(X, CreateExternalComputeQueueNV)                                                         \
    NEWER(X, DestroyExternalComputeQueueNV)                                                        \
    /* name.c */                                                                                   \
    KNOWN(X, SetDebugUtilsObjectNameEXT)                                                           \
    KNOWN(X, DebugMarkerSetObjectNameEXT)                                                          \
    /* queue.c */                                                                                  \
    KNOWN(X, GetDeviceQueue)                                                                       \
    KNOWN(X, GetDeviceQueue2)                                                                      \
    KNOWN(X, QueueSubmit)                                                                          \
    KNOWN(X, QueueSubmit2)                                                                         \
    KNOWN(X, QueueSubmit2KHR)                                                                      \
    KNOWN(X, QueueBindSparse)                                                                      \
    KNOWN(X, QueuePresentKHR)                                                                      \
    KNOWN(X, QueueInsertDebugUtilsLabelEXT)

// clang-format on

#define DEVICE_HOOKS(X) DEVICE_LIFE_HOOKS(X) DEVICE_RECORD_HOOKS(X)

/* hook_AllocateMemory and so on. */
#define DECLARE_HOOK(name, type) __typeof__(*(type)0) hook_##name;
INSTANCE_HOOKS(DECLARE_HOOK)
DEVICE_HOOKS(DECLARE_HOOK)
KNOWN(DECLARE_HOOK, CreateInstance)
#undef DECLARE_HOOK
