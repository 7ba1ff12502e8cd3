everycycle_firmware(probe_m0 CPU cortex-m0 SOURCES probe.c IMAGES)
everycycle_firmware(probe_m3 CPU cortex-m3 SOURCES probe.c IMAGES FLASH 0x08000000 64K RAM 0x1FFF8000 16K)
everycycle_firmware(probe_m4 CPU cortex-m4 FPU SOURCES probe.c IMAGES FLASH 0x10000000 64K RAM 0x30000000 1M)
everycycle_firmware(probe_m7 CPU cortex-m7 SOURCES probe.c IMAGES FLAGS -mfloat-abi=hard -mfpu=fpv5-d16 RAM 0x00100000 64K)
everycycle_firmware(probe_m33 CPU cortex-m33 SOURCES probe.c IMAGES)
add_dependencies(test_analyzer_target firmware_probe_m0 firmware_probe_m3 firmware_probe_m4 firmware_probe_m7
                 firmware_probe_m33 firmware_stm32_logger)
target_compile_definitions(test_analyzer_target PRIVATE EVERYCYCLE_SAMPLE_SOURCES="${PROJECT_SOURCE_DIR}/samples")
