# An ELF file of over 5 MB with 20,000 functions, for the benchmarks. Its main calls each of them once.
set(sources)
foreach(part RANGE 19)
  add_custom_command(OUTPUT part${part}.c DEPENDS generate.cmake VERBATIM
    COMMAND ${CMAKE_COMMAND} -Dpart=${part} -P ${CMAKE_CURRENT_SOURCE_DIR}/generate.cmake)
  list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/part${part}.c)
endforeach()
everycycle_firmware(large CPU cortex-m3 SOURCES ${sources} FLAGS -O0 -fno-function-sections FLASH 0 4M ON_DEMAND)
