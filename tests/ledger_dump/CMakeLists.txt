add_executable(inventory inventory.c)
target_link_libraries(inventory PRIVATE vkrmv_trace program_support)
