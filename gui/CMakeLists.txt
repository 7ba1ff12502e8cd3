find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets)

add_library(everycycle_gui STATIC)
everycycle_sources(everycycle_gui .)
# The moc of Qt 6.4 cannot parse libstdc++'s namespaces while this macro is unknown to it.
set_target_properties(everycycle_gui PROPERTIES AUTOMOC ON AUTOMOC_MOC_OPTIONS -D_GLIBCXX_VISIBILITY=)
target_include_directories(everycycle_gui PUBLIC .)
target_link_libraries(everycycle_gui PUBLIC everycycle_options Qt6::Widgets)

add_executable(everycycle-gui main.cpp)
target_compile_definitions(everycycle-gui PRIVATE EVERYCYCLE_VERSION="${PROJECT_VERSION}")
target_link_libraries(everycycle-gui PRIVATE everycycle_gui)

install(TARGETS everycycle-gui)
install(FILES everycycle.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
install(FILES everycycle.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps)
