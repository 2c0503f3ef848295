/* Compares the layer's compat.h with the real declarations, as far as the headers have them. */
#define VK_ENABLE_BETA_EXTENSIONS
#include <stddef.h>
#include <vulkan/vulkan.h>

#include "layer/loader/compat.h"

#define SAME(ours, real) _Static_assert((ours) == (real), #ours " differs from " #real)
#define SAME_TYPE(ours, real) SAME(COMPAT_##ours, VK_STRUCTURE_TYPE_##real)
#define SAME_SIZE(ours, real) SAME(sizeof(struct compat_##ours), sizeof(real))
#define SAME_FIELD_AS(ours, field, real, real_field)                         \
    SAME(offsetof(struct compat_##ours, field), offsetof(real, real_field)); \
    SAME(sizeof(((struct compat_##ours *)0)->field), sizeof(((real *)0)->real_field))
#define SAME_FIELD(ours, real, field) SAME_FIELD_AS(ours, field, real, field)
#define SAME_FLAGS_2(real, field) \
    SAME_SIZE(flags_2, real);     \
    SAME_FIELD_AS(flags_2, flags, real, field)

#ifdef VK_KHR_map_memory2
SAME_SIZE(memory_map_info, VkMemoryMapInfoKHR);
SAME_FIELD(memory_map_info, VkMemoryMapInfoKHR, memory);
SAME_FIELD(memory_map_info, VkMemoryMapInfoKHR, offset);
SAME_FIELD(memory_map_info, VkMemoryMapInfoKHR, size);
SAME_SIZE(memory_unmap_info, VkMemoryUnmapInfoKHR);
SAME_FIELD(memory_unmap_info, VkMemoryUnmapInfoKHR, memory);
#endif

#ifdef VK_KHR_maintenance5
SAME_TYPE(BUFFER_USAGE_FLAGS_2, BUFFER_USAGE_FLAGS_2_CREATE_INFO_KHR);
SAME_FLAGS_2(VkBufferUsageFlags2CreateInfoKHR, usage);
SAME_TYPE(PIPELINE_CREATE_FLAGS_2, PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR);
SAME_FLAGS_2(VkPipelineCreateFlags2CreateInfoKHR, flags);
#endif

#ifdef VK_KHR_extended_flags
SAME_TYPE(IMAGE_CREATE_FLAGS_2, IMAGE_CREATE_FLAGS_2_CREATE_INFO_KHR);
SAME_FLAGS_2(VkImageCreateFlags2CreateInfoKHR, flags);
SAME_TYPE(IMAGE_USAGE_FLAGS_2, IMAGE_USAGE_FLAGS_2_CREATE_INFO_KHR);
SAME_FLAGS_2(VkImageUsageFlags2CreateInfoKHR, usage);
SAME_TYPE(IMAGE_STENCIL_USAGE_2, IMAGE_STENCIL_USAGE_2_CREATE_INFO_KHR);
SAME_FLAGS_2(VkImageStencilUsage2CreateInfoKHR, stencilUsage);
#endif

#ifdef VK_EXT_host_image_copy
SAME_FIELD_AS(host_image_copy, image, VkCopyMemoryToImageInfoEXT, dstImage);
SAME_FIELD_AS(host_image_copy, image, VkCopyImageToMemoryInfoEXT, srcImage);
SAME_FIELD_AS(host_image_copy, image, VkCopyImageToImageInfoEXT, srcImage);
SAME_FIELD(host_image_copy, VkCopyImageToImageInfoEXT, dstImage);
#endif

#ifdef VK_KHR_copy_memory_indirect
SAME_FIELD(indirect_image_copy, VkCopyMemoryToImageIndirectInfoKHR, dstImage);
#endif

#ifdef VK_EXT_descriptor_heap
SAME_SIZE(resource_descriptor, VkResourceDescriptorInfoEXT);
SAME_FIELD(resource_descriptor, VkResourceDescriptorInfoEXT, type);
SAME_FIELD_AS(resource_descriptor, pImage, VkResourceDescriptorInfoEXT, data);
SAME_FIELD(image_descriptor, VkImageDescriptorInfoEXT, pView);
#endif

#ifdef VK_KHR_maintenance6
SAME_FIELD(bind_descriptor_sets, VkBindDescriptorSetsInfoKHR, descriptorSetCount);
SAME_FIELD(bind_descriptor_sets, VkBindDescriptorSetsInfoKHR, pDescriptorSets);
SAME_FIELD(push_descriptors, VkPushDescriptorSetInfoKHR, descriptorWriteCount);
SAME_FIELD(push_descriptors, VkPushDescriptorSetInfoKHR, pDescriptorWrites);
SAME_FIELD(push_template, VkPushDescriptorSetWithTemplateInfoKHR, descriptorUpdateTemplate);
SAME_FIELD(push_template, VkPushDescriptorSetWithTemplateInfoKHR, pData);
SAME_TYPE(BIND_MEMORY_STATUS, BIND_MEMORY_STATUS_KHR);
SAME_SIZE(bind_memory_status, VkBindMemoryStatusKHR);
SAME_FIELD(bind_memory_status, VkBindMemoryStatusKHR, pResult);
#endif

#ifdef VK_EXT_frame_boundary
SAME_TYPE(FRAME_BOUNDARY, FRAME_BOUNDARY_EXT);
SAME(COMPAT_FRAME_END_BIT, VK_FRAME_BOUNDARY_FRAME_END_BIT_EXT);
SAME_SIZE(frame_boundary, VkFrameBoundaryEXT);
SAME_FIELD(frame_boundary, VkFrameBoundaryEXT, flags);
SAME_FIELD(frame_boundary, VkFrameBoundaryEXT, frameID);
#endif

#ifdef VK_KHR_device_address_commands
SAME_SIZE(acceleration_structure_create_info_2, VkAccelerationStructureCreateInfo2KHR);
SAME_FIELD(acceleration_structure_create_info_2, VkAccelerationStructureCreateInfo2KHR,
           createFlags);
SAME_FIELD(acceleration_structure_create_info_2, VkAccelerationStructureCreateInfo2KHR,
           addressRange.address);
SAME_FIELD(acceleration_structure_create_info_2, VkAccelerationStructureCreateInfo2KHR,
           addressRange.size);
SAME_FIELD(acceleration_structure_create_info_2, VkAccelerationStructureCreateInfo2KHR, type);
#endif

#ifdef VK_EXT_shader_object
SAME(COMPAT_OBJECT_SHADER, VK_OBJECT_TYPE_SHADER_EXT);
SAME_SIZE(shader_create_info, VkShaderCreateInfoEXT);
SAME_FIELD(shader_create_info, VkShaderCreateInfoEXT, flags);
SAME_FIELD(shader_create_info, VkShaderCreateInfoEXT, stage);
SAME_FIELD(shader_create_info, VkShaderCreateInfoEXT, codeType);
#endif

#ifdef VK_EXT_device_generated_commands
SAME(COMPAT_OBJECT_INDIRECT_COMMANDS_LAYOUT, VK_OBJECT_TYPE_INDIRECT_COMMANDS_LAYOUT_EXT);
SAME(COMPAT_OBJECT_INDIRECT_EXECUTION_SET, VK_OBJECT_TYPE_INDIRECT_EXECUTION_SET_EXT);
#endif

#ifdef VK_AMDX_shader_enqueue
SAME(COMPAT_BIND_POINT_EXECUTION_GRAPH, VK_PIPELINE_BIND_POINT_EXECUTION_GRAPH_AMDX);
SAME_SIZE(execution_graph_pipeline_create_info, VkExecutionGraphPipelineCreateInfoAMDX);
SAME_FIELD(execution_graph_pipeline_create_info, VkExecutionGraphPipelineCreateInfoAMDX, flags);
SAME_FIELD(execution_graph_pipeline_create_info, VkExecutionGraphPipelineCreateInfoAMDX,
           stageCount);
SAME_FIELD(execution_graph_pipeline_create_info, VkExecutionGraphPipelineCreateInfoAMDX, pStages);
#endif

#ifdef VK_KHR_pipeline_binary
SAME(COMPAT_OBJECT_PIPELINE_BINARY, VK_OBJECT_TYPE_PIPELINE_BINARY_KHR);
SAME(COMPAT_PIPELINE_BINARY_MISSING, VK_PIPELINE_BINARY_MISSING_KHR);
SAME_SIZE(pipeline_binary_handles, VkPipelineBinaryHandlesInfoKHR);
SAME_FIELD(pipeline_binary_handles, VkPipelineBinaryHandlesInfoKHR, pipelineBinaryCount);
SAME_FIELD(pipeline_binary_handles, VkPipelineBinaryHandlesInfoKHR, pPipelineBinaries);
#endif

#ifdef VK_NV_cuda_kernel_launch
SAME(COMPAT_OBJECT_CUDA_MODULE, VK_OBJECT_TYPE_CUDA_MODULE_NV);
SAME(COMPAT_OBJECT_CUDA_FUNCTION, VK_OBJECT_TYPE_CUDA_FUNCTION_NV);
#endif

#ifdef VK_NV_external_compute_queue
SAME(COMPAT_OBJECT_EXTERNAL_COMPUTE_QUEUE, VK_OBJECT_TYPE_EXTERNAL_COMPUTE_QUEUE_NV);
#endif

#ifdef VK_ARM_shader_instrumentation
SAME(COMPAT_OBJECT_INSTRUMENTATION, VK_OBJECT_TYPE_SHADER_INSTRUMENTATION_ARM);
#endif

#ifdef VK_ARM_tensors
SAME(COMPAT_OBJECT_TENSOR_VIEW, VK_OBJECT_TYPE_TENSOR_VIEW_ARM);
SAME(COMPAT_OBJECT_TENSOR, VK_OBJECT_TYPE_TENSOR_ARM);
SAME_TYPE(TENSOR_MEMORY_REQUIREMENTS_INFO, TENSOR_MEMORY_REQUIREMENTS_INFO_ARM);
SAME_SIZE(tensor_info, VkTensorMemoryRequirementsInfoARM);
SAME_FIELD(tensor_info, VkTensorMemoryRequirementsInfoARM, tensor);
SAME_TYPE(MEMORY_DEDICATED_ALLOCATE_INFO_TENSOR, MEMORY_DEDICATED_ALLOCATE_INFO_TENSOR_ARM);
SAME_FIELD(tensor_info, VkMemoryDedicatedAllocateInfoTensorARM, tensor);
SAME_SIZE(bind_tensor_memory_info, VkBindTensorMemoryInfoARM);
SAME_FIELD(bind_tensor_memory_info, VkBindTensorMemoryInfoARM, tensor);
SAME_FIELD(bind_tensor_memory_info, VkBindTensorMemoryInfoARM, memory);
SAME_FIELD(bind_tensor_memory_info, VkBindTensorMemoryInfoARM, memoryOffset);
#endif

#ifdef VK_ARM_data_graph
SAME(COMPAT_BIND_POINT_DATA_GRAPH, VK_PIPELINE_BIND_POINT_DATA_GRAPH_ARM);
SAME(COMPAT_OBJECT_GRAPH_SESSION, VK_OBJECT_TYPE_DATA_GRAPH_PIPELINE_SESSION_ARM);
SAME_SIZE(data_graph_pipeline_create_info, VkDataGraphPipelineCreateInfoARM);
SAME_FIELD(data_graph_pipeline_create_info, VkDataGraphPipelineCreateInfoARM, flags);
SAME_TYPE(GRAPH_SESSION_MEMORY_REQUIREMENTS_INFO,
          DATA_GRAPH_PIPELINE_SESSION_MEMORY_REQUIREMENTS_INFO_ARM);
#define REAL VkDataGraphPipelineSessionMemoryRequirementsInfoARM
SAME_SIZE(graph_session_memory_requirements_info, REAL);
SAME_FIELD(graph_session_memory_requirements_info, REAL, session);
SAME_FIELD(graph_session_memory_requirements_info, REAL, bindPoint);
SAME_FIELD(graph_session_memory_requirements_info, REAL, objectIndex);
#undef REAL
#define REAL VkBindDataGraphPipelineSessionMemoryInfoARM
SAME_SIZE(bind_graph_session_memory_info, REAL);
SAME_FIELD(bind_graph_session_memory_info, REAL, session);
SAME_FIELD(bind_graph_session_memory_info, REAL, bindPoint);
SAME_FIELD(bind_graph_session_memory_info, REAL, objectIndex);
SAME_FIELD(bind_graph_session_memory_info, REAL, memory);
SAME_FIELD(bind_graph_session_memory_info, REAL, memoryOffset);
#undef REAL
SAME_TYPE(GRAPH_SESSION_BIND_POINTS_INFO,
          DATA_GRAPH_PIPELINE_SESSION_BIND_POINT_REQUIREMENTS_INFO_ARM);
#define REAL VkDataGraphPipelineSessionBindPointRequirementsInfoARM
SAME_SIZE(graph_session_bind_points_info, REAL);
SAME_FIELD(graph_session_bind_points_info, REAL, session);
#undef REAL
SAME_TYPE(GRAPH_SESSION_BIND_POINT, DATA_GRAPH_PIPELINE_SESSION_BIND_POINT_REQUIREMENT_ARM);
SAME(COMPAT_BIND_POINT_TYPE_MEMORY, VK_DATA_GRAPH_PIPELINE_SESSION_BIND_POINT_TYPE_MEMORY_ARM);
#define REAL VkDataGraphPipelineSessionBindPointRequirementARM
SAME_SIZE(graph_session_bind_point, REAL);
SAME_FIELD(graph_session_bind_point, REAL, bindPoint);
SAME_FIELD(graph_session_bind_point, REAL, bindPointType);
SAME_FIELD(graph_session_bind_point, REAL, numObjects);
#undef REAL
#endif
#ifdef VK_KHR_device_address_commands
SAME_FIELD(address_image_copy, VkCopyDeviceMemoryImageInfoKHR, image);
#endif

#ifdef VK_ARM_tensors
SAME(COMPAT_DESCRIPTOR_TYPE_TENSOR, VK_DESCRIPTOR_TYPE_TENSOR_ARM);
#endif

#ifdef VK_NV_partitioned_acceleration_structure
SAME(COMPAT_DESCRIPTOR_TYPE_PARTITIONED_STRUCTURE,
     VK_DESCRIPTOR_TYPE_PARTITIONED_ACCELERATION_STRUCTURE_NV);
#endif
