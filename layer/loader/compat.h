/* The parts of Vulkan that the hooks need and that are newer than 1.3.239.
 *
 * They are declared here under our own names, so every hook is compiled in whatever the headers: a
 * layer built on an old system still sees a new driver's calls. tests/headers/compat.c compares
 * each declaration with the real one wherever the headers have it. New kinds of handle are plain
 * 64-bit integers. */
#pragma once

#include "layer/loader/backfill.h"

/* Values of VkStructureType. */
#define COMPAT_FRAME_BOUNDARY 1000375001
#define COMPAT_TENSOR_MEMORY_REQUIREMENTS_INFO 1000460007
#define COMPAT_MEMORY_DEDICATED_ALLOCATE_INFO_TENSOR 1000460014
#define COMPAT_PIPELINE_CREATE_FLAGS_2 1000470005
#define COMPAT_BUFFER_USAGE_FLAGS_2 1000470006
#define COMPAT_GRAPH_SESSION_MEMORY_REQUIREMENTS_INFO 1000507004
#define COMPAT_GRAPH_SESSION_BIND_POINTS_INFO 1000507011
#define COMPAT_GRAPH_SESSION_BIND_POINT 1000507012
#define COMPAT_BIND_MEMORY_STATUS 1000545002
#define COMPAT_IMAGE_CREATE_FLAGS_2 1000668001
#define COMPAT_IMAGE_USAGE_FLAGS_2 1000668002
#define COMPAT_IMAGE_STENCIL_USAGE_2 1000668005

/* Values of VkObjectType. */
#define COMPAT_OBJECT_CUDA_MODULE 1000307000
#define COMPAT_OBJECT_CUDA_FUNCTION 1000307001
#define COMPAT_OBJECT_TENSOR 1000460000
#define COMPAT_OBJECT_TENSOR_VIEW 1000460001
#define COMPAT_OBJECT_SHADER 1000482000
#define COMPAT_OBJECT_PIPELINE_BINARY 1000483000
#define COMPAT_OBJECT_GRAPH_SESSION 1000507000
#define COMPAT_OBJECT_EXTERNAL_COMPUTE_QUEUE 1000556000
#define COMPAT_OBJECT_INDIRECT_COMMANDS_LAYOUT 1000572000
#define COMPAT_OBJECT_INDIRECT_EXECUTION_SET 1000572001
#define COMPAT_OBJECT_INSTRUMENTATION 1000607000

/* Values of VkPipelineBindPoint. */
#define COMPAT_BIND_POINT_EXECUTION_GRAPH 1000134000
#define COMPAT_BIND_POINT_DATA_GRAPH 1000507000

#define COMPAT_PIPELINE_BINARY_MISSING 1000483000 /* A VkResult. */
#define COMPAT_FRAME_END_BIT 1
#define COMPAT_BIND_POINT_TYPE_MEMORY 0

struct compat_memory_map_info {
    VkStructureType sType;
    const void *pNext;
    VkFlags flags;
    VkDeviceMemory memory;
    VkDeviceSize offset, size;
};

struct compat_memory_unmap_info {
    VkStructureType sType;
    const void *pNext;
    VkFlags flags;
    VkDeviceMemory memory;
};

/* Any of the chained structures that replace a 32-bit field of flags by 64 bits. */
struct compat_flags_2 {
    VkStructureType sType;
    const void *pNext;
    VkFlags64 flags;
};

struct compat_bind_memory_status {
    VkStructureType sType;
    const void *pNext;
    VkResult *pResult;
};

struct compat_frame_boundary {
    VkStructureType sType;
    const void *pNext;
    VkFlags flags;
    uint64_t frameID;
    uint32_t imageCount;
    const VkImage *pImages;
    uint32_t bufferCount;
    const VkBuffer *pBuffers;
    uint64_t tagName;
    size_t tagSize;
    const void *pTag;
};

struct compat_acceleration_structure_create_info_2 {
    VkStructureType sType;
    const void *pNext;
    VkFlags createFlags;
    struct {
        VkDeviceAddress address;
        VkDeviceSize size;
    } addressRange;
    VkFlags addressFlags;
    VkAccelerationStructureTypeKHR type;
};

