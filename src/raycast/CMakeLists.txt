foreach(part scene bvh cpu emulator gpu)
    add_subdirectory(${part})
endforeach()

nancast_module(raycast nancast_bvh nancast_image nancast_compile)
nancast_embed(nancast_raycast embedded_kernel_files ${CMAKE_CURRENT_SOURCE_DIR}/kernel *.h)
nancast_embed(nancast_raycast embedded_examples ${PROJECT_SOURCE_DIR}/assets/examples *.cu *.obj *.fix)
