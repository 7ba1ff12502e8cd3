include(Firmware.cmake)

set(installed_samples ${CMAKE_INSTALL_DATADIR}/everycycle/samples)

# Installs a file of samples/ in the build tree, and adds it to the list that the programs offer.
function(everycycle_offer file description)
  install(FILES ${PROJECT_BINARY_DIR}/samples/${file} DESTINATION ${installed_samples})
  set_property(GLOBAL APPEND_STRING PROPERTY everycycle_sample_index "${file}\t${description}\n")
endfunction()

# Builds a folder of cortex_m/, with the options of everycycle_firmware.
function(everycycle_sample folder description)
  file(GLOB sources CONFIGURE_DEPENDS cortex_m/${folder}/*.c cortex_m/${folder}/*.cpp cortex_m/${folder}/*.S)
  everycycle_firmware(${folder} SOURCES ${sources} ${ARGN})
  everycycle_offer(${folder}.elf "${description}")
endfunction()

everycycle_sample(sensor_pipeline "A vibration monitor on a Cortex-M3, with interrupts, filters and printf"
                  CPU cortex-m3 IMAGES)

get_property(index GLOBAL PROPERTY everycycle_sample_index)
file(WRITE ${PROJECT_BINARY_DIR}/samples/index.tsv "${index}")
install(FILES ${PROJECT_BINARY_DIR}/samples/index.tsv DESTINATION ${installed_samples})
install(DIRECTORY ./ DESTINATION ${installed_samples} REGEX "(CMakeLists\\.txt|\\.cmake)$" EXCLUDE)
