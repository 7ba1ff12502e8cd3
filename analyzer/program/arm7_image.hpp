#pragma once

#include "program/program.hpp"

namespace everycycle::analyzer {

/// An ARM7's vectors are branches: B, or a load of the PC.
bool has_arm7_vectors(const Program& program, Address address);
/// Where the vector at an address leads. Empty unless the image tells.
std::optional<Address> arm7_vector_target(const Program& program, Address vector);

/// For an image that says nothing of itself. If it starts with ARM code, sets the architecture and, as the
/// vector table, that start. A floating image is moved to where its reset vector points.
bool recognise_arm7_image(Program& program);

/// For an ARM7 program, adds what its files do not say. Each exception's vector gets a function of its own, such as
/// "<IRQ vector>", and the reset vector goes to the function that it leads to. Without mapping symbols, Thumb code is
/// told by its look.
Program completed_for_arm7(Program program);

/// The share of the calls within its functions that lead to the entry of one. 1 if they are too few to tell.
double share_of_calls_to_entries(const Program& program);

/// Appends to `Program::second_encoding`, in address order.
void add_thumb_code(Program& program, AddressRange range);

} // namespace everycycle::analyzer
