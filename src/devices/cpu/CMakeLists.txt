nancast_module(cpu nancast_render)
