file(GLOB sources CONFIGURE_DEPENDS targets/*.cpp)
add_library(nancast_fuzz_targets STATIC ${sources})
target_link_libraries(nancast_fuzz_targets PUBLIC nancast_mesh_samples nancast_golden)
nancast_embed(nancast_fuzz_targets ptx_seed_files ${CMAKE_CURRENT_SOURCE_DIR}/seeds *.ptx)
nancast_embed(nancast_fuzz_targets capture_seed_files ${CMAKE_CURRENT_SOURCE_DIR}/seeds/capture manifest.json kernel.txt)

# Every build runs the targets briefly, on seeded mutations of their seeds.
nancast_test(fuzz nancast_fuzz_targets)

# See `run` in this folder, which makes such a build.
if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
    add_executable(nancast-fuzz libfuzzer/main.cpp)
    target_link_libraries(nancast-fuzz PRIVATE nancast_fuzz_targets -fsanitize=fuzzer)
endif()
