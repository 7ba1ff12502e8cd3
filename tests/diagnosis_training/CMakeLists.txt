add_executable(everycycle-train main.cpp)
everycycle_sources(everycycle-train .)
target_link_libraries(everycycle-train PRIVATE everycycle_analyzer)
