nancast_module(bvh nancast_scene nancast_cuda)
nancast_hot(nancast_bvh)
