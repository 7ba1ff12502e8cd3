everycycle_firmware(marked CPU cortex-m0 SOURCES marked.c FLAGS -O1)
everycycle_firmware(marked_slower CPU cortex-m0 SOURCES marked.c FLAGS -O1 -DSLOWER)
everycycle_firmware(probed CPU cortex-m0 BARE SOURCES probed.S)
everycycle_firmware(copied CPU cortex-m4 FPU SOURCES copied.c FLAGS -O2)
everycycle_firmware(guarded CPU cortex-m3 SOURCES guarded.cpp)
everycycle_mcs51_firmware(optimised_sdcc SOURCES optimised.c optimised_other.c)

# One program through each compiler and linker, as samples/optimised_NAME.elf.
find_program(EVERYCYCLE_CLANG NAMES clang-16 clang REQUIRED)
find_program(EVERYCYCLE_LLD NAMES ld.lld-16 ld.lld REQUIRED)
set(gcc ${EVERYCYCLE_ARM_GCC})
set(clang ${EVERYCYCLE_CLANG} --target=arm-none-eabi --ld-path=${EVERYCYCLE_LLD})
function(everycycle_optimised name compiler)
  set(sources optimised.c optimised_other.c optimised_left.cpp optimised_right.cpp)
  list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  set(elf ${PROJECT_BINARY_DIR}/samples/optimised_${name}.elf)
  add_custom_command(OUTPUT ${elf} VERBATIM
    DEPENDS ${sources} optimised.h optimised.ld ${PROJECT_SOURCE_DIR}/include/everycycle.h
    COMMAND ${${compiler}} -mcpu=cortex-m0 -mthumb -Wall -Wextra -Wshadow -Werror -I${PROJECT_SOURCE_DIR}/include
            -fno-exceptions -ffunction-sections -nostdlib -T${CMAKE_CURRENT_SOURCE_DIR}/optimised.ld -Wl,--gc-sections
            ${ARGN} ${sources} -o ${elf})
  add_custom_target(firmware_optimised_${name} DEPENDS ${elf})
endfunction()
everycycle_optimised(gcc_O0 gcc -O0 -g)
everycycle_optimised(gcc_O3 gcc -O3 -funroll-loops -mcpu=cortex-m3)
everycycle_optimised(gcc_lto gcc -Os -flto -g)
everycycle_optimised(gcc_old gcc -O2 -DEVERYCYCLE_OLD_BINUTILS)
everycycle_optimised(gcc_arm gcc -O2 -mcpu=arm7tdmi -marm)
everycycle_optimised(clang_O0 clang -O0)
everycycle_optimised(clang_O3 clang -O3 -g -mcpu=cortex-m4 -mfloat-abi=soft)
# Clang 16's driver for bare metal does not hand bitcode to the linker.
everycycle_optimised(clang_lto clang -O2 -flto --target=arm-linux-gnueabi -static -fno-pic -Wl,--build-id=none)
everycycle_optimised(clang_arm clang -Os -mcpu=arm7tdmi -marm)

get_property(firmware DIRECTORY PROPERTY BUILDSYSTEM_TARGETS)
add_dependencies(test_analyzer_marks ${firmware} firmware_kernel firmware_stm32_logger)
# It shares the profiler tests' way of describing rows.
target_sources(test_analyzer_marks PRIVATE ../../analyzer/profile/traced.cpp)
if(EVERYCYCLE_GUI)
  add_dependencies(test_gui firmware_marked firmware_probed)
endif()
