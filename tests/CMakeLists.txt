pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
pkg_check_modules(VULKAN REQUIRED IMPORTED_TARGET vulkan)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# Makes a cmocka test of each test_*.c in the current folder, linked with the given libraries. The
# folder's other C files are support code for all of them.
function(vkrmv_unit_tests)
    get_filename_component(suite ${CMAKE_CURRENT_SOURCE_DIR} NAME)
    vkrmv_sources(support)
    set(tests ${support})
    list(FILTER tests INCLUDE REGEX "/test_[^/]*$")
    list(FILTER support EXCLUDE REGEX "/test_[^/]*$")
    if(support)
        add_library(${suite}_test_support STATIC ${support})
        target_link_libraries(${suite}_test_support PUBLIC ${ARGN} PkgConfig::CMOCKA)
        list(PREPEND ARGN ${suite}_test_support)
    endif()
    foreach(source ${tests})
        get_filename_component(name ${source} NAME_WE)
        add_executable(${suite}_${name} ${source})
        target_link_libraries(${suite}_${name} PRIVATE ${ARGN} PkgConfig::CMOCKA)
        target_compile_definitions(${suite}_${name}
                                   PRIVATE FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
        add_test(NAME ${suite}_${name} COMMAND ${suite}_${name})
        set_tests_properties(${suite}_${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
    endforeach()
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt programs/*/CMakeLists.txt
     shims/*/CMakeLists.txt unit/*/CMakeLists.txt)
foreach(list_file ${folders})
    get_filename_component(folder ${list_file} DIRECTORY)
    add_subdirectory(${folder})
endforeach()
