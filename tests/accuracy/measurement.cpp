#include "measurement.hpp"

#include "machine/error.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <fstream>
#include <regex>

namespace everycycle::accuracy {

namespace {

std::vector<std::uint8_t> bytes_of(const std::filesystem::path& path) {
    std::ifstream file(path, std::ios::binary);
    if (!file) {
        throw InputError(fmt::format("cannot read {}", path.string()));
    }
    std::vector<std::uint8_t> bytes(std::filesystem::file_size(path));
    file.read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(bytes.size()));
    return bytes;
}

/// A dump ends with notes on how the image was built. They are not needed, and may have keys that JSON cannot hold.
nlohmann::json parse_up_to_notes(const std::vector<std::uint8_t>& bytes) {
    using Builder = nlohmann::detail::json_sax_dom_parser<nlohmann::json>;
    struct EarlyStop : Builder {
        using Builder::Builder;
        bool key(std::string& name) { return name != "symbols" && name != "trace" && Builder::key(name); }
    };
    nlohmann::json json;
    EarlyStop builder(json);
    nlohmann::json::sax_parse(bytes, &builder, nlohmann::json::input_format_t::msgpack);
    return json;
}

} // namespace

std::string Measurement::setting(const std::string& name, const std::string& fallback) const {
    const auto found = configuration.find(name);
    return found == configuration.end() ? fallback : found->second;
}

std::vector<std::filesystem::path> find_measurements(const std::filesystem::path& folder) {
    std::vector<std::filesystem::path> dumps;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
        if (entry.path().extension() == ".dump") {
            dumps.push_back(entry.path());
        }
    }
    std::ranges::sort(dumps);
    return dumps;
}

Measurement read_measurement(const std::filesystem::path& dump) try {
    const auto json = parse_up_to_notes(bytes_of(dump));
    Measurement measurement{.flash = bytes_of(std::filesystem::path(dump).replace_extension(".flash")),
                            .start = json.at("emulator_main_addr"),
                            .exit = json.at("emulator_exit_addr")};
    // It is the text of a Python dictionary.
    const std::string configuration = json.at("configuration_name");
    static const std::regex pair(R"('(\w+)': '?([\w.-]+))");
    for (std::sregex_iterator match(configuration.begin(), configuration.end(), pair), end; match != end; ++match) {
        measurement.configuration[match->str(1)] = match->str(2);
    }
    for (const auto& array : json.at("mem_dump")) {
        measurement.dumps.push_back({array.at("symbol_name"), array.at("addr"), array.at("content")});
    }
    return measurement;
} catch (const nlohmann::json::exception& error) {
    throw InputError(fmt::format("{}: {}", dump.string(), error.what()));
}

} // namespace everycycle::accuracy
