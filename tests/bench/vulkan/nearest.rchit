#version 460
#extension GL_EXT_ray_tracing : require

layout(location = 0) rayPayloadInEXT struct { float t; int triangle; } hit;

void main() {
    hit.t = gl_HitTEXT;
    hit.triangle = gl_PrimitiveID;
}
