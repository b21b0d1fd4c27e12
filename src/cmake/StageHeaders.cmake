# Run while installing: copies <nancast/kernel.h> and all that it includes from ${sources} to
# ${staged}, with the includes renamed so that they stay under nancast/.
cmake_minimum_required(VERSION 3.25)

function(stage_header from to)
    if(EXISTS "${staged}/${to}")
        return()
    endif()
    file(READ "${sources}/${from}" text)
    string(REGEX MATCHALL "#include \"raycast/kernel/[^\"]+\"" includes "${text}")
    string(REGEX REPLACE "#include \"raycast/(kernel/[^\"]+)\"" "#include <nancast/\\1>" text "${text}")
    file(WRITE "${staged}/${to}" "${text}")
    list(TRANSFORM includes REPLACE "#include \"raycast/(.*)\"" "\\1")
    foreach(header IN LISTS includes)
        stage_header(${header} nancast/${header})
    endforeach()
endfunction()

file(REMOVE_RECURSE "${staged}/nancast")
stage_header(kernel/nancast/kernel.h nancast/kernel.h)
