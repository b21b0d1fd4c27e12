# find_package(nancast) gives the program nancast::nancast, the headers nancast::kernel, and the
# functions nancast_add_suite and nancast_add_program.
include("${CMAKE_CURRENT_LIST_DIR}/nancastTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/NancastSuite.cmake")
