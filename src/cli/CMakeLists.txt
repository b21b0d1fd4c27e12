find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(nancast ${sources})
target_link_libraries(nancast PRIVATE nancast_golden CLI11::CLI11)
nancast_cold(nancast)
if(NANCAST_VIEWER)
    target_link_libraries(nancast PRIVATE nancast_viewer)
endif()
# The parser is slow to optimise, and runs once.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_UNITY_BUILD_INCLUSION ON)
if(NANCAST_CUDA)
    add_dependencies(nancast nancast_runtime nancast_driver nancast_toolchain nancast_compiled)
endif()
