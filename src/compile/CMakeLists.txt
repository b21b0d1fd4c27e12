nancast_module(compile nancast_cuda nancast_ptx)
nancast_embed(nancast_compile embedded_stand_ins ${CMAKE_CURRENT_SOURCE_DIR}/headers *.h)
nancast_embed(nancast_compile embedded_examples ${PROJECT_SOURCE_DIR}/assets/examples *.cu *.obj *.fix)
