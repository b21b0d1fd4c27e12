nancast_test(cli nancast_image)
add_dependencies(cli_test nancast)
