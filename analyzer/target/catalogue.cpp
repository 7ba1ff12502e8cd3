#include "target/catalogue.hpp"

#include "machine/error.hpp"
#include "program/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace everycycle::analyzer {
namespace {

bool names_a_file(const std::string& name) { return lower_case(name).ends_with(".toml"); }

const BuiltInFile* built_in(std::string_view name) {
    const auto files = built_in_files();
    const auto found = std::ranges::find(files, lower_case(name), &BuiltInFile::name);
    return found == files.end() ? nullptr : &*found;
}

std::string no_such_target(std::string_view name, std::span<const std::string_view> names) {
    // A whole part number, such as STM32F103C8T6, is too far from its target's name to pass for a misspelling.
    const auto stem = std::ranges::find_if(names.rbegin(), names.rend(),
                                           [&](std::string_view known) { return lower_case(name).starts_with(known); });
    const std::string hint = stem != names.rend() ? did_you_mean(*stem, {&*stem, 1}) : did_you_mean(name, names);
    return fmt::format("there is no target '{}'{}", printable(name),
                       hint.empty() ? "; 'everycycle targets' lists them, and a file's name must end in .toml" : hint);
}

/// `folder` is where the file lies, and so where the files that it extends are looked for.
Settings with_ancestors(Settings settings, const std::filesystem::path& folder, unsigned generation,
                        const Recogniser& recognise) {
    constexpr unsigned max_generations = 16;
    const Settings* parent = settings.find("extends");
    if (parent == nullptr) {
        return settings;
    }
    if (generation == max_generations) {
        parent->fail("these files extend each other in a circle");
    }
    Settings merged;
    if (names_a_file(parent->text())) {
        const auto path = folder / parent->text();
        if (std::error_code error; !std::filesystem::exists(path, error)) {
            parent->fail(fmt::format("there is no file {}", path.string()));
        }
        merged = with_ancestors(Settings::load(path), path.parent_path(), generation + 1, recognise);
    } else if (const BuiltInFile* file =
                   built_in(recognise && equal_ignoring_case(parent->text(), "auto") ? recognise() : parent->text())) {
        merged = with_ancestors(file->parse(), folder, generation + 1, recognise);
    } else {
        std::vector<std::string_view> names;
        std::ranges::transform(built_in_files(), std::back_inserter(names), &BuiltInFile::name);
        parent->fail(no_such_target(parent->text(), names));
    }
    merged.overlay(std::move(settings));
    return merged;
}

} // namespace

Settings BuiltInFile::parse() const { return Settings::parse(text, fmt::format("targets/{}.toml", name)); }

std::vector<std::string_view> target_names() {
    std::vector<std::string_view> names;
    for (const BuiltInFile& file : built_in_files()) {
        if (file.name.find('/') == std::string_view::npos) {
            names.push_back(file.name);
        }
    }
    return names;
}

TargetFile open_target(const std::string& name_or_path, const Recogniser& recognise) {
    if (names_a_file(name_or_path)) {
        const std::filesystem::path path = name_or_path;
        return {printable(path.stem().string()),
                with_ancestors(Settings::load(path), path.parent_path(), 0, recognise)};
    }
    const BuiltInFile* file = built_in(name_or_path);
    if (file == nullptr || file->name.find('/') != std::string_view::npos) {
        throw InputError(no_such_target(name_or_path, target_names()));
    }
    return {std::string(file->name), with_ancestors(file->parse(), {}, 0, recognise)};
}

} // namespace everycycle::analyzer
