#include "bench/options.h"

#include <CLI/CLI.hpp>

#include "base/error.h"
#include "bench/sections.h"

namespace nancast::bench {
namespace {

void add_point(CLI::App& app, const std::string& name, std::optional<Vec3d>& point) {
    const auto set = [&point](const std::vector<double>& v) { point = Vec3d{v[0], v[1], v[2]}; };
    app.add_option_function<std::vector<double>>(name, set, "The camera of --scene")
        ->delimiter(',')
        ->expected(3)
        ->option_text("X,Y,Z")
        ->needs("--scene");
}

}  // namespace

std::optional<Options> parse_options(int argc, char** argv) {
    std::vector<std::string> section_names;
    std::string footer = "Sections:";
    for (const Section& section : sections()) {
        section_names.emplace_back(section.name);
        footer += fmt::format("\n  {:10}{}", section.name, section.help);
    }

    Options options;
    std::string folder;
    std::string own_file;
    std::vector<std::string> scene_names;
    CameraRequest camera;
    CLI::App app("Times nancast beside Vulkan and Embree, and checks their answers ray by ray.");
    app.footer(footer);
    app.add_option("MESH_DIR", folder, "Has bunny.ply, dragon.ply, apartment.ply, hotel_room.ply");
    app.add_option("--only", options.sections, "The sections to run")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(CLI::IsMember(section_names))
        ->option_text("A,B");
    app.add_option("--scene", own_file, "Another mesh, in place of the standard scenes")
        ->option_text("FILE");
    app.add_option("--scenes", scene_names, "Some of the standard scenes")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->option_text("A,B")
        ->excludes("--scene");
    add_point(app, "--eye", camera.eye);
    add_point(app, "--target", camera.target);
    app.add_option("--fov", camera.fov, "Vertical field of view")
        ->check(CLI::Range(1e-3, 179.0))
        ->option_text("DEG")
        ->needs("--scene");
    app.add_option("--repeats", options.repeats, "How many timings each median is of")
        ->check(CLI::Range(1, 10000))
        ->option_text("N");
    app.add_flag_callback(
        "--no-peers", [&] { options.peers = false; }, "Time nancast alone, as under a profiler");
    app.add_flag("--json", options.json, "One JSON object on standard output");
    try {
        app.parse(argc, argv);
    } catch (const CLI::CallForHelp&) {
        fmt::print("{}\n", app.help());
        return std::nullopt;
    } catch (const CLI::ParseError& error) {
        fail("{}", error.what());
    }

    if (!own_file.empty()) {
        options.subject = {Path(own_file).stem(), own_file, 0, camera};
        options.scenes = {options.subject};
        return options;
    }
    const bool needs_mesh = options.sections != std::vector<std::string>{"programs"};
    if (!needs_mesh) return options;
    if (folder.empty()) fail("name the folder of the standard meshes, or give --scene FILE");
    options.subject = standard_scene(folder, "bunny");
    for (const std::string& name : scene_names) {
        options.scenes.push_back(standard_scene(folder, name));
    }
    if (scene_names.empty()) options.scenes = standard_scenes(folder);
    return options;
}

}  // namespace nancast::bench
