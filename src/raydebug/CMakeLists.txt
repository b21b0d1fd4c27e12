nancast_module(raydebug nancast_diagnose nancast_raycast)
nancast_embed(nancast_raydebug embedded_reproducer_text ${CMAKE_CURRENT_SOURCE_DIR}/reproducer/text
    entry.cuh host.cuh main.cuh set.cuh shortcuts.cuh)
