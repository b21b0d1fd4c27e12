add_library(nancast_mesh_samples STATIC samples/writers.cpp samples/gltf_writer.cpp samples/soundness.cpp)
target_link_libraries(nancast_mesh_samples PUBLIC nancast_scene)
target_include_directories(nancast_mesh_samples PUBLIC ${PROJECT_SOURCE_DIR}/tests)

nancast_test(scene nancast_mesh_samples)
# Only the Info tests run the program, which a sanitized build would take twice as long to make.
if(NOT NANCAST_SANITIZE)
    add_dependencies(scene_test nancast)
endif()
