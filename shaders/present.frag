#version 330 core
// Maps raw pixels to the screen, with the very bytes that `nancast render` puts in a PNG.
// Pixels come as bits, since GLSL promises nothing about NaN. The presenter defines the names in
// capitals, and builds one program for each MODE.

// A picture's finished rows, and a coarse one that stands in for the rest.
uniform usamplerBuffer pixels_a, preview_a, pixels_b, preview_b;
uniform ivec3 progress_a, progress_b;  // The coarse one's size, and the count of finished rows.

uniform samplerBuffer overlay;  // Drawn over A where it is opaque.
uniform samplerBuffer steps;    // Texel n holds the least values that show as bytes n and n + 1.

uniform ivec2 size;     // Of the picture.
uniform vec2 corner;    // The top left of what is drawn, in the framebuffer.
uniform vec2 first;     // The same point in the picture.
uniform vec2 scale;     // Picture pixels for each of the screen's.
uniform float split;    // The framebuffer's x where B starts.
uniform float low, gain, outlier_above;
uniform bool encode_srgb, marks_nan, marks_negative;

out vec4 color;

int index_of(ivec2 at) {
    return at.y * size.x + at.x;
}

uvec4 fetch(usamplerBuffer pixels, usamplerBuffer preview, ivec3 progress, ivec2 at) {
#if REFINING
    if (at.y >= progress.z) {
        ivec2 coarse = ivec2((vec2(at) + 0.5) * vec2(progress.xy) / vec2(size));
        return texelFetch(preview, coarse.y * progress.x + coarse.x);
    }
#endif
    return texelFetch(pixels, index_of(at));
}

// `pow` is only near enough to guess the byte; the table settles it.
float byte_of(uint bits) {
    bool is_nan = (bits & 0x7fffffffu) > 0x7f800000u;
    float value = is_nan ? 0.0 : clamp((uintBitsToFloat(bits) - low) * gain, 0.0, 1.0);
    float curved = value < 0.0031308 ? 12.92 * value : 1.055 * pow(value, 1.0 / 2.4) - 0.055;
    int guess = int((encode_srgb ? curved : value) * 255.0 + 0.5);
    vec2 range = texelFetch(steps, guess).xy;
    return float(guess - int(value < range.x) + int(value >= range.y)) / 255.0;
}

uvec4 chosen_channels(uvec4 pixel) {
#if CHANNEL
    uint size = pixel[CHANNEL - 1] & 0x7fffffffu;
    uint own = size > 0x7f800000u ? FLAG_NAN : size == 0x7f800000u ? FLAG_INF : 0u;
    return uvec4(uvec3(pixel[CHANNEL - 1]), pixel.w & (FLAG_HIT | own));
#else
    return pixel;
#endif
}

vec3 shown(uvec4 pixel) {
    if (marks_nan && (pixel.w & FLAG_NAN) != 0u) return NAN_COLOR;
    if (marks_nan && (pixel.w & FLAG_INF) != 0u) return INF_COLOR;
#if MARKS_VALUES
    for (int i = 0; i < 3; ++i) {
        uint size = pixel[i] & 0x7fffffffu;
        if (size > floatBitsToUint(outlier_above) && size < 0x7f800000u) return OUTLIER_COLOR;
    }
    for (int i = 0; i < 3; ++i) {
        if (marks_negative && pixel[i] > 0x80000000u && pixel[i] < 0xff800000u)
            return NEGATIVE_COLOR;
    }
#endif
    return vec3(byte_of(pixel.x), byte_of(pixel.y), byte_of(pixel.z));
}

// A dim A where the two agree, and a colour for each way to differ.
vec3 difference(uvec4 a, uvec4 b) {
    uint kinds = FLAG_NAN | FLAG_INF;
    if (((a.w ^ b.w) & FLAG_NAN) != 0u) return NAN_COLOR;
    if (((a.w ^ b.w) & FLAG_INF) != 0u) return INF_COLOR;
    if (((a.w ^ b.w) & FLAG_HIT) != 0u) return COVERAGE_COLOR;
    if ((a.w & kinds) != 0u) return vec3(0.3);
    if ((a.w ^ b.w) >> ALPHA_SHIFT != 0u) return VALUE_COLOR;
    if (a.xyz == b.xyz) return vec3(dot(shown(a), vec3(0.1)));
    vec3 from = uintBitsToFloat(a.xyz), to = uintBitsToFloat(b.xyz);
    bool is_near = all(lessThanEqual(abs(from - to), 1e-4 * max(abs(from), abs(to))));
    return is_near ? LAST_BITS_COLOR : VALUE_COLOR;
}

vec3 color_at(ivec2 at) {
    uvec4 a = chosen_channels(fetch(pixels_a, preview_a, progress_a, at));
#if MODE == DIFFERENCE
    // Previews differ from everything.
    bool has_both = at.y < min(progress_a.z, progress_b.z);
    return difference(a, has_both ? chosen_channels(texelFetch(pixels_b, index_of(at))) : a);
#else
#if MODE == SPLIT
    if (gl_FragCoord.x >= split)
        return shown(chosen_channels(fetch(pixels_b, preview_b, progress_b, at)));
#endif
#if OVERLAY
    vec4 mark = texelFetch(overlay, index_of(at));
    if (mark.a > 0.5) return mark.rgb;
#endif
    return shown(a);
#endif
}

int rank_of(vec3 shade) {
#if MARKS_VALUES
    if (shade == NEGATIVE_COLOR) return 1;
    if (shade == OUTLIER_COLOR) return 2;
#endif
    return shade == NAN_COLOR ? 4 : shade == INF_COLOR ? 3 : 0;
}

void main() {
    vec2 centre = first + vec2(gl_FragCoord.x - corner.x, corner.y - gl_FragCoord.y) * scale;
    vec3 result = color_at(clamp(ivec2(centre), ivec2(0), size - 1));
#if SHRUNK
    // A screen pixel stands for several of the picture's, and a highlight among them wins.
    ivec2 from = max(ivec2(centre - 0.5 * scale), ivec2(0));
    ivec2 last = min(ivec2(centre + 0.5 * scale), size - 1);
    for (int y = from.y; y <= last.y; ++y) {
        for (int x = from.x; x <= last.x; ++x) {
            vec3 other = color_at(ivec2(x, y));
            if (rank_of(other) > rank_of(result)) result = other;
        }
    }
#endif
    color = vec4(result, 1);
}
