find_package(CLI11 REQUIRED)

# A library, so that tests run on the same devices.
add_library(nancast_devices STATIC devices.cpp)
target_link_libraries(nancast_devices PUBLIC nancast_cpu nancast_gpu)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX /devices.cpp$)
add_executable(nancast ${sources})
target_link_libraries(nancast PRIVATE nancast_devices nancast_golden CLI11::CLI11)
if(NANCAST_VIEWER)
    target_link_libraries(nancast PRIVATE nancast_viewer)
endif()
# The parser is slow to optimise, and runs once.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_UNITY_BUILD_INCLUSION ON)
