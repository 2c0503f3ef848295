vkrmv_sources(sources)
add_library(mock_driver MODULE ${sources})
set_target_properties(mock_driver PROPERTIES C_VISIBILITY_PRESET hidden)
target_link_libraries(mock_driver PRIVATE Threads::Threads)
# Its table of handles outlives an instance.
target_link_options(mock_driver PRIVATE LINKER:-z,nodelete)

file(GENERATE OUTPUT ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/mock_driver.json CONTENT [[{
    "file_format_version": "1.0.0",
    "ICD": {"library_path": "./$<TARGET_FILE_NAME:mock_driver>", "api_version": "1.4.0"}
}
]])
