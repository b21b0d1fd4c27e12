nancast_module(bench_tracing nancast_raycast embree)
target_include_directories(nancast_bench_tracing PUBLIC ${PROJECT_SOURCE_DIR}/tests)
