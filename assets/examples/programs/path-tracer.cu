// A path tracer: painted, metal and glass balls in the evening sun.
// Usage: path-tracer [--size WxH] [--samples N] [--frames N] [--output FILE.ppm] [--time]
#include <curand_kernel.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

struct Vec {
    float x, y, z;
    __device__ Vec operator+(Vec b) const { return {x + b.x, y + b.y, z + b.z}; }
    __device__ Vec operator-(Vec b) const { return {x - b.x, y - b.y, z - b.z}; }
    __device__ Vec operator*(Vec b) const { return {x * b.x, y * b.y, z * b.z}; }
    __device__ friend Vec operator*(float s, Vec a) { return {s * a.x, s * a.y, s * a.z}; }
};

__device__ float dot(Vec a, Vec b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
__device__ Vec unit(Vec a) {
    return rsqrtf(dot(a, a)) * a;
}
__device__ Vec reflect(Vec in, Vec normal) {
    return in - 2 * dot(in, normal) * normal;
}

// `direction`, moved at random by `spread`, which is under 1.
__device__ Vec jitter(Vec direction, float spread, curandState* random) {
    const float z = 2 * curand_uniform(random) - 1, turn = 2 * curand_uniform(random);
    const float radius = sqrtf(1 - z * z);
    return unit(direction + spread * Vec{radius * cospif(turn), radius * sinpif(turn), z});
}

struct Bounce {
    Vec direction, color;
    bool is_diffuse;
};

struct Material {
    __device__ virtual ~Material() {}
    __device__ virtual Bounce scatter(Vec in, Vec point, Vec normal, curandState* random) const = 0;
};

// One colour, or two in a chequer.
struct Paint : Material {
    Vec even, odd;
    __device__ Paint(Vec even, Vec odd) : even(even), odd(odd) {}
    __device__ Paint(Vec color) : Paint(color, color) {}
    __device__ Bounce scatter(Vec, Vec point, Vec normal, curandState* random) const override {
        const bool is_odd = int(floorf(point.x) + floorf(point.z)) & 1;
        return {jitter(normal, 0.999f, random), is_odd ? odd : even, true};
    }
};

struct Metal : Material {
    Vec color;
    float roughness;
    __device__ Metal(Vec color, float roughness) : color(color), roughness(roughness) {}
    __device__ Bounce scatter(Vec in, Vec, Vec normal, curandState* random) const override {
        return {jitter(reflect(in, normal), roughness, random), color, false};
    }
};

struct Glass : Material {
    Vec tint;
    float index = 1.5f, frost = 0.006f;
    __device__ Glass(Vec tint) : tint(tint) {}
    __device__ Bounce scatter(Vec in, Vec, Vec outward, curandState* random) const override {
        const bool enters = dot(in, outward) < 0;
        const Vec normal = jitter(enters ? outward : -1 * outward, frost, random);
        const float ratio = enters ? 1 / index : index, cos_in = -dot(in, normal);
        // A ray that got into a ball meets the far side at the same angle, so it can get out.
        const float cos_out = sqrtf(1 - ratio * ratio * (1 - cos_in * cos_in));
        const float reflectance = 0.04f + 0.96f * powf(1 - (enters ? cos_in : cos_out), 5);
        if (curand_uniform(random) < reflectance) return {reflect(in, normal), {1, 1, 1}, false};
        return {unit(ratio * in + (ratio * cos_in - cos_out) * normal), tint, false};
    }
};

struct Ball {
    Vec centre;
    float radius;
    Material* material;
};

constexpr int ball_count = 10;

__global__ void make_scene(Ball* balls) {
    const auto resting = [](float x, float z, float radius, Material* material) {
        return Ball{{x, radius - (x * x + z * z) / 400, z}, radius, material};
    };
    balls[0] = {{0, -200, 0}, 200, new Paint({0.72f, 0.68f, 0.62f}, {0.42f, 0.42f, 0.45f})};
    balls[1] = resting(0, 0.4f, 1, new Glass({0.95f, 0.99f, 0.98f}));
    balls[2] = resting(-2.2f, -0.7f, 1, new Paint({0.75f, 0.13f, 0.07f}));
    balls[3] = resting(2.2f, -0.7f, 1, new Metal({0.95f, 0.72f, 0.33f}, 0.03f));
    balls[4] = resting(-1.5f, 1.9f, 0.38f, new Metal({0.88f, 0.9f, 0.93f}, 0));
    balls[5] = resting(1.35f, 2.0f, 0.4f, new Paint({0.06f, 0.25f, 0.7f}));
    balls[6] = resting(2.35f, 1.5f, 0.28f, new Glass({0.98f, 0.62f, 0.66f}));
    balls[7] = resting(-0.45f, 2.7f, 0.22f, new Paint({0.9f, 0.62f, 0.06f}));
    balls[8] = resting(-2.7f, 1.3f, 0.3f, new Paint({0.08f, 0.5f, 0.3f}));
    balls[9] = resting(0.5f, 3.0f, 0.16f, new Metal({0.9f, 0.5f, 0.35f}, 0.15f));
}

__global__ void free_scene(Ball* balls) {
    for (int i = 0; i < ball_count; ++i) delete balls[i].material;
}

// The nearest ball along a ray, or null.
__device__ const Ball* trace(const Ball* balls, Vec origin, Vec direction, float& distance) {
    const Ball* nearest = nullptr;
    distance = 1e30f;
    for (const Ball* ball = balls; ball != balls + ball_count; ++ball) {
        const Vec offset = ball->centre - origin;
        const float middle = dot(offset, direction);
        const float square = middle * middle - dot(offset, offset) + ball->radius * ball->radius;
        if (square > 0) {
            const float half = sqrtf(square), least = 2e-3f;
            const float t = middle - half > least ? middle - half : middle + half;
            if (t > least && t < distance) distance = t, nearest = ball;
        }
    }
    return nearest;
}

__device__ Vec sky(Vec direction) {
    const float haze = expf(-6 * fabsf(direction.y));
    return haze * Vec{1.0f, 0.78f, 0.58f} + (1 - haze) * Vec{0.2f, 0.36f, 0.7f};
}

__device__ Vec radiance(const Ball* balls, Vec origin, Vec direction, curandState* random) {
    const Vec sun = unit({-0.75f, 0.6f, 0.45f}), sunlight{1.15f, 0.92f, 0.62f};
    Vec light{0, 0, 0}, weight{1, 1, 1};
    for (int depth = 0; depth < 8; ++depth) {
        float distance;
        const Ball* ball = trace(balls, origin, direction, distance);
        if (ball == nullptr) return light + weight * sky(direction);
        origin = origin + distance * direction;
        const Vec normal = unit(origin - ball->centre);
        const Bounce bounce = ball->material->scatter(direction, origin, normal, random);
        direction = bounce.direction;
        weight = weight * bounce.color;
        if (!bounce.is_diffuse) continue;

        const Vec to_sun = jitter(sun, 0.05f, random);
        const float facing = dot(normal, to_sun);
        if (facing > 0 && trace(balls, origin, to_sun, distance) == nullptr) {
            light = light + facing * (weight * sunlight);
        }
    }
    return light;
}

__global__ void seed_pixels(curandState* states, int count) {
    const int pixel = blockIdx.x * blockDim.x + threadIdx.x;
    if (pixel < count) curand_init(pixel * 0x9e3779b97f4a7c15ull, 0, 0, &states[pixel]);
}

__global__ void render(Vec* image, int width, int height, int samples, const Ball* balls,
                       curandState* states) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;

    const Vec eye{0, 2.1f, 9}, forward = unit({0, -0.155f, -1});
    const Vec right{1, 0, 0}, up{0, -forward.z, forward.y};
    curandState random = states[y * width + x];
    Vec sum{0, 0, 0};
    for (int sample = 0; sample < samples; ++sample) {
        const float u = (x + curand_uniform(&random) - 0.5f * width) / height;
        const float v = 0.5f - (y + curand_uniform(&random)) / height;
        sum = sum + radiance(balls, eye, unit(1.95f * forward + u * right + v * up), &random);
    }
    states[y * width + x] = random;
    image[y * width + x] = (1.0f / samples) * sum;
}

