everycycle_firmware(call_shapes CPU cortex-m0 BARE SOURCES call_shapes.S)
everycycle_firmware(unwinding CPU cortex-m0 SOURCES unwinding.c)
everycycle_firmware(throwing CPU cortex-m3 SOURCES throwing.cpp FLAGS -O1)
everycycle_firmware(null_call CPU cortex-m3 SOURCES null_call.c)
everycycle_firmware(polling CPU cortex-m0 SOURCES polling.c)
everycycle_firmware(wired CPU cortex-m3 SOURCES wired.c FLASH 0x08000000 64K RAM 0x20000000 20K)

get_property(firmware DIRECTORY PROPERTY BUILDSYSTEM_TARGETS)
add_dependencies(test_analyzer_session ${firmware} samples)
# It shares the profiler tests' way of describing rows.
target_sources(test_analyzer_session PRIVATE ../../analyzer/profile/traced.cpp)
