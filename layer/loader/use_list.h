/* The commands that layer/use/ intercepts, if the setting `use` is on. Its hooks lie below those of
 * hook_list.h, like a second layer. */
#pragma once

#include "layer/loader/hook_list.h"

// clang-format off
#define USE_HOOKS(X)                                                                               \
    /* resources.c */                                                                              \
    KNOWN(X, CreateBuffer)                                                                         \
    KNOWN(X, DestroyBuffer)                                                                        \
    KNOWN(X, CreateImage)                                                                          \
    KNOWN(X, DestroyImage)                                                                         \
    KNOWN(X, CreateBufferView)                                                                     \
    KNOWN(X, DestroyBufferView)                                                                    \
    KNOWN(X, CreateImageView)                                                                      \
    KNOWN(X, DestroyImageView)                                                                     \
    /* sets.c */                                                                                   \
    KNOWN(X, CreateDescriptorSetLayout)                                                            \
    KNOWN(X, DestroyDescriptorSetLayout)                                                           \
    KNOWN(X, AllocateDescriptorSets)                                                               \
    KNOWN(X, FreeDescriptorSets)                                                                   \
    KNOWN(X, ResetDescriptorPool)                                                                  \
    KNOWN(X, DestroyDescriptorPool)                                                                \
    /* descriptors.c */                                                                            \
    KNOWN(X, UpdateDescriptorSets)                                                                 \
    KNOWN(X, CreateDescriptorUpdateTemplate) KNOWN(X, CreateDescriptorUpdateTemplateKHR)           \
    KNOWN(X, DestroyDescriptorUpdateTemplate) KNOWN(X, DestroyDescriptorUpdateTemplateKHR)         \
    KNOWN(X, UpdateDescriptorSetWithTemplate) KNOWN(X, UpdateDescriptorSetWithTemplateKHR)         \
    KNOWN(X, CmdPushDescriptorSetKHR)                                                              \
    X(CmdPushDescriptorSet, PFN_vkCmdPushDescriptorSetKHR)                                         \
    KNOWN(X, CmdPushDescriptorSetWithTemplateKHR)                                                  \
    X(CmdPushDescriptorSetWithTemplate, PFN_vkCmdPushDescriptorSetWithTemplateKHR)                 \
    X(CmdPushDescriptorSet2, compat_command) X(CmdPushDescriptorSet2KHR, compat_command)           \
    X(CmdPushDescriptorSetWithTemplate2, compat_command)                                           \
    X(CmdPushDescriptorSetWithTemplate2KHR, compat_command)                                        \
    /* lists.c */                                                                                  \
    KNOWN(X, AllocateCommandBuffers)                                                               \
    KNOWN(X, FreeCommandBuffers)                                                                   \
    KNOWN(X, DestroyCommandPool)                                                                   \
    KNOWN(X, BeginCommandBuffer)                                                                   \
    /* submits.c */                                                                                \
    KNOWN(X, QueueSubmit)                                                                          \
    KNOWN(X, QueueSubmit2) KNOWN(X, QueueSubmit2KHR)                                               \
    /* waits.c */                                                                                  \
    KNOWN(X, DeviceWaitIdle)                                                                       \
    KNOWN(X, QueueWaitIdle)                                                                        \
    KNOWN(X, GetFenceStatus)                                                                       \
    KNOWN(X, WaitForFences)                                                                        \
    KNOWN(X, DestroyFence)                                                                         \
    KNOWN(X, CreateSemaphore)                                                                      \
    KNOWN(X, DestroySemaphore)                                                                     \
    KNOWN(X, WaitSemaphores) KNOWN(X, WaitSemaphoresKHR)                                           \
    KNOWN(X, GetSemaphoreCounterValue) KNOWN(X, GetSemaphoreCounterValueKHR)                       \
    /* passes.c */                                                                                 \
    KNOWN(X, CreateRenderPass)                                                                     \
    KNOWN(X, CreateRenderPass2) KNOWN(X, CreateRenderPass2KHR)                                     \
    KNOWN(X, DestroyRenderPass)                                                                    \
    KNOWN(X, CreateFramebuffer)                                                                    \
    KNOWN(X, DestroyFramebuffer)                                                                   \
    KNOWN(X, CmdBeginRenderPass)                                                                   \
    KNOWN(X, CmdBeginRenderPass2) KNOWN(X, CmdBeginRenderPass2KHR)                                 \
    KNOWN(X, CmdBeginRendering) KNOWN(X, CmdBeginRenderingKHR)                                     \
    /* commands.c */                                                                               \
    KNOWN(X, CmdExecuteCommands)                                                                   \
    KNOWN(X, CmdBindDescriptorSets)                                                                \
    X(CmdBindDescriptorSets2, compat_command) X(CmdBindDescriptorSets2KHR, compat_command)         \
    KNOWN(X, CmdBindIndexBuffer)                                                                   \
    X(CmdBindIndexBuffer2, compat_CmdBindIndexBuffer2)                                             \
    X(CmdBindIndexBuffer2KHR, compat_CmdBindIndexBuffer2)                                          \
    KNOWN(X, CmdBindVertexBuffers)                                                                 \
    KNOWN(X, CmdBindVertexBuffers2) KNOWN(X, CmdBindVertexBuffers2EXT)                             \
    KNOWN(X, CmdDrawIndirect)                                                                      \
    KNOWN(X, CmdDrawIndexedIndirect)                                                               \
    KNOWN(X, CmdDrawMeshTasksIndirectEXT)                                                          \
    KNOWN(X, CmdDrawMeshTasksIndirectNV)                                                           \
    KNOWN(X, CmdDrawIndirectCount)                                                                 \
    KNOWN(X, CmdDrawIndirectCountKHR)                                                              \
    KNOWN(X, CmdDrawIndirectCountAMD)                                                              \
    KNOWN(X, CmdDrawIndexedIndirectCount)                                                          \
    KNOWN(X, CmdDrawIndexedIndirectCountKHR)                                                       \
    KNOWN(X, CmdDrawIndexedIndirectCountAMD)                                                       \
    KNOWN(X, CmdDrawMeshTasksIndirectCountEXT)                                                     \
    KNOWN(X, CmdDrawMeshTasksIndirectCountNV)                                                      \
    KNOWN(X, CmdDispatchIndirect)                                                                  \
    KNOWN(X, CmdDrawClusterIndirectHUAWEI)                                                         \
    KNOWN(X, CmdDrawIndirectByteCountEXT)                                                          \
    KNOWN(X, CmdBindTransformFeedbackBuffersEXT)                                                   \
    KNOWN(X, CmdBeginTransformFeedbackEXT)                                                         \
    KNOWN(X, CmdEndTransformFeedbackEXT)                                                           \
    KNOWN(X, CmdBeginConditionalRenderingEXT)                                                      \
    KNOWN(X, CmdBindShadingRateImageNV)                                                            \
    KNOWN(X, CmdBindInvocationMaskHUAWEI)                                                          \
    KNOWN(X, CmdPreprocessGeneratedCommandsNV)                                                     \
    KNOWN(X, CmdExecuteGeneratedCommandsNV)                                                        \
    /* transfers.c */                                                                              \
    KNOWN(X, CmdCopyBuffer)                                                                        \
    KNOWN(X, CmdCopyImage)                                                                         \
    KNOWN(X, CmdBlitImage)                                                                         \
    KNOWN(X, CmdResolveImage)                                                                      \
    KNOWN(X, CmdCopyBufferToImage)                                                                 \
    KNOWN(X, CmdCopyImageToBuffer)                                                                 \
    KNOWN(X, CmdCopyBuffer2) KNOWN(X, CmdCopyBuffer2KHR)                                           \
    KNOWN(X, CmdCopyImage2) KNOWN(X, CmdCopyImage2KHR)                                             \
    KNOWN(X, CmdBlitImage2) KNOWN(X, CmdBlitImage2KHR)                                             \
    KNOWN(X, CmdResolveImage2) KNOWN(X, CmdResolveImage2KHR)                                       \
    KNOWN(X, CmdCopyBufferToImage2) KNOWN(X, CmdCopyBufferToImage2KHR)                             \
    KNOWN(X, CmdCopyImageToBuffer2) KNOWN(X, CmdCopyImageToBuffer2KHR)                             \
    KNOWN(X, CmdUpdateBuffer)                                                                      \
    KNOWN(X, CmdFillBuffer)                                                                        \
    KNOWN(X, CmdClearColorImage)                                                                   \
    KNOWN(X, CmdClearDepthStencilImage)                                                            \
    KNOWN(X, CmdCopyQueryPoolResults)                                                              \
    KNOWN(X, CmdWriteBufferMarkerAMD)                                                              \
    KNOWN(X, CmdWriteBufferMarker2AMD)                                                             \
    KNOWN(X, CmdCopyMemoryToImageIndirectNV)                                                       \
    X(CmdCopyMemoryToImageIndirectKHR, compat_command)                                             \
    X(CopyMemoryToImage, compat_host_copy) X(CopyMemoryToImageEXT, compat_host_copy)               \
    X(CopyImageToMemory, compat_host_copy) X(CopyImageToMemoryEXT, compat_host_copy)               \
    X(CopyImageToImage, compat_host_copy) X(CopyImageToImageEXT, compat_host_copy)                 \
    X(CmdCopyMemoryToImageKHR, compat_command) X(CmdCopyImageToMemoryKHR, compat_command)          \
    /* structures.c */                                                                             \
    KNOWN(X, CreateAccelerationStructureKHR)                                                       \
    KNOWN(X, DestroyAccelerationStructureKHR)                                                      \
    KNOWN(X, CmdBuildAccelerationStructuresKHR)                                                    \
    KNOWN(X, CmdCopyAccelerationStructureKHR)                                                      \
    /* unseen.c */                                                                                 \
    KNOWN(X, GetBufferDeviceAddress)                                                               \
    KNOWN(X, GetBufferDeviceAddressKHR)                                                            \
    KNOWN(X, GetBufferDeviceAddressEXT)                                                            \
    KNOWN(X, CreateMicromapEXT)                                                                    \
    KNOWN(X, GetDescriptorEXT)                                                                     \
    X(WriteResourceDescriptorsEXT, compat_WriteResourceDescriptorsEXT)                             \
    KNOWN(X, GetImageViewHandleNVX)                                                                \
    X(GetImageViewHandle64NVX, compat_GetImageViewHandle64NVX)                                     \
    KNOWN(X, GetImageViewAddressNVX)                                                               \
    KNOWN(X, BindOpticalFlowSessionImageNV)
// clang-format on

/* use_CreateBuffer and so on. */
#define DECLARE_HOOK(name, type) __typeof__(*(type)0) use_##name;
USE_HOOKS(DECLARE_HOOK)
#undef DECLARE_HOOK
