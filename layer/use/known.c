/* The commands of a device in Vulkan 1.4.359 that need no hook in this folder. They name no
 * resource, or not as a use, or only one that is unknown already. */
#include <string.h>

#include "base/containers/array.h"
#include "layer/use/tracker.h"

// clang-format off
static const struct {
    const char *prefix, *names; /* A space follows each name. */
} known[] = {
    {"vkCmdSet",
     "AlphaToCoverageEnableEXT AlphaToOneEnableEXT AttachmentFeedbackLoopEnableEXT "
     "BlendConstants CheckpointNV CoarseSampleOrderNV ColorBlendAdvancedEXT ColorBlendEnableEXT "
     "ColorBlendEquationEXT ColorWriteEnableEXT ColorWriteMaskEXT ComputeOccupancyPriorityNV "
     "ConservativeRasterizationModeEXT CoverageModulationModeNV CoverageModulationTableEnableNV "
     "CoverageModulationTableNV CoverageReductionModeNV CoverageToColorEnableNV "
     "CoverageToColorLocationNV CullMode CullModeEXT DepthBias DepthBias2EXT DepthBiasEnable "
     "DepthBiasEnableEXT DepthBounds DepthBoundsTestEnable DepthBoundsTestEnableEXT "
     "DepthClampEnableEXT DepthClampRangeEXT DepthClipEnableEXT DepthClipNegativeOneToOneEXT "
     "DepthCompareOp DepthCompareOpEXT DepthTestEnable DepthTestEnableEXT DepthWriteEnable "
     "DepthWriteEnableEXT DescriptorBufferOffsets2EXT DescriptorBufferOffsetsEXT DeviceMask "
     "DeviceMaskKHR DiscardRectangleEXT DiscardRectangleEnableEXT DiscardRectangleModeEXT "
     "DispatchParametersARM Event Event2 Event2KHR ExclusiveScissorEnableNV ExclusiveScissorNV "
     "ExtraPrimitiveOverestimationSizeEXT FragmentShadingRateEnumNV FragmentShadingRateKHR "
     "FrontFace FrontFaceEXT LineRasterizationModeEXT LineStipple LineStippleEXT "
     "LineStippleEnableEXT LineStippleKHR LineWidth LogicOpEXT LogicOpEnableEXT "
     "PatchControlPointsEXT PerformanceMarkerINTEL PerformanceOverrideINTEL "
     "PerformanceStreamMarkerINTEL PolygonModeEXT PrimitiveRestartEnable "
     "PrimitiveRestartEnableEXT PrimitiveRestartIndexEXT PrimitiveTopology PrimitiveTopologyEXT "
     "ProvokingVertexModeEXT RasterizationSamplesEXT RasterizationStreamEXT "
     "RasterizerDiscardEnable RasterizerDiscardEnableEXT RayTracingPipelineStackSizeKHR "
     "RenderingAttachmentLocations RenderingAttachmentLocationsKHR "
     "RenderingInputAttachmentIndices RenderingInputAttachmentIndicesKHR "
     "RepresentativeFragmentTestEnableNV SampleLocationsEXT SampleLocationsEnableEXT "
     "SampleMaskEXT Scissor ScissorWithCount ScissorWithCountEXT ShadingRateImageEnableNV "
     "StencilCompareMask StencilOp StencilOpEXT StencilReference StencilTestEnable "
     "StencilTestEnableEXT StencilWriteMask TessellationDomainOriginEXT VertexInputEXT Viewport "
     "ViewportShadingRatePaletteNV ViewportSwizzleNV ViewportWScalingEnableNV ViewportWScalingNV "
     "ViewportWithCount ViewportWithCountEXT "},
    {"vkCmd",
     "BeginConditionalRendering2EXT BeginCustomResolveEXT BeginDebugUtilsLabelEXT "
     "BeginGpaSampleAMD BeginGpaSessionAMD BeginPerTileExecutionQCOM BeginQuery "
     "BeginQueryIndexedEXT BeginShaderInstrumentationARM BeginTransformFeedback2EXT "
     "BeginVideoCodingKHR BindDescriptorBufferEmbeddedSamplers2EXT "
     "BindDescriptorBufferEmbeddedSamplersEXT BindDescriptorBuffersEXT BindIndexBuffer3KHR "
     "BindPipeline BindPipelineShaderGroupNV BindResourceHeapEXT BindSamplerHeapEXT "
     "BindShadersEXT BindTileMemoryQCOM BindTransformFeedbackBuffers2EXT BindVertexBuffers3KHR "
     "BuildAccelerationStructureNV BuildAccelerationStructuresIndirectKHR "
     "BuildClusterAccelerationStructureIndirectNV BuildMicromapsEXT "
     "BuildPartitionedAccelerationStructuresNV ClearAttachments ControlVideoCodingKHR "
     "ConvertCooperativeVectorMatrixNV CopyAccelerationStructureNV "
     "CopyAccelerationStructureToMemoryKHR CopyGpaSessionResultsAMD CopyMemoryIndirectKHR "
     "CopyMemoryIndirectNV CopyMemoryKHR CopyMemoryToAccelerationStructureKHR "
     "CopyMemoryToMicromapEXT CopyMicromapEXT CopyMicromapToMemoryEXT "
     "CopyQueryPoolResultsToMemoryKHR CopyTensorARM CuLaunchKernelNVX CudaLaunchKernelNV "
     "DebugMarkerBeginEXT DebugMarkerEndEXT DebugMarkerInsertEXT DecodeVideoKHR "
     "DecompressMemoryEXT DecompressMemoryIndirectCountEXT DecompressMemoryIndirectCountNV "
     "DecompressMemoryNV Dispatch DispatchBase DispatchBaseKHR DispatchDataGraphARM "
     "DispatchGraphAMDX DispatchGraphIndirectAMDX DispatchGraphIndirectCountAMDX "
     "DispatchIndirect2KHR DispatchTileQCOM Draw DrawClusterHUAWEI DrawIndexed "
     "DrawIndexedIndirect2KHR DrawIndexedIndirectCount2KHR DrawIndirect2KHR "
     "DrawIndirectByteCount2EXT DrawIndirectCount2KHR DrawMeshTasksEXT DrawMeshTasksIndirect2EXT "
     "DrawMeshTasksIndirectCount2EXT DrawMeshTasksNV DrawMultiEXT DrawMultiIndexedEXT "
     "EncodeVideoKHR EndConditionalRenderingEXT EndDebugUtilsLabelEXT EndGpaSampleAMD "
     "EndGpaSessionAMD EndPerTileExecutionQCOM EndQuery EndQueryIndexedEXT EndRenderPass "
     "EndRenderPass2 EndRenderPass2KHR EndRendering EndRendering2EXT EndRendering2KHR "
     "EndRenderingKHR EndShaderInstrumentationARM EndTransformFeedback2EXT EndVideoCodingKHR "
     "ExecuteGeneratedCommandsEXT FillMemoryKHR InitializeGraphScratchMemoryAMDX "
     "InsertDebugUtilsLabelEXT NextSubpass NextSubpass2 NextSubpass2KHR OpticalFlowExecuteNV "
     "PipelineBarrier PipelineBarrier2 PipelineBarrier2KHR PreprocessGeneratedCommandsEXT "
     "PushConstants PushConstants2 PushConstants2KHR PushDataEXT RefreshObjectsKHR ResetEvent "
     "ResetEvent2 ResetEvent2KHR ResetQueryPool SubpassShadingHUAWEI TraceRaysIndirect2KHR "
     "TraceRaysIndirectKHR TraceRaysKHR TraceRaysNV UpdateMemoryKHR "
     "UpdatePipelineIndirectBufferNV WaitEvents WaitEvents2 WaitEvents2KHR "
     "WriteAccelerationStructuresPropertiesKHR WriteAccelerationStructuresPropertiesNV "
     "WriteMarkerToMemoryAMD WriteMicromapsPropertiesEXT WriteTimestamp WriteTimestamp2 "
     "WriteTimestamp2KHR "},
    {"vkCreate",
     "AccelerationStructure2KHR AccelerationStructureNV BufferCollectionFUCHSIA CommandPool "
     "ComputePipelines CuFunctionNVX CuModuleNVX CudaFunctionNV CudaModuleNV "
     "DataGraphPipelineSessionARM DataGraphPipelinesARM DeferredOperationKHR DescriptorPool "
     "Event ExecutionGraphPipelinesAMDX ExternalComputeQueueNV Fence GpaSessionAMD "
     "GraphicsPipelines IndirectCommandsLayoutEXT IndirectCommandsLayoutNV "
     "IndirectExecutionSetEXT OpticalFlowSessionNV PipelineBinariesKHR PipelineCache "
     "PipelineLayout PrivateDataSlot PrivateDataSlotEXT QueryPool RayTracingPipelinesKHR "
     "RayTracingPipelinesNV Sampler SamplerYcbcrConversion SamplerYcbcrConversionKHR "
     "SemaphoreSciSyncPoolNV ShaderInstrumentationARM ShaderModule ShadersEXT "
     "SharedSwapchainsKHR SwapchainKHR TensorARM TensorViewARM ValidationCacheEXT "
     "VideoSessionKHR VideoSessionParametersKHR "},
    {"vkDestroy",
     "AccelerationStructureNV BufferCollectionFUCHSIA CuFunctionNVX CuModuleNVX CudaFunctionNV "
     "CudaModuleNV DataGraphPipelineSessionARM DeferredOperationKHR Device Event "
     "ExternalComputeQueueNV GpaSessionAMD IndirectCommandsLayoutEXT IndirectCommandsLayoutNV "
     "IndirectExecutionSetEXT MicromapEXT OpticalFlowSessionNV Pipeline PipelineBinaryKHR "
     "PipelineCache PipelineLayout PrivateDataSlot PrivateDataSlotEXT QueryPool Sampler "
     "SamplerYcbcrConversion SamplerYcbcrConversionKHR SemaphoreSciSyncPoolNV ShaderEXT "
     "ShaderInstrumentationARM ShaderModule SwapchainKHR TensorARM TensorViewARM "
     "ValidationCacheEXT VideoSessionKHR VideoSessionParametersKHR "},
    {"vkGet",
     "AccelerationStructureBuildSizesKHR AccelerationStructureDeviceAddressKHR "
     "AccelerationStructureHandleNV AccelerationStructureMemoryRequirementsNV "
     "AccelerationStructureOpaqueCaptureDescriptorDataEXT AndroidHardwareBufferPropertiesANDROID "
     "BufferCollectionPropertiesFUCHSIA BufferMemoryRequirements BufferMemoryRequirements2 "
     "BufferMemoryRequirements2KHR BufferOpaqueCaptureAddress BufferOpaqueCaptureAddressKHR "
     "BufferOpaqueCaptureDescriptorDataEXT CalibratedTimestampsEXT CalibratedTimestampsKHR "
     "ClusterAccelerationStructureBuildSizesNV CommandPoolMemoryConsumption CudaModuleCacheNV "
     "DataGraphPipelineAvailablePropertiesARM DataGraphPipelinePropertiesARM "
     "DataGraphPipelineSessionBindPointRequirementsARM "
     "DataGraphPipelineSessionMemoryRequirementsARM DeferredOperationMaxConcurrencyKHR "
     "DeferredOperationResultKHR DescriptorSetHostMappingVALVE "
     "DescriptorSetLayoutBindingOffsetEXT DescriptorSetLayoutHostMappingInfoVALVE "
     "DescriptorSetLayoutSizeEXT DescriptorSetLayoutSupport DescriptorSetLayoutSupportKHR "
     "DeviceAccelerationStructureCompatibilityKHR DeviceBufferMemoryRequirements "
     "DeviceBufferMemoryRequirementsKHR DeviceCombinedImageSamplerIndexNVX "
     "DeviceFaultDebugInfoKHR DeviceFaultInfoEXT DeviceFaultReportsKHR "
     "DeviceGroupPeerMemoryFeatures DeviceGroupPeerMemoryFeaturesKHR "
     "DeviceGroupPresentCapabilitiesKHR DeviceGroupSurfacePresentModes2EXT "
     "DeviceGroupSurfacePresentModesKHR DeviceImageMemoryRequirements "
     "DeviceImageMemoryRequirementsKHR DeviceImageSparseMemoryRequirements "
     "DeviceImageSparseMemoryRequirementsKHR DeviceImageSubresourceLayout "
     "DeviceImageSubresourceLayoutKHR DeviceMemoryCommitment DeviceMemoryOpaqueCaptureAddress "
     "DeviceMemoryOpaqueCaptureAddressKHR DeviceMicromapCompatibilityEXT DeviceProcAddr "
     "DeviceQueue DeviceQueue2 DeviceSubpassShadingMaxWorkgroupSizeHUAWEI "
     "DeviceTensorMemoryRequirementsARM DynamicRenderingTilePropertiesQCOM "
     "EncodedVideoSessionParametersKHR EventStatus ExecutionGraphPipelineNodeIndexAMDX "
     "ExecutionGraphPipelineScratchSizeAMDX ExternalComputeQueueDataNV FaultData FenceFdKHR "
     "FenceSciSyncFenceNV FenceSciSyncObjNV FenceWin32HandleKHR FramebufferTilePropertiesQCOM "
     "GeneratedCommandsMemoryRequirementsEXT GeneratedCommandsMemoryRequirementsNV "
     "GpaDeviceClockInfoAMD GpaSessionResultsAMD GpaSessionStatusAMD "
     "ImageDrmFormatModifierPropertiesEXT ImageMemoryRequirements ImageMemoryRequirements2 "
     "ImageMemoryRequirements2KHR ImageOpaqueCaptureDataEXT ImageOpaqueCaptureDescriptorDataEXT "
     "ImageSparseMemoryRequirements ImageSparseMemoryRequirements2 "
     "ImageSparseMemoryRequirements2KHR ImageSubresourceLayout ImageSubresourceLayout2 "
     "ImageSubresourceLayout2EXT ImageSubresourceLayout2KHR "
     "ImageViewOpaqueCaptureDescriptorDataEXT LatencyTimingsLegacyNV LatencyTimingsNV "
     "MemoryAndroidHardwareBufferANDROID MemoryFdKHR MemoryFdPropertiesKHR "
     "MemoryHostPointerPropertiesEXT MemoryMetalHandleEXT MemoryMetalHandlePropertiesEXT "
     "MemoryNativeBufferOHOS MemoryRemoteAddressNV MemorySciBufNV MemoryWin32HandleKHR "
     "MemoryWin32HandleNV MemoryWin32HandlePropertiesKHR MemoryZirconHandleFUCHSIA "
     "MemoryZirconHandlePropertiesFUCHSIA MicromapBuildSizesEXT NativeBufferPropertiesOHOS "
     "PartitionedAccelerationStructuresBuildSizesNV PastPresentationTimingEXT "
     "PastPresentationTimingGOOGLE PerformanceParameterINTEL PipelineBinaryDataKHR "
     "PipelineCacheData PipelineExecutableInternalRepresentationsKHR "
     "PipelineExecutablePropertiesKHR PipelineExecutableStatisticsKHR "
     "PipelineIndirectDeviceAddressNV PipelineIndirectMemoryRequirementsNV PipelineKeyKHR "
     "PipelinePropertiesEXT PrivateData PrivateDataEXT QueryPoolResults QueueCheckpointData2NV "
     "QueueCheckpointDataNV RayTracingCaptureReplayShaderGroupHandlesKHR "
     "RayTracingShaderGroupHandlesKHR RayTracingShaderGroupHandlesNV "
     "RayTracingShaderGroupStackSizeKHR RefreshCycleDurationGOOGLE RenderAreaGranularity "
     "RenderingAreaGranularity RenderingAreaGranularityKHR SamplerOpaqueCaptureDescriptorDataEXT "
     "ScreenBufferPropertiesQNX SemaphoreFdKHR SemaphoreSciSyncObjNV SemaphoreWin32HandleKHR "
     "SemaphoreZirconHandleFUCHSIA ShaderBinaryDataEXT ShaderInfoAMD "
     "ShaderInstrumentationValuesARM ShaderModuleCreateInfoIdentifierEXT "
     "ShaderModuleIdentifierEXT SleepStatusLegacyNV SwapchainCounterEXT "
     "SwapchainGrallocUsage2ANDROID SwapchainGrallocUsageANDROID SwapchainGrallocUsageOHOS "
     "SwapchainImagesKHR SwapchainStatusKHR SwapchainTimeDomainPropertiesEXT "
     "SwapchainTimingPropertiesEXT TensorMemoryRequirementsARM TensorOpaqueCaptureDataARM "
     "TensorOpaqueCaptureDescriptorDataARM TensorViewOpaqueCaptureDescriptorDataARM "
     "ValidationCacheDataEXT VideoSessionMemoryRequirementsKHR "},
    {"vk",
     "AcquireFullScreenExclusiveModeEXT AcquireImageANDROID AcquireImageOHOS "
     "AcquireNextImage2KHR AcquireNextImageKHR AcquirePerformanceConfigurationINTEL "
     "AcquireProfilingLockKHR AllocateMemory AntiLagUpdateAMD BindAccelerationStructureMemoryNV "
     "BindBufferMemory BindBufferMemory2 BindBufferMemory2KHR "
     "BindDataGraphPipelineSessionMemoryARM BindImageMemory BindImageMemory2 BindImageMemory2KHR "
     "BindTensorMemoryARM BindVideoSessionMemoryKHR BuildAccelerationStructuresKHR "
     "BuildMicromapsEXT ClearShaderInstrumentationMetricsARM CompileDeferredNV "
     "ConvertCooperativeVectorMatrixNV CopyAccelerationStructureKHR "
     "CopyAccelerationStructureToMemoryKHR CopyMemoryToAccelerationStructureKHR "
     "CopyMemoryToMicromapEXT CopyMicromapEXT CopyMicromapToMemoryEXT "
     "DebugMarkerSetObjectNameEXT DebugMarkerSetObjectTagEXT DeferredOperationJoinKHR "
     "DisplayPowerControlEXT EndCommandBuffer ExportMetalObjectsEXT FlushMappedMemoryRanges "
     "FreeMemory ImportFenceFdKHR ImportFenceSciSyncFenceNV ImportFenceSciSyncObjNV "
     "ImportFenceWin32HandleKHR ImportSemaphoreFdKHR ImportSemaphoreSciSyncObjNV "
     "ImportSemaphoreWin32HandleKHR ImportSemaphoreZirconHandleFUCHSIA "
     "InitializePerformanceApiINTEL InvalidateMappedMemoryRanges LatencySleepLegacyNV "
     "LatencySleepNV MapMemory MapMemory2 MapMemory2KHR MergePipelineCaches "
     "MergeValidationCachesEXT QueueBeginDebugUtilsLabelEXT QueueBindSparse "
     "QueueEndDebugUtilsLabelEXT QueueInsertDebugUtilsLabelEXT QueueNotifyOutOfBandLegacyNV "
     "QueueNotifyOutOfBandNV QueuePresentKHR QueueSetPerfHintQCOM "
     "QueueSetPerformanceConfigurationINTEL QueueSignalReleaseImageANDROID "
     "QueueSignalReleaseImageOHOS RegisterCustomBorderColorEXT RegisterDeviceEventEXT "
     "RegisterDisplayEventEXT ReleaseCapturedPipelineDataKHR ReleaseFullScreenExclusiveModeEXT "
     "ReleasePerformanceConfigurationINTEL ReleaseProfilingLockKHR ReleaseSwapchainImagesEXT "
     "ReleaseSwapchainImagesKHR ResetCommandBuffer ResetCommandPool ResetEvent ResetFences "
     "ResetGpaSessionAMD ResetQueryPool ResetQueryPoolEXT "
     "SetBufferCollectionBufferConstraintsFUCHSIA SetBufferCollectionImageConstraintsFUCHSIA "
     "SetDebugUtilsObjectNameEXT SetDebugUtilsObjectTagEXT SetDeviceMemoryPriorityEXT SetEvent "
     "SetGpaDeviceClockModeAMD SetHdrMetadataEXT SetLatencyMarkerLegacyNV SetLatencyMarkerNV "
     "SetLatencySleepModeLegacyNV SetLatencySleepModeNV SetLocalDimmingAMD SetPrivateData "
     "SetPrivateDataEXT SetSwapchainPresentTimingQueueSizeEXT ShutdownLatencyDeviceLegacyNV "
     "SignalSemaphore SignalSemaphoreKHR TransitionImageLayout TransitionImageLayoutEXT "
     "TrimCommandPool TrimCommandPoolKHR UninitializePerformanceApiINTEL UnmapMemory "
     "UnmapMemory2 UnmapMemory2KHR UnregisterCustomBorderColorEXT "
     "UpdateIndirectExecutionSetPipelineEXT UpdateIndirectExecutionSetShaderEXT "
     "UpdateVideoSessionParametersKHR WaitForPresent2KHR WaitForPresentKHR "
     "WriteAccelerationStructuresPropertiesKHR WriteMicromapsPropertiesEXT "
     "WriteSamplerDescriptorsEXT "},
};
// clang-format on

static bool has_word(const char *words, const char *word)
{
    const size_t length = strlen(word);
    for (; *words; words = strchr(words, ' ') + 1) {
        if (!strncmp(words, word, length) && words[length] == ' ')
            return true;
    }
    return false;
}

/* Some drivers also hand out the commands of a physical device, which cannot name a resource. */
bool command_is_known(const char *name)
{
    for (size_t i = 0; i < LENGTH(known); i++) {
        const size_t length = strlen(known[i].prefix);
        if (!strncmp(name, known[i].prefix, length) && has_word(known[i].names, name + length))
            return true;
    }
    return strstr(name, "PhysicalDevice") != NULL;
}
