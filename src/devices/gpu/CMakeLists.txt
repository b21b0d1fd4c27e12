nancast_module(gpu nancast_render)
