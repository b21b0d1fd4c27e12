find_library(ZSTD_LIBRARY zstd REQUIRED)
find_library(LZ4_LIBRARY lz4 REQUIRED)
nancast_module(capture nancast_ptx ${ZSTD_LIBRARY} ${LZ4_LIBRARY})
nancast_loadable(nancast_capture)
