#version 460
#extension GL_EXT_ray_tracing : require

layout(location = 0) rayPayloadInEXT struct { float t; int triangle; } hit;

void main() {
    hit.t = uintBitsToFloat(0x7f800000u);
    hit.triangle = -1;
}
