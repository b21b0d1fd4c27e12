find_package(tinyexr CONFIG REQUIRED GLOBAL)
find_library(DEFLATE_LIBRARY deflate REQUIRED)
find_library(STB_LIBRARY stb REQUIRED)
nancast_module(image nancast_base tinyexr::tinyexr ${DEFLATE_LIBRARY} ${STB_LIBRARY})
