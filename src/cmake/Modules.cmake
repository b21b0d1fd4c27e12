# How a folder becomes a target.

add_library(nancast_options INTERFACE)
target_include_directories(nancast_options INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(nancast_options INTERFACE
    NANCAST_CUDA=$<BOOL:${NANCAST_CUDA}> NANCAST_VIEWER=$<BOOL:${NANCAST_VIEWER}>)
# The host never contracts: the cpu device and the emulator must give the bits of `strict`.
set(host_flags -Wall -Wextra -Wconversion -Wno-psabi -ffp-contract=off -fno-math-errno)
if(NANCAST_WERROR)
    list(APPEND host_flags -Werror)
    target_compile_options(nancast_options INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>)
endif()
if(NANCAST_SANITIZE)
    # UBSan's checks of each pointer are slow to compile, and ASan reports a bad one where it is used.
    list(APPEND host_flags -fsanitize=address,undefined -fno-sanitize-recover=all
        -fno-sanitize=null,pointer-overflow,vptr)
    target_link_options(nancast_options INTERFACE -fsanitize=address,undefined)
endif()
target_compile_options(nancast_options INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${host_flags}>")

# nancast_module(NAME [LIBRARY...]) makes nancast_NAME of the .cpp files in and below this
# folder, and of the .cu files when CUDA is on. A folder with a CMakeLists.txt of its own is left out.
function(nancast_module name)
    set(patterns *.cpp)
    if(NANCAST_CUDA)
        list(APPEND patterns *.cu)
    endif()
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
    file(GLOB nested */CMakeLists.txt)
    foreach(list_file IN LISTS nested)
        cmake_path(GET list_file PARENT_PATH folder)
        file(GLOB_RECURSE theirs ${folder}/*)
        list(REMOVE_ITEM sources ${theirs})
    endforeach()
    add_library(nancast_${name} STATIC ${sources})
    target_link_libraries(nancast_${name} PUBLIC nancast_options ${ARGN})
endfunction()

# nancast_hot(TARGET) is for code with the loops that a user waits for.
function(nancast_hot target)
    target_compile_options(${target} PRIVATE $<$<AND:$<CONFIG:Release>,$<COMPILE_LANGUAGE:CXX>>:-O2>)
endfunction()

# nancast_cold(TARGET) is for code in which no run spends its time, and which so is not worth the
# optimiser's.
function(nancast_cold target)
    target_compile_options(${target} PRIVATE $<$<AND:$<CONFIG:Release>,$<COMPILE_LANGUAGE:CXX>>:-Og>)
endfunction()

# nancast_loadable(TARGET) makes a module fit for the libraries that go into a user's program, and
# keeps its names out of that program's sight.
function(nancast_loadable target)
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON
        CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# nancast_embed(TARGET FUNCTION ROOT GLOB...) compiles the files under ROOT into TARGET, and
# defines `EmbeddedFiles nancast::FUNCTION()`; see base/embedded.h. Each GLOB must match, so spell
# out a file that the code asks for by name. Give a generated file by its absolute path.
function(nancast_embed target function root)
    set(files "")
    foreach(pattern IN LISTS ARGN)
        set(matches ${pattern})
        if(NOT IS_ABSOLUTE ${pattern})
            file(GLOB_RECURSE matches CONFIGURE_DEPENDS ${root}/${pattern})
        endif()
        if(NOT matches)
            message(FATAL_ERROR "There is no ${root}/${pattern} to embed in ${target}")
        endif()
        list(APPEND files ${matches})
    endforeach()
    list(SORT files)
    set(data "")
    set(entries "")
    foreach(path IN LISTS files)
        file(RELATIVE_PATH name ${root} ${path})
        string(MAKE_C_IDENTIFIER "${function} ${name}" symbol)
        string(APPEND data "NANCAST_INCBIN(${symbol}, \"${path}\")\n")
        string(APPEND entries "        {\"${name}\", {${symbol}, ${symbol}_end}},\n")
    endforeach()
    set(output ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
    configure_file(${PROJECT_SOURCE_DIR}/src/cmake/embedded.cpp.in ${output} @ONLY)
    target_sources(${target} PRIVATE ${output})
    set_source_files_properties(${output} PROPERTIES OBJECT_DEPENDS "${files}" SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
