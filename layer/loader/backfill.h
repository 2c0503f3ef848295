/* What the hooks use of Vulkan 1.3.239 and the oldest supported headers, 1.3.204, lack.
 *
 * Each extension is declared under its real names, and only if the headers do not have it. A test
 * checks that the layer compiles to the same code either way. Anything newer is in compat.h. */
#pragma once

#include <vulkan/vulkan_core.h>

#define BACKFILL_COMMAND(Result, name, ...) typedef Result(VKAPI_PTR *PFN_vk##name)(__VA_ARGS__)
#define BACKFILL_OBJECT(name, Info)                                  \
    VK_DEFINE_NON_DISPATCHABLE_HANDLE(Vk##name)                      \
    BACKFILL_COMMAND(VkResult, Create##name, VkDevice, const Info *, \
                     const VkAllocationCallbacks *, Vk##name *);     \
    BACKFILL_COMMAND(void, Destroy##name, VkDevice, Vk##name, const VkAllocationCallbacks *)

#ifndef VK_EXT_descriptor_buffer
typedef struct {
    VkStructureType sType;
    const void *pNext;
    VkDescriptorType type;
    union {
        const VkDescriptorImageInfo *pSampledImage;
        VkDeviceAddress accelerationStructure;
    } data;
} VkDescriptorGetInfoEXT;
BACKFILL_COMMAND(void, GetDescriptorEXT, VkDevice, const VkDescriptorGetInfoEXT *, size_t, void *);
#endif

#ifndef VK_EXT_device_address_binding_report
#define VK_EXT_DEVICE_ADDRESS_BINDING_REPORT_EXTENSION_NAME "VK_EXT_device_address_binding_report"
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ADDRESS_BINDING_REPORT_FEATURES_EXT 1000354000
#define VK_STRUCTURE_TYPE_DEVICE_ADDRESS_BINDING_CALLBACK_DATA_EXT 1000354001
#define VK_DEBUG_UTILS_MESSAGE_TYPE_DEVICE_ADDRESS_BINDING_BIT_EXT 8
#define VK_DEVICE_ADDRESS_BINDING_TYPE_BIND_EXT 0
typedef struct {
    VkStructureType sType;
    void *pNext;
    VkBool32 reportAddressBinding;
} VkPhysicalDeviceAddressBindingReportFeaturesEXT;
typedef struct {
    VkStructureType sType;
    void *pNext;
    VkFlags flags;
    VkDeviceAddress baseAddress;
    VkDeviceSize size;
    uint32_t bindingType;
} VkDeviceAddressBindingCallbackDataEXT;
#endif

#ifndef VK_EXT_graphics_pipeline_library
#define VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT 1000320002
#define VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT 2
#define VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT 4
typedef struct {
    VkStructureType sType;
    void *pNext;
    VkFlags flags;
} VkGraphicsPipelineLibraryCreateInfoEXT;
#endif

#ifndef VK_EXT_mesh_shader
typedef PFN_vkCmdDrawIndirect PFN_vkCmdDrawMeshTasksIndirectEXT;
typedef PFN_vkCmdDrawIndirectCount PFN_vkCmdDrawMeshTasksIndirectCountEXT;
#endif

#ifndef VK_EXT_mutable_descriptor_type
#define VK_DESCRIPTOR_TYPE_MUTABLE_EXT VK_DESCRIPTOR_TYPE_MUTABLE_VALVE
#endif

#ifndef VK_EXT_opacity_micromap
#define VK_OBJECT_TYPE_MICROMAP_EXT 1000396000
typedef struct {
    VkStructureType sType;
    const void *pNext;
    VkFlags createFlags;
    VkBuffer buffer;
    VkDeviceSize offset, size;
    uint32_t type;
    VkDeviceAddress deviceAddress;
} VkMicromapCreateInfoEXT;
BACKFILL_OBJECT(MicromapEXT, VkMicromapCreateInfoEXT);
#endif

#ifndef VK_HUAWEI_cluster_culling_shader
typedef PFN_vkCmdDispatchIndirect PFN_vkCmdDrawClusterIndirectHUAWEI;
#endif

#ifndef VK_KHR_video_queue
#define VK_OBJECT_TYPE_VIDEO_SESSION_KHR 1000023000
#define VK_OBJECT_TYPE_VIDEO_SESSION_PARAMETERS_KHR 1000023001
#define VK_STRUCTURE_TYPE_VIDEO_SESSION_MEMORY_REQUIREMENTS_KHR 1000023003
typedef struct {
    VkStructureType sType;
    const void *pNext;
    uint32_t videoCodecOperation;
    VkFlags chromaSubsampling, lumaBitDepth, chromaBitDepth;
} VkVideoProfileInfoKHR;
typedef struct {
    VkStructureType sType;
    const void *pNext;
    uint32_t queueFamilyIndex;
    VkFlags flags;
    const VkVideoProfileInfoKHR *pVideoProfile;
    VkFormat pictureFormat;
    VkExtent2D maxCodedExtent;
    VkFormat referencePictureFormat;
    uint32_t maxDpbSlots, maxActiveReferencePictures;
    const VkExtensionProperties *pStdHeaderVersion;
} VkVideoSessionCreateInfoKHR;
typedef struct {
    VkStructureType sType;
    void *pNext;
    uint32_t memoryBindIndex;
    VkMemoryRequirements memoryRequirements;
} VkVideoSessionMemoryRequirementsKHR;
typedef struct {
    VkStructureType sType;
    const void *pNext;
    uint32_t memoryBindIndex;
    VkDeviceMemory memory;
    VkDeviceSize memoryOffset, memorySize;
} VkBindVideoSessionMemoryInfoKHR;
typedef struct VkVideoSessionParametersCreateInfoKHR VkVideoSessionParametersCreateInfoKHR;
BACKFILL_OBJECT(VideoSessionKHR, VkVideoSessionCreateInfoKHR);
BACKFILL_OBJECT(VideoSessionParametersKHR, VkVideoSessionParametersCreateInfoKHR);
BACKFILL_COMMAND(VkResult, GetVideoSessionMemoryRequirementsKHR, VkDevice, VkVideoSessionKHR,
                 uint32_t *, VkVideoSessionMemoryRequirementsKHR *);
BACKFILL_COMMAND(VkResult, BindVideoSessionMemoryKHR, VkDevice, VkVideoSessionKHR, uint32_t,
                 const VkBindVideoSessionMemoryInfoKHR *);
#endif

#ifndef VK_NV_copy_memory_indirect
BACKFILL_COMMAND(void, CmdCopyMemoryToImageIndirectNV, VkCommandBuffer, VkDeviceAddress, uint32_t,
                 uint32_t, VkImage, VkImageLayout, const VkImageSubresourceLayers *);
#endif

#ifndef VK_NV_optical_flow
#define VK_OBJECT_TYPE_OPTICAL_FLOW_SESSION_NV 1000464000
VK_DEFINE_NON_DISPATCHABLE_HANDLE(VkOpticalFlowSessionNV)
typedef uint32_t VkOpticalFlowSessionBindingPointNV;
BACKFILL_COMMAND(VkResult, BindOpticalFlowSessionImageNV, VkDevice, VkOpticalFlowSessionNV,
                 VkOpticalFlowSessionBindingPointNV, VkImageView, VkImageLayout);
#endif

#ifndef VK_QCOM_image_processing
#define VK_DESCRIPTOR_TYPE_SAMPLE_WEIGHT_IMAGE_QCOM 1000440000
#define VK_DESCRIPTOR_TYPE_BLOCK_MATCH_IMAGE_QCOM 1000440001
#endif
