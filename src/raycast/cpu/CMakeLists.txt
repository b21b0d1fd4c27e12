nancast_module(cpu nancast_raycast)
