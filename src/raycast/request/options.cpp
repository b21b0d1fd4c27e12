#include "raycast/request/options.h"

#include <algorithm>

#include "image/limits.h"
#include "raycast/request/option_values.h"
#include "raycast/values/given_value.h"

namespace nancast {
namespace {

namespace value = option_value;
using Texts = std::vector<std::string>;
using Text = std::string_view;

constexpr Text view_names[] = {"shaded", "normal",   "depth",  "triangle", "barycentric",
                               "cost",   "problems", "origin", "error"};
constexpr Text compiler_names[] = {"nvrtc", "nvcc", "auto"};
constexpr Text device_names[] = {"gpu", "cpu", "emulator", "auto"};
/// In the order of their bits, from `flag::nan` up.
constexpr Text finding_names[] = {"nan", "inf", "hidden", "uninitialised", "race", "precision"};

Texts text_if(bool is_set, Text text) {
    return is_set ? Texts{std::string(text)} : Texts{};
}
Texts text_if_any(Text text) {
    return text_if(!text.empty(), text);
}

template <class T>
Texts number_text(const std::optional<T>& number) {
    return number ? Texts{fmt::format("{}", *number)} : Texts{};
}

Text not_empty(Text text) {
    if (text.empty()) fail("the value is empty");
    return text;
}

size_t whole_path(Text /*text*/) {
    return 0;
}

template <std::optional<Vec3d> CameraRequest::*member>
constexpr RequestOption point_option(Text name, Text help) {
    const auto set = [](Request& r, Text text) { r.camera.*member = value::point(text); };
    const auto get = [](const Request& r) {
        const std::optional<Vec3d>& p = r.camera.*member;
        return p ? Texts{fmt::format("{},{},{}", p->x, p->y, p->z)} : Texts{};
    };
    return {name, 0, "X,Y,Z", help, false, nullptr, set, get};
}

template <Path Request::*member>
constexpr RequestOption path_option(Text name, Text placeholder, Text help) {
    const auto set = [](Request& r, Text text) { r.*member = not_empty(text); };
    const auto get = [](const Request& r) { return text_if_any((r.*member).string()); };
    return {name, 0, placeholder, help, false, whole_path, set, get};
}

template <bool Request::*member, bool when_given = true>
constexpr RequestOption flag_option(Text name, Text help) {
    const auto set = [](Request& r, Text text) { r.*member = value::truth(text) == when_given; };
    const auto get = [](const Request& r) { return text_if(r.*member == when_given, "true"); };
    return {name, 0, "", help, false, nullptr, set, get};
}

void set_fov(Request& request, Text text) {
    const double fov = value::number(text);
    if (fov <= 0 || fov >= 180) fail("'{}' is not between 0 and 180 degrees", text);
    request.camera.fov = fov;
}

void set_param(Request& request, Text text) {
    const size_t equals = text.find('=');
    if (equals == Text::npos) fail("'{}' is not I=VALUE, such as 0=0.5", text);
    const auto index =
        static_cast<int>(value::whole_number(text.substr(0, equals), 0, param_count - 1));
    request.params[index] = value::any_float(text.substr(equals + 1));
}

Texts param_texts(const Request& request) {
    Texts texts;
    for (const auto& [index, number] : request.params)
        texts.push_back(fmt::format("{}={}", index, number));
    return texts;
}

void set_compiler(Request& request, Text text) {
    request.compiler = Compiler(value::choice(text, compiler_names));
    if (trim(text) == "auto") request.compiler.reset();
}

size_t file_of_value(Text text) {
    return parse_given_value(text).file.empty() ? Text::npos : text.find('=') + 1;
}

void add_value(Request& request, Text text) {
    parse_given_value(text);
    request.values.emplace_back(text);
}

void set_arch(Request& request, Text text) {
    if (!text.starts_with("sm_") || text.find_first_of("0123456789") != 3)
        fail("'{}' is not sm_NN, such as sm_90", text);
    request.arch = text;
}

void set_timeout(Request& request, Text text) {
    request.timeout = value::number(text);
    if (*request.timeout <= 0) fail("'{}' is not a time above 0", text);
}

void set_fail_on(Request& request, Text text) {
    request.fail_on = 0;
    if (text.empty() || text == "none") return;
    for (const Text name : split(text, ',')) {
        *request.fail_on |= name == "uninitialized"
                                ? flag::uninitialised
                                : flag::nan << value::choice(name, finding_names);
    }
}

Texts fail_on_texts(const Request& request) {
    if (!request.fail_on) return {};
    Texts names;
    for (size_t i = 0; i < std::size(finding_names); ++i) {
        if ((*request.fail_on & flag::nan << i) != 0) names.emplace_back(finding_names[i]);
    }
    return {names.empty() ? "none" : join(names, ",")};
}

constexpr RequestOption option_table[] = {
    {"size", 0, "WxH", "The image's size: 640x480 by default, or what a program's stores suggest",
     false, nullptr, [](Request& r, Text text) { r.size = value::size(text); },
     [](const Request& r) {
         return r.size ? Texts{fmt::format("{}x{}", r.size->width, r.size->height)} : Texts{};
     }},
    point_option<&CameraRequest::eye>("eye", "Where the camera is; without it the mesh is framed"),
    point_option<&CameraRequest::target>("target",
                                         "What it looks at; the mesh's centre by default"),
    point_option<&CameraRequest::up>("up", "Which way is up; 0,1,0 by default"),
    {"fov", 0, "DEG", "The vertical field of view; 40 by default", false, nullptr, set_fov,
     [](const Request& r) { return number_text(r.camera.fov); }},
    path_option<&Request::rays>(
        "rays", "FILE.npy", "Rays in place of a camera: (H,W,6) or (N,6), origin then direction"),
    path_option<&Request::kernel>("kernel", "FILE.cu",
                                  "Your own shade or shade_ray, intersect, or both"),
    {"include", 'I', "DIR", "A folder to search for the kernel's includes", true, whole_path,
     [](Request& r, Text text) { r.include_folders.emplace_back(not_empty(text)); },
     [](const Request& r) { return Texts(r.include_folders.begin(), r.include_folders.end()); }},
    {"define", 'D', "NAME=VALUE", "A macro for the kernel", true, nullptr,
     [](Request& r, Text text) { r.defines.emplace_back(not_empty(text)); },
     [](const Request& r) { return r.defines; }},
    {"compiler", 0, "NAME", "auto, nvrtc, or nvcc, which also takes host headers and host code",
     false, nullptr, set_compiler,
     [](const Request& r) {
         return r.compiler ? text_if_any(compiler_name(*r.compiler)) : Texts{};
     }},
    {"set", 0, "NAME=VALUE", "Fill a variable of the kernel from numbers, a .npy or an image", true,
     file_of_value, add_value, [](const Request& r) { return r.values; }},
    {"param", 0, "I=VALUE", "What scene.param(I) returns, for I from 0 to 15", true, nullptr,
     set_param, param_texts},
    {"example", 0, "NAME", "A built-in fault, with its kernel, mesh and camera", false, nullptr,
     [](Request& r, Text text) { r.example = not_empty(text); },
     [](const Request& r) { return text_if_any(r.example); }},
    {"variant", 0, "SPEC", "A preset, then any switches: fast-math, or default,fmad=off", false,
     nullptr, [](Request& r, Text text) { r.variant = parse_variant(text); },
     [](const Request& r) { return text_if(r.variant != Variant{}, variant_name(r.variant)); }},
    {"device", 0, "NAME", "auto, gpu, cpu or emulator", false, nullptr,
     [](Request& r, Text text) { r.device = parse_device(text); },
     [](const Request& r) { return r.device ? text_if_any(device_name(*r.device)) : Texts{}; }},
    {"arch", 0, "sm_NN", "What to compile for; the GPU's own, or sm_90 without one", false, nullptr,
     set_arch, [](const Request& r) { return text_if_any(r.arch); }},
    {"timeout", 0, "SECONDS", "How long one frame of your kernel, or a whole program, may run",
     false, nullptr, set_timeout, [](const Request& r) { return number_text(r.timeout); }},
    {"show", 0, "VIEW",
     "shaded, normal, depth, triangle, barycentric, cost, problems, origin or error", false,
     nullptr, [](Request& r, Text text) { r.show = Show(value::choice(text, view_names)); },
     [](const Request& r) { return text_if(r.show != Show::shaded, show_name(r.show)); }},
    {"ao", 0, "N", "Ambient-occlusion rays per pixel in the built-in shading; 0 by default", false,
     nullptr, [](Request& r, Text text) { r.ao = U32(value::whole_number(text, 0, max_ao_rays)); },
     [](const Request& r) { return number_text(r.ao); }},
    {"samples", 0, "N", "Rays for each pixel, spread over it and averaged; 1 by default", false,
     nullptr,
     [](Request& r, Text text) {
         r.samples = U32(value::whole_number(text, 1, max_pixel_samples));
     },
     [](const Request& r) { return number_text(r.samples); }},
    flag_option<&Request::textures, false>("no-textures",
                                           "Leave the mesh's base-colour textures out"),
    flag_option<&Request::highlight, false>("no-highlight", "Don't paint NaN magenta and Inf cyan"),
    {"fail-on", 0, "LIST", "Exit 1 on any of: nan,inf,hidden,uninitialised,race,precision", false,
     nullptr, set_fail_on, fail_on_texts},
    flag_option<&Request::skip_bad>("skip-bad", "Draw what is sound in a damaged mesh file"),
    flag_option<&Request::allow_outside>("allow-outside",
                                         "Let a mesh read buffers and textures outside its folder"),
};

}  // namespace

std::string RequestOption::with_path(
    const std::string& text, const std::function<std::string(const std::string&)>& convert) const {
    const size_t start = path_start == nullptr ? Text::npos : path_start(text);
    return start == Text::npos ? text : text.substr(0, start) + convert(text.substr(start));
}

std::span<const RequestOption> request_options() {
    return option_table;
}

std::vector<std::string> command_words(const Request& request) {
    Texts words;
    const std::string mesh = request.mesh.string();
    if (!mesh.empty()) words.push_back(mesh.starts_with('-') ? "./" + mesh : mesh);
    for (const RequestOption& option : option_table) {
        for (const std::string& text : option.get(request)) {
            words.push_back(option.letter != 0 ? fmt::format("-{}", option.letter)
                                               : fmt::format("--{}", option.name));
            if (!option.value.empty()) words.push_back(text);
        }
    }
    return words;
}

std::string command_line(std::string_view command, const Request& request) {
    std::string line = fmt::format("nancast {}", command);
    for (const std::string& word : command_words(request)) line += " " + shell_quote(word);
    return line;
}

std::string_view show_name(Show show) {
    return view_names[static_cast<size_t>(show)];
}
std::span<const std::string_view> show_names() {
    return view_names;
}
std::string_view device_name(DeviceKind kind) {
    return device_names[static_cast<size_t>(kind)];
}

std::string_view compiler_name(Compiler compiler) {
    return compiler_names[static_cast<size_t>(compiler)];
}

std::optional<DeviceKind> parse_device(std::string_view text) {
    if (trim(text) == "auto") return std::nullopt;
    return DeviceKind(value::choice(text, device_names));
}

PixelPosition parse_pixel(std::string_view text) {
    const std::vector<Text> parts = split(text, ',');
    if (parts.size() != 2) fail("'{}' is not a pixel, such as 31,7", text);
    const auto coordinate = [](Text part) {
        return static_cast<int>(value::whole_number(part, 0, max_image_pixels - 1));
    };
    return {coordinate(parts[0]), coordinate(parts[1])};
}

}  // namespace nancast
