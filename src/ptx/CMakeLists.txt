nancast_module(ptx nancast_base)
