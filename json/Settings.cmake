# Reads settings/table.def. CMake does this itself so that a build needs no interpreter and runs no
# program of its own, which a cross build could not.

# Sets `variable` to the table's rows. Each matches SETTING_ROW, whose groups are: 1 ID, 2 key,
# 3 TYPE, 4 default, 5 view, 6 label, 7 description.
set(SETTING_ROW "SETTING\\(([A-Z_]+), ([a-z_]+), \"[^\"]*\", ([A-Z]+), \"([^\"]*)\", ([A-Z]+), ")
string(APPEND SETTING_ROW "\"([^\"]*)\", \"[^\"]*\", \"([^\"]*)\"\\)")
function(read_settings_table variable)
    set(table ${PROJECT_SOURCE_DIR}/settings/table.def)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table})
    file(READ ${table} text)
    string(REGEX MATCHALL "\nSETTING\\(" starts "${text}")
    string(REGEX REPLACE "[ \r\n]+" " " text "${text}")
    string(REPLACE "\" \"" "" text "${text}")
    string(REGEX MATCHALL "${SETTING_ROW}" rows "${text}")
    list(LENGTH starts expected)
    list(LENGTH rows found)
    if(NOT found EQUAL expected)
        message(FATAL_ERROR "${table} has a row that is malformed or holds a semicolon")
    endif()
    set(${variable} "${rows}" PARENT_SCOPE)
endfunction()

# Sets `variable` to the members that give a setting's type and default in a manifest.
function(manifest_type variable type default)
    if(type STREQUAL "BOOL")
        set(members "\"type\": \"BOOL\", \"default\": ${default}")
    elseif(type STREQUAL "PATH")
        set(members "\"type\": \"SAVE_FILE\", \"default\": \"${default}\"")
    elseif(type STREQUAL "LEVEL")
        file(READ ${CMAKE_CURRENT_SOURCE_DIR}/log_levels.json levels)
        string(STRIP "${levels}" levels)
        string(REPLACE "\n" "\n                    " levels "${levels}")
        set(members "\"type\": \"ENUM\", \"default\": \"${default}\", \"flags\": ${levels}")
    else()
        # Frame sets too: vkconfig's FRAMES type cannot be empty, and by default ours is.
        set(members "\"type\": \"STRING\", \"default\": \"${default}\"")
    endif()
    set(${variable} "${members}" PARENT_SCOPE)
endfunction()

# Sets `manifest` to the items of features.settings, and `reference` to a Markdown table.
function(describe_settings manifest reference)
    read_settings_table(rows)
    set(items)
    set(table "| Key | Default | Meaning |\n|---|---|---|\n")
    foreach(row ${rows})
        string(REGEX MATCH "${SETTING_ROW}" row "${row}")
        manifest_type(type "${CMAKE_MATCH_3}" "${CMAKE_MATCH_4}")
        string(REPLACE "`" "" plain "${CMAKE_MATCH_7}")
        list(APPEND items "{
                    \"key\": \"${CMAKE_MATCH_2}\",
                    \"env\": \"VKRMV_${CMAKE_MATCH_1}\",
                    \"label\": \"${CMAKE_MATCH_6}\",
                    \"description\": \"${plain}\",
                    \"view\": \"${CMAKE_MATCH_5}\",
                    ${type}
                }")
        string(REPLACE "``" "none" default "`${CMAKE_MATCH_4}`")
        string(APPEND table "| `${CMAKE_MATCH_2}` | ${default} | ${CMAKE_MATCH_7} |\n")
    endforeach()
    list(JOIN items ",\n                " items)
    set(${manifest} "${items}" PARENT_SCOPE)
    set(${reference} "${table}" PARENT_SCOPE)
endfunction()
