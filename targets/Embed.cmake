# Builds the TOML files of this folder into a library, as `built_in_files()`.
function(everycycle_embed_targets library)
  set(folder ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*.toml)
  list(TRANSFORM files REPLACE "\\.toml$" "")
  list(SORT files)
  foreach(name IN LISTS files)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${name}.toml)
    file(READ ${folder}/${name}.toml text)
    string(APPEND rows "    {\"${name}\", R\"toml(${text})toml\"},\n")
  endforeach()

  set(source ${CMAKE_CURRENT_BINARY_DIR}/built_in_files.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include "target/catalogue.hpp"

namespace everycycle::analyzer {

constexpr BuiltInFile embedded_files[] = {
@rows@};

std::span<const BuiltInFile> built_in_files() { return embedded_files; }

} // namespace everycycle::analyzer
]])
  target_sources(${library} PRIVATE ${source})
endfunction()
