# cmake -DPAGE=FOLDER -DOUTPUT=FILE.c -P embed.cmake
#
# Joins index.html, style.css and the scripts into one document, and writes it as the two arrays of
# output/html/template.h. The scripts are modules, so that the linter can follow their names; here
# they lose their imports and exports and share one scope, with main.js last.

# How a Content-Security-Policy names a text: its SHA-256 in base 64.
function(policy_hash variable text)
    set(alphabet ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/)
    string(SHA256 hex "${text}")
    set(encoded "")
    foreach(start RANGE 0 63 3)
        string(SUBSTRING "${hex}00" ${start} 3 bits)
        foreach(shift 6 0)
            math(EXPR index "(0x${bits} >> ${shift}) & 63")
            string(SUBSTRING ${alphabet} ${index} 1 digit)
            string(APPEND encoded ${digit})
        endforeach()
    endforeach()
    string(SUBSTRING ${encoded} 0 43 encoded)
    set(${variable} "sha256-${encoded}=" PARENT_SCOPE)
endfunction()

function(append_array name text)
    string(HEX "${text}" hex)
    string(REGEX REPLACE "(................................)" "\\1\n" hex "${hex}")
    string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${hex}")
    file(APPEND ${OUTPUT} "const unsigned char ${name}[] = {\n${bytes}0};\n")
endfunction()

file(GLOB modules ${PAGE}/*.js)
list(REMOVE_ITEM modules ${PAGE}/main.js)
set(SCRIPT "")
foreach(module ${modules} ${PAGE}/main.js)
    file(READ ${module} text)
    string(APPEND SCRIPT "\n${text}")
endforeach()
string(REGEX REPLACE "\nimport [^;]*;" "" SCRIPT "${SCRIPT}")
string(REPLACE "\nexport " "\n" SCRIPT "${SCRIPT}")
file(READ ${PAGE}/style.css STYLE)
policy_hash(SCRIPT_HASH "${SCRIPT}")
policy_hash(STYLE_HASH "${STYLE}")

file(READ ${PAGE}/index.html page)
string(REGEX MATCH "^(.*)@DATA@(.*)$" page "${page}")
set(before "${CMAKE_MATCH_1}")
set(after "${CMAKE_MATCH_2}")
string(CONFIGURE "${before}" before @ONLY)
string(CONFIGURE "${after}" after @ONLY)

file(WRITE ${OUTPUT} "#include \"output/html/template.h\"\n")
append_array(html_before_data "${before}")
append_array(html_after_data "${after}")
