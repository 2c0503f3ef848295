# Checked by compiling: it has only static assertions.
add_library(compat_check OBJECT compat.c)
