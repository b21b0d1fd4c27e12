if(NOT NANCAST_VIEWER)
    return()
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(IMGUI REQUIRED IMPORTED_TARGET GLOBAL imgui)
# Only GLFW's header: gl/glfw_library.cpp opens the library when a window is wanted.
find_path(GLFW_INCLUDE_DIR GLFW/glfw3.h REQUIRED)
find_program(GLAD_PROGRAM glad REQUIRED)

# Distributions differ in where the fonts are, and Fedora keeps them in two folders.
set(fonts DejaVuSans.ttf DejaVuSans-Bold.ttf DejaVuSansMono.ttf)
foreach(font IN LISTS fonts)
    find_file(${font}_PATH ${font} REQUIRED HINTS ${DEJAVU_DIR} PATHS /usr/share/fonts /usr/local/share/fonts
        PATH_SUFFIXES truetype/dejavu truetype dejavu TTF dejavu-sans-fonts dejavu-sans-mono-fonts)
    configure_file(${${font}_PATH} fonts/${font} COPYONLY)
endforeach()

set(glad ${CMAKE_CURRENT_BINARY_DIR}/glad)
add_custom_command(OUTPUT ${glad}/src/gl.c ${glad}/include/glad/gl.h VERBATIM
    COMMAND ${GLAD_PROGRAM} --quiet --reproducible --api gl:core=3.3 --extensions=
            --out-path ${glad} c)
add_library(nancast_glad STATIC ${glad}/src/gl.c)
target_include_directories(nancast_glad SYSTEM PUBLIC ${glad}/include)

nancast_module(viewer nancast_golden nancast_glad PkgConfig::IMGUI)
target_include_directories(nancast_viewer SYSTEM PRIVATE ${GLFW_INCLUDE_DIR})
target_compile_definitions(nancast_viewer PRIVATE GLFW_INCLUDE_NONE IMGUI_DEFINE_MATH_OPERATORS)
nancast_embed(nancast_viewer shader_files ${PROJECT_SOURCE_DIR}/shaders present.vert present.frag)
nancast_embed(nancast_viewer font_files ${CMAKE_CURRENT_BINARY_DIR}/fonts ${fonts})
