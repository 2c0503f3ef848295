vkrmv_unit_tests(vkrmv_settings vkrmv_trace)
target_link_options(settings_test_sources PRIVATE LINKER:--wrap=getauxval)
