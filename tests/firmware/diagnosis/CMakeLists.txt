everycycle_firmware(patients CPU cortex-m3 SOURCES patients.c FLASH 0x08000000 64K RAM 0x20000000 20K)
everycycle_firmware(patients_unoptimised CPU cortex-m3 SOURCES patients.c FLASH 0x08000000 64K RAM 0x20000000 20K
  FLAGS -O0)
add_dependencies(test_cli firmware_patients firmware_patients_unoptimised)
