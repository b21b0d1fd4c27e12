add_executable(nancast-precompile main.cpp)
target_link_libraries(nancast-precompile PRIVATE nancast_raycast)
nancast_cold(nancast-precompile)

set(cards ${CMAKE_CUDA_ARCHITECTURES})
if(cards STREQUAL "native")
    set(cards ${CMAKE_CUDA_ARCHITECTURES_NATIVE})
endif()
set(folder ${PROJECT_BINARY_DIR}/lib/nancast/compiled)
add_custom_command(OUTPUT compiled.stamp DEPENDS nancast-precompile VERBATIM
    COMMENT "Compiling the ray caster's kernels"
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${folder}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
    COMMAND ${CMAKE_COMMAND} -E env NANCAST_CACHE_DIR=${folder} $<TARGET_FILE:nancast-precompile> ${cards}
    COMMAND ${CMAKE_COMMAND} -E touch compiled.stamp)
add_custom_target(nancast_compiled DEPENDS compiled.stamp)
