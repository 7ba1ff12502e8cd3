#include "disassembly/disassembly.hpp"

#include "cortex_m/disassembler.hpp"
#include "mcs51/disassembler.hpp"

namespace everycycle::sim {

std::vector<DisassembledInstruction> disassemble(CoreModel core, Address address, std::span<const std::uint8_t> bytes) {
    if (core == CoreModel::Mcs51) {
        return mcs51::disassemble(address, bytes);
    }
    return cortex_m::disassemble(core, address, bytes);
}

} // namespace everycycle::sim
