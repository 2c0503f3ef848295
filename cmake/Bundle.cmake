# Run by cpack on the staged files. Adds the command's libraries, and their licences, to the tarball.
if(NOT CPACK_GENERATOR STREQUAL "TGZ")
    return()
endif()
set(prefix ${CPACK_TEMPORARY_DIRECTORY})

# glibc, zlib and libzstd are on every system that has Mesa.
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${prefix}/${CPACK_VKRMV_COMMAND}
     RESOLVED_DEPENDENCIES_VAR libraries
     PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|dl|pthread|resolv|rt|z|zstd)\\.so")

function(copy_as source folder name)
    get_filename_component(source ${source} REALPATH)
    file(INSTALL ${source} DESTINATION ${prefix}/${folder} RENAME ${name} MESSAGE_NEVER)
endfunction()

# Debian's copyright file, under the name and version of the source package, and the licence texts
# that it refers to.
function(copy_licences soname)
    execute_process(COMMAND dpkg-query --search */${soname} OUTPUT_VARIABLE owner ERROR_QUIET)
    string(REGEX MATCH "^([^:]+)(:[^: ]+)?" owner "${owner}")
    set(copyright /usr/share/doc/${CMAKE_MATCH_1}/copyright)
    if(NOT owner OR NOT EXISTS ${copyright})
        message(WARNING "Found no licence for ${soname}. Add it before you pass the tarball on.")
        return()
    endif()
    execute_process(COMMAND dpkg-query --show --showformat [[${source:Package}_${source:Version}]]
                            ${owner} OUTPUT_VARIABLE source)
    string(REPLACE ":" "%3a" source ${source})
    copy_as(${copyright} ${CPACK_VKRMV_LICENCES} ${source}.copyright)

    file(READ ${copyright} text)
    string(REGEX MATCHALL "/usr/share/common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]" licences "${text}")
    foreach(licence ${licences})
        get_filename_component(name ${licence} NAME)
        if(EXISTS ${licence})
            copy_as(${licence} ${CPACK_VKRMV_LICENCES} ${name})
        endif()
    endforeach()
endfunction()

foreach(library ${libraries})
    get_filename_component(soname ${library} NAME)
    copy_as(${library} ${CPACK_VKRMV_LIBRARIES} ${soname})
    copy_licences(${soname})
endforeach()
