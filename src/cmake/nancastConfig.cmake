# find_package(nancast) gives the program nancast::nancast, the headers nancast::kernel, and the
# function nancast_add_suite.
include("${CMAKE_CURRENT_LIST_DIR}/nancastTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/NancastSuite.cmake")
