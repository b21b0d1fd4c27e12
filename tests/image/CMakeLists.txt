nancast_test(image nancast_raycast)
