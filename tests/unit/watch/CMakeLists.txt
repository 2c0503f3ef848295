if(VKRMV_BUILD_CLI)
    vkrmv_unit_tests(vkrmv_cli)
endif()
