#include "target/svd.hpp"
#include "machine/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    try {
        everycycle::analyzer::read_svd({"fuzzed", {data, size}});
    } catch (const everycycle::InputError&) {
        // Refusing the file is right; anything else is a finding.
    }
    return 0;
}
