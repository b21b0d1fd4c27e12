int main(int, char** words) {
    CUcontext context;
    CUmodule module;
    CUdeviceptr color;
    unsigned bits[6];  // Red, green, blue and flags, then the hit's t and triangle.
    check(cuInit(0));
    check(cuDevicePrimaryCtxRetain(&context, 0));
    check(cuCtxSetCurrent(context));
    check(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, NANCAST_STACK_BYTES));
    check(cuModuleLoad(&module, (words[0] + std::string(".fatbin")).c_str()));
    set_values(module);
    check(cuMemAlloc(&color, sizeof bits));
    CUdeviceptr hit = color + 16;
    void* outputs[] = {&color, &hit};
    launch(module, "nancast_set_up", 1, 1, outputs);
    launch(module, "nancast_reproduce", NANCAST_BLOCKS, NANCAST_BLOCK_SIZE, nullptr);
    check(cuMemcpyDtoH(bits, color, sizeof bits));
    std::printf("%-8s %d\n", "triangle", int(bits[5]));
    print("t", bits[4]);
    print("red", bits[0]);
    print("green", bits[1]);
    print("blue", bits[2]);
}
