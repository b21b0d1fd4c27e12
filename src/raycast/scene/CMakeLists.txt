find_package(FastFloat REQUIRED GLOBAL)
find_package(meshoptimizer CONFIG REQUIRED GLOBAL)
find_library(DRACO_LIBRARY draco REQUIRED)
nancast_module(scene nancast_base FastFloat::fast_float meshoptimizer::meshoptimizer ${DRACO_LIBRARY})
