// Under -G, these floats are copied as integers.
struct Record {
    int id;
    float2 uv;
    double weight;
};
struct Targets {
    Record* records;
};

__device__ void keep(const Targets& targets, const Record& record) {
    targets.records[threadIdx.x] = record;
}

__global__ void fill(float4* colors, Targets targets, int4* counts, float below) {
    float4 color = make_float4(0, 0, 0, 1);
    color.x += sqrtf(below);  // root
    colors[threadIdx.x] = color;
    keep(targets, {-1, {1, logf(below)}, 2});  // logarithm
    const int4 none = make_int4(-1, -1, -1, -1);
    counts[threadIdx.x] = none;
}

int main() {
    char* memory = nullptr;
    cudaMallocManaged(&memory, 768);
    fill<<<1, 4>>>(reinterpret_cast<float4*>(memory), {reinterpret_cast<Record*>(memory + 256)},
                   reinterpret_cast<int4*>(memory + 512), -1);
    return cudaDeviceSynchronize();
}
