find_package(FastFloat REQUIRED GLOBAL)
find_package(meshoptimizer CONFIG REQUIRED GLOBAL)
find_library(DRACO_LIBRARY draco REQUIRED)
find_library(B64_LIBRARY b64 REQUIRED)
find_library(URIPARSER_LIBRARY uriparser REQUIRED)
nancast_module(scene nancast_image FastFloat::fast_float meshoptimizer::meshoptimizer ${DRACO_LIBRARY}
    ${B64_LIBRARY} ${URIPARSER_LIBRARY})
nancast_hot(nancast_scene)
