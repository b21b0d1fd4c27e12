add_library(nancast_toolchain MODULE tools.cpp staleness.cpp)
nancast_loadable(nancast_toolchain)
target_link_libraries(nancast_toolchain PRIVATE nancast_capture)
target_link_options(nancast_toolchain PRIVATE LINKER:--exclude-libs=ALL,--no-undefined,--as-needed)
set_target_properties(nancast_toolchain PROPERTIES OUTPUT_NAME nancast-toolchain
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/nancast)
