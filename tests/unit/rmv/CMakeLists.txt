vkrmv_unit_tests(vkrmv_trace rmt_test_support)
target_link_options(rmv_test_chunks PRIVATE
                    LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=reallocarray)
