# Tests are built without optimization, which keeps them quick to compile; the code under test keeps its own.
set(TENSORSCOPE_TEST_OPTIMIZATION -O0 CACHE STRING "How far to optimize the tests themselves")
add_compile_options(${TENSORSCOPE_TEST_OPTIMIZATION})

add_layer(tensorscope_test_support FOLDERS support USES tensorscope_core Qt6::Test PRECOMPILE <QTest> <filesystem>)

add_layer(tensorscope_ui_test_support FOLDERS ui/support USES tensorscope_ui Qt6::Test
          PRECOMPILE <QComboBox> <QMainWindow> <QTableView> <QTest>)

file(GLOB harness CONFIGURE_DEPENDS fuzz/harness/*.cpp)
add_library(tensorscope_fuzz_harness STATIC ${harness})
target_link_libraries(tensorscope_fuzz_harness PUBLIC tensorscope_test_support tensorscope_proto)
target_precompile_headers(tensorscope_fuzz_harness REUSE_FROM tensorscope_test_support)
if(TENSORSCOPE_SANITIZE MATCHES address)
    add_executable(fuzzer fuzz/fuzzer.cpp)
    target_link_libraries(fuzzer PRIVATE tensorscope_fuzz_harness -fsanitize=fuzzer)
endif()

# Each *_test.cpp is a program of its own, named after its path: ops/basic_test.cpp is ops_basic_test.
function(add_qt_test source support)
    string(REGEX REPLACE "\\.cpp$" "" stem ${source})
    string(REPLACE "/" "_" name ${stem})
    get_filename_component(file_stem ${source} NAME_WE)
    set(moc_folder ${CMAKE_CURRENT_BINARY_DIR}/moc/${name})
    file(MAKE_DIRECTORY ${moc_folder})
    qt_generate_moc(${source} ${moc_folder}/${file_stem}.moc)
    add_executable(${name} ${source} ${moc_folder}/${file_stem}.moc)
    target_include_directories(${name} SYSTEM PRIVATE ${moc_folder})
    target_link_libraries(${name} PRIVATE ${support})
    target_precompile_headers(${name} REUSE_FROM ${support})
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT QT_QPA_PLATFORM=offscreen TIMEOUT 300
                         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
foreach(source IN LISTS sources)
    if(source MATCHES "^ui/")
        add_qt_test(${source} tensorscope_ui_test_support)
    else()
        add_qt_test(${source} tensorscope_test_support)
    endif()
endforeach()

target_link_libraries(fuzz_findings_test PRIVATE tensorscope_fuzz_harness)

add_dependencies(app_commands_test tensorscope)
target_compile_definitions(app_commands_test PRIVATE TENSORSCOPE_PROGRAM="$<TARGET_FILE:tensorscope>")

add_executable(window_bench bench/window_bench.cpp)
target_link_libraries(window_bench PRIVATE tensorscope_ui_test_support)
target_precompile_headers(window_bench REUSE_FROM tensorscope_ui_test_support)

add_executable(library_example ${PROJECT_SOURCE_DIR}/docs/examples/library.cpp)
target_link_libraries(library_example PRIVATE tensorscope_core)
add_test(NAME library_example COMMAND library_example)
