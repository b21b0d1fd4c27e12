nancast_module(render nancast_bvh nancast_image nancast_ptx)
include(${CMAKE_CURRENT_SOURCE_DIR}/Embedded.cmake)
