# The commands spend their time in core, so they are built for compile time rather than for speed.
add_compile_options($<$<CONFIG:Release>:-O1>)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(tensorscope ${sources})
set_target_properties(tensorscope PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_precompile_headers(tensorscope PRIVATE ${common_headers} <filesystem>)
set_source_files_properties(command_line.cpp PROPERTIES
    COMPILE_DEFINITIONS TENSORSCOPE_VERSION="${PROJECT_VERSION}" SKIP_PRECOMPILE_HEADERS ON)
target_link_libraries(tensorscope PRIVATE tensorscope_ui CLI11::CLI11 nlohmann_json::nlohmann_json PkgConfig::isal)
add_dependencies(tensorscope check_includes)
