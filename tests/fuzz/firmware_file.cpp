// Feeds every reader of firmware and symbol files. Seed it with files of the formats to be explored.
#include "machine/error.hpp"
#include "program/formats.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    using namespace everycycle::analyzer;
    const InputFile file{"fuzzed", {data, size}};
    try {
        for (const ImageFormat& format : image_formats()) {
            if (format.recognises(file.content)) {
                format.read(file);
            }
        }
        for (const SymbolFormat& format : symbol_formats()) {
            if (Program program{.segments = {{0, std::vector<std::uint8_t>(0x1000)}}};
                format.recognises(file.content)) {
                format.read(file, program);
            }
        }
    } catch (const everycycle::InputError&) {
        // Refusing the file is right; anything else is a finding.
    }
    return 0;
}
