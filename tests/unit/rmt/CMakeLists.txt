vkrmv_unit_tests(rmt)
target_link_options(rmt_test_failures PRIVATE
                    LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=reallocarray)
