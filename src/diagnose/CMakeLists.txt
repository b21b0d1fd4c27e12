nancast_module(diagnose nancast_launch)
nancast_embed(nancast_diagnose embedded_checks ${PROJECT_SOURCE_DIR}/assets/doctor cell-index.cu constant-lerp.cu)
set_source_files_properties(doctor/scan_debug.cu PROPERTIES COMPILE_OPTIONS -G)
set_source_files_properties(doctor/scan_debug.cu doctor/scan_optimised.cu compare/sheet.cpp
    PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
