add_custom_target(fuzzers)

# NAME.cpp becomes fuzz_NAME. Without libFuzzer it is only compiled, so that it keeps up with the code.
function(everycycle_fuzzer name)
  if(EVERYCYCLE_FUZZ)
    add_executable(fuzz_${name} ${name}.cpp)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT ${name}.cpp)
    target_compile_options(fuzz_${name} PRIVATE -O0)
  endif()
  set_target_properties(fuzz_${name} PROPERTIES UNITY_BUILD OFF)
  target_link_libraries(fuzz_${name} PRIVATE everycycle_analyzer)
  add_dependencies(fuzzers fuzz_${name})
endfunction()

everycycle_fuzzer(firmware_file)
