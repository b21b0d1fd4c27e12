nancast_module(bvh nancast_scene nancast_cuda)
