find_path(CUDA_RUNTIME_HEADERS cuda_runtime_api.h PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH REQUIRED)
file(GLOB headers ${CUDA_RUNTIME_HEADERS}/cuda_runtime_api.h ${CUDA_RUNTIME_HEADERS}/cuda_*_interop.h)
set(generator ${CMAKE_CURRENT_SOURCE_DIR}/Missing.cmake)
set(missing ${CMAKE_CURRENT_BINARY_DIR}/missing.cpp)
set(aliases ${CMAKE_CURRENT_BINARY_DIR}/aliases.ld)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_custom_command(OUTPUT ${missing} ${aliases} DEPENDS ${headers} ${generator} VERBATIM
    COMMAND ${CMAKE_COMMAND} "-DHEADERS=${headers}" -DMISSING=${missing} -DALIASES=${aliases} -P ${generator})
set_source_files_properties(${missing} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(nancast_runtime MODULE ${sources} ${missing})
target_include_directories(nancast_runtime SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(nancast_runtime PRIVATE nancast_monitor)
# The version script hides every name but the CUDA runtime's.
target_compile_options(nancast_runtime PRIVATE -fno-semantic-interposition -fvisibility-inlines-hidden)
target_link_options(nancast_runtime PRIVATE
    ${aliases} LINKER:--version-script=${exports},-Bsymbolic,--no-undefined,--as-needed)
set_target_properties(nancast_runtime PROPERTIES OUTPUT_NAME nancast-runtime
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/nancast LINK_DEPENDS "${aliases};${exports}")
