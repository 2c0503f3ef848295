# The tests compile this program themselves. The target is for the linters.
add_executable(game EXCLUDE_FROM_ALL game.c)
target_link_libraries(game PRIVATE PkgConfig::VULKAN)
