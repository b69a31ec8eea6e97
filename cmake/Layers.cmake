# Nearly every file includes these, and parsing them once for each layer halves a fresh build.
set(common_headers <algorithm> <array> <atomic> <cmath> <complex> <functional> <map> <memory> <mutex> <numeric>
    <optional> <span> <string> <unordered_map> <unordered_set> <variant> <vector> <fmt/format.h>)

# add_layer(NAME [SHARED] FOLDERS ... USES ... [PRECOMPILE ...]): a library of every source below the folders.
function(add_layer name)
    cmake_parse_arguments(PARSE_ARGV 1 layer "SHARED" "" "FOLDERS;USES;PRECOMPILE")
    list(TRANSFORM layer_FOLDERS APPEND /*.cpp OUTPUT_VARIABLE patterns)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
    if(layer_SHARED)
        add_library(${name} SHARED ${sources})
        # Lets the compiler inline the library's own functions, as it does in a static one.
        target_compile_options(${name} PRIVATE -fno-semantic-interposition -fvisibility-inlines-hidden)
    else()
        add_library(${name} STATIC ${sources})
    endif()
    target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
    target_link_libraries(${name} PUBLIC ${layer_USES})
    target_precompile_headers(${name} PRIVATE ${common_headers} ${layer_PRECOMPILE})
endfunction()

file(GLOB_RECURSE product_sources CONFIGURE_DEPENDS core/*.h core/*.cpp ui/*.h ui/*.cpp app/*.h app/*.cpp)
add_custom_command(OUTPUT includes.checked DEPENDS ${product_sources} cmake/CheckIncludes.cmake
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake
    COMMAND ${CMAKE_COMMAND} -E touch includes.checked
    COMMENT "Checking the direction of includes")
add_custom_target(check_includes ALL DEPENDS includes.checked)
