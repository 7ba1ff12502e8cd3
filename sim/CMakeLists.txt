pkg_check_modules(unicorn REQUIRED unicorn>=2) # Loaded when its engine is chosen.
pkg_check_modules(capstone REQUIRED IMPORTED_TARGET capstone)

add_library(everycycle_sim STATIC)
everycycle_sources(everycycle_sim .)
target_include_directories(everycycle_sim PUBLIC . PRIVATE ${unicorn_INCLUDE_DIRS})
target_link_libraries(everycycle_sim PUBLIC fmt::fmt PRIVATE ${CMAKE_DL_LIBS} PkgConfig::capstone)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  find_package(asmjit REQUIRED)
  target_link_libraries(everycycle_sim PRIVATE asmjit::asmjit)
else()
  get_target_property(portable everycycle_sim SOURCES)
  list(FILTER portable EXCLUDE REGEX "/cortex_m/native/")
  set_target_properties(everycycle_sim PROPERTIES SOURCES "${portable}")
endif()
