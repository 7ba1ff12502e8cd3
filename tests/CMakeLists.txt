find_package(GTest REQUIRED)
include(GoogleTest)

# One test program for a folder of this tree, named after it: sim/machine gives test_sim_machine.
function(everycycle_test folder)
  string(MAKE_C_IDENTIFIER "test_${folder}" name)
  add_executable(${name})
  everycycle_sources(${name} ${folder})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_include_directories(${name} PRIVATE .)
  target_compile_definitions(${name} PRIVATE EVERYCYCLE_SAMPLES_DIR="${PROJECT_BINARY_DIR}/samples")
  # Optimising the tests' own code would cost more time than it saves.
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE GTest::gmock_main rapidcheck ${ARGN})
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 300)
endfunction()

everycycle_test(sim/machine everycycle_sim)
everycycle_test(sim/cortex_m everycycle_sim)
everycycle_test(analyzer/program everycycle_analyzer)
add_subdirectory(firmware/loading)
add_subdirectory(fuzz)
add_subdirectory(firmware/large)
add_subdirectory(accuracy)
