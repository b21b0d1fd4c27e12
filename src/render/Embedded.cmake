nancast_embed(nancast_render embedded_kernel_files ${PROJECT_SOURCE_DIR}/src/kernel *.h)
