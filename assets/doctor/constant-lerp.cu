// A point between two bounds that the host has put in constant memory.
struct Bounds {
    float lo, hi;
};

extern "C" {
__constant__ Bounds constants;
}

extern "C" __global__ void check(float* out, float p) {
    out[0] = p * (constants.hi - constants.lo) + 90;
    out[1] = __fadd_rn(__fmul_rn(p, __fadd_rn(constants.hi, -constants.lo)), 90);
}
