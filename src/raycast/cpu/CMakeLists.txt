nancast_module(cpu nancast_raycast)
nancast_hot(nancast_cpu)
