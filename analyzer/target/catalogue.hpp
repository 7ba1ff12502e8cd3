#pragma once

#include "target/settings.hpp"

#include <functional>

namespace everycycle::analyzer {

/// A file of targets/, built into the program.
struct BuiltInFile {
    /// Its path there, without ".toml": "stm32f103", "families/stm32f1".
    std::string_view name;
    std::string_view text;

    [[nodiscard]] Settings parse() const;
};
/// In the order of their names.
std::span<const BuiltInFile> built_in_files();

/// Those at the top of targets/. Its folders hold only parts of targets.
std::vector<std::string_view> target_names();

struct TargetFile {
    std::string name;
    /// Laid over all that it extends.
    Settings settings;
};
/// Names the target that `extends = "auto"` stands for.
using Recogniser = std::function<std::string()>;
/// Throws InputError.
TargetFile open_target(const std::string& name_or_path, const Recogniser& recognise);

} // namespace everycycle::analyzer
