find_package(tomlplusplus REQUIRED)
nancast_module(golden nancast_raydebug nancast_programdebug)
target_link_libraries(nancast_golden PRIVATE tomlplusplus::tomlplusplus)
nancast_embed(nancast_golden report_files ${CMAKE_CURRENT_SOURCE_DIR}/report report.css report.js)
