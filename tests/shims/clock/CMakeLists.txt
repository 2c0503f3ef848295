add_library(clock_shim MODULE clock_shim.c)
