pkg_check_modules(unicorn REQUIRED IMPORTED_TARGET unicorn)
pkg_check_modules(capstone REQUIRED IMPORTED_TARGET capstone)

add_library(everycycle_sim STATIC)
everycycle_sources(everycycle_sim .)
target_include_directories(everycycle_sim PUBLIC .)
target_link_libraries(everycycle_sim PUBLIC fmt::fmt PRIVATE PkgConfig::unicorn PkgConfig::capstone)