struct compat_shader_create_info {
    VkStructureType sType;
    const void *pNext;
    VkFlags flags;
    VkShaderStageFlagBits stage;
    VkShaderStageFlags nextStage;
    uint32_t codeType;
    size_t codeSize;
    const void *pCode;
    const char *pName;
    uint32_t setLayoutCount;
    const VkDescriptorSetLayout *pSetLayouts;
    uint32_t pushConstantRangeCount;
    const VkPushConstantRange *pPushConstantRanges;
    const VkSpecializationInfo *pSpecializationInfo;
};

struct compat_execution_graph_pipeline_create_info {
    VkStructureType sType;
    const void *pNext;
    VkPipelineCreateFlags flags;
    uint32_t stageCount;
    const VkPipelineShaderStageCreateInfo *pStages;
    const VkPipelineLibraryCreateInfoKHR *pLibraryInfo;
    VkPipelineLayout layout;
    VkPipeline basePipelineHandle;
    int32_t basePipelineIndex;
};

struct compat_data_graph_pipeline_create_info {
    VkStructureType sType;
    const void *pNext;
    VkFlags64 flags;
    VkPipelineLayout layout;
    uint32_t resourceInfoCount;
    const void *pResourceInfos;
};

struct compat_pipeline_binary_handles {
    VkStructureType sType;
    const void *pNext;
    uint32_t pipelineBinaryCount;
    uint64_t *pPipelineBinaries;
};

/* Any structure that holds just a tensor: the memory query and the dedicated allocation. */
struct compat_tensor_info {
    VkStructureType sType;
    const void *pNext;
    uint64_t tensor;
};

struct compat_bind_tensor_memory_info {
    VkStructureType sType;
    const void *pNext;
    uint64_t tensor;
    VkDeviceMemory memory;
    VkDeviceSize memoryOffset;
};

struct compat_graph_session_bind_points_info {
    VkStructureType sType;
    const void *pNext;
    uint64_t session;
};

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the layout is Vulkan's.
struct compat_graph_session_bind_point {
    VkStructureType sType;
    void *pNext;
    uint32_t bindPoint, bindPointType, numObjects;
};

struct compat_graph_session_memory_requirements_info {
    VkStructureType sType;
    const void *pNext;
    uint64_t session;
    uint32_t bindPoint, objectIndex;
};

struct compat_bind_graph_session_memory_info {
    VkStructureType sType;
    const void *pNext;
    uint64_t session;
    uint32_t bindPoint, objectIndex;
    VkDeviceMemory memory;
    VkDeviceSize memoryOffset;
};

/* The shape of every command that creates or destroys one object, where its description is of no
 * interest. */
typedef VkResult(VKAPI_PTR *compat_create)(VkDevice, const void *info,
                                           const VkAllocationCallbacks *, uint64_t *object);
typedef void(VKAPI_PTR *compat_destroy)(VkDevice, uint64_t object, const VkAllocationCallbacks *);

typedef VkResult(VKAPI_PTR *compat_MapMemory2)(VkDevice, const struct compat_memory_map_info *,
                                               void **data);
typedef VkResult(VKAPI_PTR *compat_UnmapMemory2)(VkDevice, const struct compat_memory_unmap_info *);
typedef VkResult(VKAPI_PTR *compat_CreateAccelerationStructure2KHR)(
    VkDevice, const struct compat_acceleration_structure_create_info_2 *,
    const VkAllocationCallbacks *, VkAccelerationStructureKHR *);
typedef VkResult(VKAPI_PTR *compat_CreateShadersEXT)(VkDevice, uint32_t count,
                                                     const struct compat_shader_create_info *,
                                                     const VkAllocationCallbacks *,
                                                     uint64_t *shaders);
typedef VkResult(VKAPI_PTR *compat_CreateExecutionGraphPipelinesAMDX)(
    VkDevice, VkPipelineCache, uint32_t count,
    const struct compat_execution_graph_pipeline_create_info *, const VkAllocationCallbacks *,
    VkPipeline *);
typedef VkResult(VKAPI_PTR *compat_CreateDataGraphPipelinesARM)(
    VkDevice, VkDeferredOperationKHR, VkPipelineCache, uint32_t count,
    const struct compat_data_graph_pipeline_create_info *, const VkAllocationCallbacks *,
    VkPipeline *);
typedef void(VKAPI_PTR *compat_GetTensorMemoryRequirementsARM)(VkDevice,
                                                               const struct compat_tensor_info *,
                                                               VkMemoryRequirements2 *);