void require(bool is_well, const char* problem) {
    if (is_well) return;
    std::fprintf(stderr, "path-tracer: %s\n", problem);
    std::exit(1);
}

void check(cudaError_t error) {
    require(error == cudaSuccess, cudaGetErrorString(error));
}

int main(int argc, char** argv) {
    int width = 160, height = 100, samples = 4, frames = 1;
    const char* output = nullptr;
    bool prints_times = false;
    for (int i = 1; i < argc; ++i) {
        const std::string option = argv[i];
        const char* value = option != "--time" && ++i < argc ? argv[i] : "";
        if (option == "--time")
            prints_times = true;
        else if (option == "--output")
            output = value;
        else if (option == "--samples")
            samples = std::atoi(value);
        else if (option == "--frames")
            frames = std::atoi(value);
        else if (option != "--size" || std::sscanf(value, "%dx%d", &width, &height) != 2)
            width = 0;
    }
    require(width > 0 && height > 0 && samples > 0 && frames > 0,
            "the options are --size WxH, --samples N, --frames N, --output FILE.ppm and --time");

    const int pixels = width * height;
    Ball* balls;
    curandState* states;
    Vec* image;
    check(cudaMalloc(&balls, ball_count * sizeof(Ball)));
    check(cudaMalloc(&states, pixels * sizeof(curandState)));
    check(cudaMalloc(&image, pixels * sizeof(Vec)));
    std::vector<cudaEvent_t> events(2 + frames);
    for (cudaEvent_t& event : events) check(cudaEventCreate(&event));

    cudaEventRecord(events[0]);
    make_scene<<<1, 1>>>(balls);
    seed_pixels<<<(pixels + 127) / 128, 128>>>(states, pixels);
    cudaEventRecord(events[1]);
    const dim3 block(8, 8), grid((width + 7) / 8, (height + 7) / 8);
    for (int frame = 0; frame < frames; ++frame) {
        render<<<grid, block>>>(image, width, height, samples, balls, states);
        cudaEventRecord(events[2 + frame]);
    }
    free_scene<<<1, 1>>>(balls);
    check(cudaGetLastError());

    std::vector<float> rgb(3 * pixels);
    check(cudaMemcpy(rgb.data(), image, pixels * sizeof(Vec), cudaMemcpyDeviceToHost));
    for (void* memory : {(void*)balls, (void*)states, (void*)image}) check(cudaFree(memory));
    for (int step = 0; prints_times && step <= frames; ++step) {
        float time;
        check(cudaEventElapsedTime(&time, events[step], events[step + 1]));
        std::fprintf(stderr, "%s %.3f ms\n", step == 0 ? "set-up" : "render", time);
    }

    std::string ppm = "P6\n" + std::to_string(width) + " " + std::to_string(height) + "\n255\n";
    for (const float value : rgb) ppm += int(255 * std::sqrt(std::fmin(std::fmax(value, 0), 1)));
    unsigned checksum = 0;
    for (const unsigned char byte : ppm) checksum = 31 * checksum + byte;
    int nans = 0;
    for (int i = 0; i < pixels; ++i) nans += std::isnan(rgb[3 * i]);
    std::printf("checksum %08x; %d of %d pixels are NaN\n", checksum, nans, pixels);
    if (output == nullptr) return 0;
    std::FILE* file = std::fopen(output, "wb");
    require(file && std::fwrite(ppm.data(), ppm.size(), 1, file) == 1 && std::fclose(file) == 0,
            "cannot write the picture");
}
