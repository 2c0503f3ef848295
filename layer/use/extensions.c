/* The device extensions that have no way to a resource but those that this folder follows or calls
 * unknown: all of Vulkan 1.4.341 except the four that docs/use.md names. */
#include <string.h>

#include "base/containers/array.h"
#include "layer/use/tracker.h"

// clang-format off
static const struct {
    const char *prefix, *names; /* A space follows each name. */
} followed[] = {
    {"VK_AMD_",
     "anti_lag buffer_marker device_coherent_memory display_native_hdr draw_indirect_count "
     "gcn_shader gpu_shader_half_float gpu_shader_int16 memory_overallocation_behavior "
     "mixed_attachment_samples negative_viewport_height pipeline_compiler_control "
     "rasterization_order shader_ballot shader_core_properties shader_core_properties2 "
     "shader_early_and_late_fragment_tests shader_explicit_vertex_parameter shader_fragment_mask "
     "shader_image_load_store_lod shader_info shader_trinary_minmax texture_gather_bias_lod "},
    {"VK_AMDX_", "dense_geometry_format shader_enqueue "},
    {"VK_ANDROID_", "external_format_resolve external_memory_android_hardware_buffer "},
    {"VK_ARM_",
     "data_graph format_pack performance_counters_by_region pipeline_opacity_micromap "
     "rasterization_order_attachment_access render_pass_striped scheduling_controls "
     "shader_core_builtins shader_core_properties tensors "},
    {"VK_EXT_",
     "4444_formats astc_decode_mode attachment_feedback_loop_dynamic_state "
     "attachment_feedback_loop_layout blend_operation_advanced border_color_swizzle "
     "buffer_device_address calibrated_timestamps color_write_enable conditional_rendering "
     "conservative_rasterization custom_border_color custom_resolve debug_marker "
     "depth_bias_control depth_clamp_control depth_clamp_zero_one depth_clip_control "
     "depth_clip_enable depth_range_unrestricted descriptor_buffer descriptor_heap "
     "descriptor_indexing device_address_binding_report device_fault device_generated_commands "
     "device_memory_report discard_rectangles display_control "
     "dynamic_rendering_unused_attachments extended_dynamic_state extended_dynamic_state2 "
     "extended_dynamic_state3 external_memory_acquire_unmodified external_memory_dma_buf "
     "external_memory_host external_memory_metal filter_cubic fragment_density_map "
     "fragment_density_map2 fragment_density_map_offset fragment_shader_interlock frame_boundary "
     "full_screen_exclusive global_priority global_priority_query graphics_pipeline_library "
     "hdr_metadata host_image_copy host_query_reset image_2d_view_of_3d "
     "image_compression_control image_compression_control_swapchain image_drm_format_modifier "
     "image_robustness image_sliced_view_of_3d image_view_min_lod index_type_uint8 "
     "inline_uniform_block legacy_dithering legacy_vertex_attributes line_rasterization "
     "load_store_op_none map_memory_placed memory_budget memory_decompression memory_priority "
     "mesh_shader multi_draw multisampled_render_to_single_sampled mutable_descriptor_type "
     "nested_command_buffer non_seamless_cube_map opacity_micromap pageable_device_local_memory "
     "pci_bus_info physical_device_drm pipeline_creation_cache_control "
     "pipeline_creation_feedback pipeline_library_group_handles pipeline_properties "
     "pipeline_protected_access pipeline_robustness post_depth_coverage "
     "present_mode_fifo_latest_ready present_timing primitive_topology_list_restart "
     "primitives_generated_query private_data provoking_vertex queue_family_foreign "
     "rasterization_order_attachment_access ray_tracing_invocation_reorder rgba10x6_formats "
     "robustness2 sample_locations sampler_filter_minmax scalar_block_layout "
     "separate_stencil_usage shader_64bit_indexing shader_atomic_float shader_atomic_float2 "
     "shader_demote_to_helper_invocation shader_float8 shader_image_atomic_int64 "
     "shader_long_vector shader_module_identifier shader_object shader_replicated_composites "
     "shader_stencil_export shader_subgroup_ballot shader_subgroup_partitioned "
     "shader_subgroup_vote shader_tile_image shader_uniform_buffer_unsized_array "
     "shader_viewport_index_layer subgroup_size_control subpass_merge_feedback "
     "swapchain_maintenance1 texel_buffer_alignment texture_compression_astc_3d "
     "texture_compression_astc_hdr tooling_info transform_feedback validation_cache "
     "vertex_attribute_divisor vertex_attribute_robustness vertex_input_dynamic_state "
     "ycbcr_2plane_444_formats ycbcr_image_arrays zero_initialize_device_memory "},
    {"VK_FUCHSIA_", "buffer_collection external_memory external_semaphore "},
    {"VK_GGP_", "frame_token "},
    {"VK_GOOGLE_", "decorate_string display_timing hlsl_functionality1 user_type "},
    {"VK_HUAWEI_", "cluster_culling_shader hdr_vivid invocation_mask subpass_shading "},
    {"VK_IMG_", "filter_cubic format_pvrtc relaxed_line_rasterization "},
    {"VK_INTEL_", "performance_query shader_integer_functions2 "},
    {"VK_KHR_",
     "16bit_storage 8bit_storage acceleration_structure bind_memory2 buffer_device_address "
     "calibrated_timestamps compute_shader_derivatives cooperative_matrix copy_commands2 "
     "copy_memory_indirect create_renderpass2 dedicated_allocation deferred_host_operations "
     "depth_clamp_zero_one depth_stencil_resolve descriptor_update_template device_group "
     "display_swapchain draw_indirect_count driver_properties dynamic_rendering "
     "dynamic_rendering_local_read external_fence external_fence_fd external_fence_win32 "
     "external_memory external_memory_fd external_memory_win32 external_semaphore "
     "external_semaphore_fd external_semaphore_win32 format_feature_flags2 "
     "fragment_shader_barycentric fragment_shading_rate get_memory_requirements2 global_priority "
     "image_format_list imageless_framebuffer incremental_present index_type_uint8 "
     "internally_synchronized_queues line_rasterization load_store_op_none maintenance1 "
     "maintenance10 maintenance2 maintenance3 maintenance4 maintenance5 maintenance6 "
     "maintenance7 maintenance8 maintenance9 map_memory2 multiview performance_query "
     "pipeline_binary pipeline_executable_properties pipeline_library portability_subset "
     "present_id present_id2 present_mode_fifo_latest_ready present_wait present_wait2 "
     "push_descriptor ray_query ray_tracing_maintenance1 ray_tracing_pipeline "
     "ray_tracing_position_fetch relaxed_block_layout robustness2 sampler_mirror_clamp_to_edge "
     "sampler_ycbcr_conversion separate_depth_stencil_layouts shader_atomic_int64 "
     "shader_bfloat16 shader_clock shader_draw_parameters shader_expect_assume "
     "shader_float16_int8 shader_float_controls shader_float_controls2 shader_fma "
     "shader_integer_dot_product shader_maximal_reconvergence shader_non_semantic_info "
     "shader_quad_control shader_relaxed_extended_instruction shader_subgroup_extended_types "
     "shader_subgroup_rotate shader_subgroup_uniform_control_flow shader_terminate_invocation "
     "shader_untyped_pointers shared_presentable_image spirv_1_4 storage_buffer_storage_class "
     "swapchain swapchain_maintenance1 swapchain_mutable_format synchronization2 "
     "timeline_semaphore unified_image_layouts uniform_buffer_standard_layout variable_pointers "
     "vertex_attribute_divisor video_decode_av1 video_decode_h264 video_decode_h265 "
     "video_decode_queue video_decode_vp9 video_encode_av1 video_encode_h264 video_encode_h265 "
     "video_encode_intra_refresh video_encode_quantization_map video_encode_queue "
     "video_maintenance1 video_maintenance2 video_queue vulkan_memory_model win32_keyed_mutex "
     "workgroup_memory_explicit_layout zero_initialize_workgroup_memory "},
    {"VK_MESA_", "image_alignment_control "},
    {"VK_MSFT_", "layered_driver "},
    {"VK_NV_",
     "acquire_winrt_display clip_space_w_scaling cluster_acceleration_structure "
     "command_buffer_inheritance compute_occupancy_priority compute_shader_derivatives "
     "cooperative_matrix cooperative_matrix2 cooperative_vector copy_memory_indirect "
     "corner_sampled_image coverage_reduction_mode cuda_kernel_launch dedicated_allocation "
     "dedicated_allocation_image_aliasing descriptor_pool_overallocation "
     "device_diagnostic_checkpoints device_diagnostics_config device_generated_commands_compute "
     "displacement_micromap extended_sparse_address_space external_compute_queue external_memory "
     "external_memory_rdma external_memory_win32 fill_rectangle fragment_coverage_to_color "
     "fragment_shader_barycentric fragment_shading_rate_enums framebuffer_mixed_samples "
     "geometry_shader_passthrough glsl_shader inherited_viewport_scissor linear_color_attachment "
     "low_latency low_latency2 memory_decompression mesh_shader optical_flow "
     "partitioned_acceleration_structure per_stage_descriptor_set present_barrier "
     "present_metering push_constant_bank raw_access_chains ray_tracing_invocation_reorder "
     "ray_tracing_linear_swept_spheres ray_tracing_motion_blur ray_tracing_validation "
     "representative_fragment_test sample_mask_override_coverage scissor_exclusive "
     "shader_atomic_float16_vector shader_image_footprint shader_sm_builtins "
     "shader_subgroup_partitioned shading_rate_image viewport_array2 viewport_swizzle "
     "win32_keyed_mutex "},
    {"VK_NVX_", "binary_import image_view_handle multiview_per_view_attributes "},
    {"VK_OHOS_", "external_memory "},
    {"VK_QCOM_",
     "data_graph_model filter_cubic_clamp filter_cubic_weights fragment_density_map_offset "
     "image_processing image_processing2 multiview_per_view_render_areas "
     "multiview_per_view_viewports render_pass_shader_resolve render_pass_store_ops "
     "render_pass_transform rotated_copy_commands tile_memory_heap tile_properties tile_shading "
     "ycbcr_degamma "},
    {"VK_QNX_", "external_memory_screen_buffer "},
    {"VK_SEC_", "amigo_profiling pipeline_cache_incremental_mode "},
    {"VK_VALVE_",
     "fragment_density_map_layered mutable_descriptor_type video_encode_rgb_conversion "},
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

bool extension_is_followed(const char *name)
{
    for (size_t i = 0; i < LENGTH(followed); i++) {
        const size_t length = strlen(followed[i].prefix);
        if (!strncmp(name, followed[i].prefix, length))
            return has_word(followed[i].names, name + length);
    }
    return false;
}
