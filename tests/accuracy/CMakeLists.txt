find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_library(everycycle_accuracy STATIC)
everycycle_sources(everycycle_accuracy .)
target_include_directories(everycycle_accuracy PUBLIC .)
target_link_libraries(everycycle_accuracy PUBLIC everycycle_sim PRIVATE nlohmann_json::nlohmann_json)

add_executable(everycycle-accuracy main.cpp)
target_link_libraries(everycycle-accuracy PRIVATE everycycle_accuracy CLI11::CLI11)
