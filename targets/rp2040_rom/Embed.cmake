# Builds the stand-in for the RP2040's boot ROM, and gives its ELF file to the one source that includes it.
function(everycycle_embed_rp2040_rom target source)
  set(folder ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  set(rom ${CMAKE_CURRENT_BINARY_DIR}/rp2040_rom.elf)
  add_custom_command(OUTPUT ${rom} DEPENDS ${folder}/rom.c ${folder}/rom.ld VERBATIM
    COMMAND ${EVERYCYCLE_ARM_GCC} -mcpu=cortex-m0plus -O2 -Wall -Wextra -nostartfiles -T${folder}/rom.ld
            -Wl,--gc-sections,--entry=0,--nmagic,--no-warn-rwx-segments ${folder}/rom.c -lm -o ${rom}
    COMMAND ${EVERYCYCLE_ARM_OBJCOPY} --strip-debug --prefix-symbols=rom_ ${rom})
  target_sources(${target} PRIVATE ${rom})
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${rom} COMPILE_DEFINITIONS RP2040_ROM="${rom}")
endfunction()
