add_library(tracy_on_demand MODULE client.c)
target_compile_definitions(tracy_on_demand PRIVATE ON_DEMAND)
add_library(tracy_manual MODULE client.c)
