nancast_test(pinned)
add_dependencies(pinned_test nancast)
