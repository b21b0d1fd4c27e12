nancast_module(gpu nancast_raycast)
