using Words = std::initializer_list<unsigned>;

CUdeviceptr variable(CUmodule module, const char* name) {
    CUdeviceptr address;
    check(cuModuleGetGlobal(&address, nullptr, module, name));
    return address;
}

void fill(CUdeviceptr address, size_t bytes, Words words) {
    check(cuMemcpyHtoD(address, words.begin(), bytes));
}

void fill(CUdeviceptr address, unsigned long long handle) {
    check(cuMemcpyHtoD(address, &handle, sizeof handle));
}

CUdeviceptr zeros(size_t bytes) {
    CUdeviceptr address;
    check(cuMemAlloc(&address, bytes));
    check(cuMemsetD8(address, 0, bytes));
    return address;
}

CUtexObject texture(CUdeviceptr texels, CUarray_format format, size_t width, size_t height,
                    size_t pitch, int address_mode, bool is_filtered, unsigned flags) {
    CUDA_RESOURCE_DESC resource{CU_RESOURCE_TYPE_PITCH2D};
    resource.res.pitch2D = {texels, format, 4, width, height, pitch};
    const CUaddress_mode mode = CUaddress_mode(address_mode);
    const CUDA_TEXTURE_DESC reading{{mode, mode, mode}, CUfilter_mode(is_filtered), flags};
    CUtexObject handle;
    check(cuTexObjectCreate(&handle, &resource, &reading, nullptr));
    return handle;
}