typedef VkResult(VKAPI_PTR *compat_BindTensorMemoryARM)(
    VkDevice, uint32_t count, const struct compat_bind_tensor_memory_info *);
typedef void(VKAPI_PTR *compat_GetDataGraphPipelineSessionMemoryRequirementsARM)(
    VkDevice, const struct compat_graph_session_memory_requirements_info *,
    VkMemoryRequirements2 *);
typedef VkResult(VKAPI_PTR *compat_BindDataGraphPipelineSessionMemoryARM)(
    VkDevice, uint32_t count, const struct compat_bind_graph_session_memory_info *);
typedef VkResult(VKAPI_PTR *compat_GetDataGraphPipelineSessionBindPointRequirementsARM)(
    VkDevice, const struct compat_graph_session_bind_points_info *, uint32_t *count,
    struct compat_graph_session_bind_point *);
typedef VkResult(VKAPI_PTR *compat_CreatePipelineBinariesKHR)(
    VkDevice, const void *info, const VkAllocationCallbacks *,
    struct compat_pipeline_binary_handles *);
typedef VkResult(VKAPI_PTR *compat_CreateExternalComputeQueueNV)(VkDevice, const void *info,
                                                                 const VkAllocationCallbacks *,
                                                                 void **queue);
typedef void(VKAPI_PTR *compat_DestroyExternalComputeQueueNV)(VkDevice, void *queue,
                                                              const VkAllocationCallbacks *);

/* For layer/use/. A structure that is never in an array ends at the last member that is read. */

struct compat_bind_descriptor_sets {
    VkStructureType sType;
    const void *pNext;
    VkShaderStageFlags stageFlags;
    VkPipelineLayout layout;
    uint32_t firstSet, descriptorSetCount;
    const VkDescriptorSet *pDescriptorSets;
    uint32_t dynamicOffsetCount;
    const uint32_t *pDynamicOffsets;
};

#define COMPAT_DESCRIPTOR_TYPE_TENSOR 1000460000
#define COMPAT_DESCRIPTOR_TYPE_PARTITIONED_STRUCTURE 1000570000

struct compat_address_image_copy {
    VkStructureType sType;
    const void *pNext;
    VkImage image;
};

struct compat_push_descriptors {
    VkStructureType sType;
    const void *pNext;
    VkShaderStageFlags stageFlags;
    VkPipelineLayout layout;
    uint32_t set, descriptorWriteCount;
    const VkWriteDescriptorSet *pDescriptorWrites;
};

struct compat_push_template {
    VkStructureType sType;
    const void *pNext;
    VkDescriptorUpdateTemplate descriptorUpdateTemplate;
    VkPipelineLayout layout;
    uint32_t set;
    const void *pData;
};

struct compat_host_image_copy {
    VkStructureType sType;
    const void *pNext;
    VkFlags flags;
    VkImage image; /* The only one, or the source. */
    VkImageLayout layout;
    VkImage dstImage; /* Only between two images. */
};

struct compat_indirect_image_copy {
    VkStructureType sType;
    const void *pNext;
    VkFlags srcCopyFlags;
    uint32_t copyCount;
    VkDeviceSize copyAddressRange[3];
    VkImage dstImage;
};

struct compat_image_descriptor {
    VkStructureType sType;
    const void *pNext;
    const VkImageViewCreateInfo *pView;
};

struct compat_resource_descriptor {
    VkStructureType sType;
    const void *pNext;
    VkDescriptorType type;
    const struct compat_image_descriptor *pImage;
};

typedef void(VKAPI_PTR *compat_command)(VkCommandBuffer, const void *info);
typedef VkResult(VKAPI_PTR *compat_host_copy)(VkDevice, const struct compat_host_image_copy *);
typedef void(VKAPI_PTR *compat_CmdBindIndexBuffer2)(VkCommandBuffer, VkBuffer, VkDeviceSize offset,
                                                    VkDeviceSize size, VkIndexType);
typedef uint64_t(VKAPI_PTR *compat_GetImageViewHandle64NVX)(VkDevice,
                                                            const VkImageViewHandleInfoNVX *);
typedef VkResult(VKAPI_PTR *compat_WriteResourceDescriptorsEXT)(
    VkDevice, uint32_t count, const struct compat_resource_descriptor *, const void *descriptors);
