if(TENSORSCOPE_CPU STREQUAL "any")
    set(linkage SHARED)
endif()

if(TENSORSCOPE_SANITIZE MATCHES address)
    # The fuzzers follow the coverage of core, and need it fast.
    add_compile_options(-O1 -fsanitize=fuzzer-no-link -fno-sanitize-coverage=stack-depth,indirect-calls)
endif()

add_layer(tensorscope_base ${linkage} FOLDERS base tensor USES fmt::fmt tl::expected Threads::Threads)
target_link_libraries(tensorscope_base PRIVATE Eigen3::Eigen PkgConfig::utf8proc)
if(TENSORSCOPE_SANITIZE MATCHES address)
    # Otherwise the linker takes the sanitizer's operator new, which aborts where ours throws.
    target_link_options(tensorscope_base INTERFACE $<FILTER:$<TARGET_OBJECTS:tensorscope_base>,INCLUDE,operator_new>)
endif()

function(add_kernels name level)
    add_layer(${name} ${linkage} FOLDERS kernels USES tensorscope_base PRECOMPILE <Eigen/Core>)
    target_link_libraries(${name} PRIVATE Eigen3::Eigen)
    # Plain loops are vectorized too, integers wrap as TensorFlow's do, and a * b + c may be one instruction.
    target_compile_options(${name} PRIVATE
        -march=${level} $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>
        -fno-math-errno -fno-trapping-math -ffp-contract=fast -fwrapv -Wno-ignored-attributes)
    if(level MATCHES "^x86-64-v[34]$")
        # Eigen 3.4 overlooks the float16 instructions under GCC.
        target_compile_definitions(${name} PRIVATE EIGEN_HAS_FP16_C=)
        # These levels do not name PREFETCHW, but their few CPUs without it skip it.
        target_compile_options(${name} PRIVATE -mprfchw)
    endif()
    if(level STREQUAL "x86-64-v4")
        # GCC 12 warns of the undefined vectors in its own AVX-512 header.
        target_compile_options(${name} PRIVATE -Wno-uninitialized -Wno-maybe-uninitialized)
    endif()
endfunction()

# These round a product before they add to it, as TensorFlow does there. GCC would take the precompiled header's option.
set_source_files_properties(kernels/progression.cpp kernels/quantize.cpp PROPERTIES
    COMPILE_OPTIONS -ffp-contract=off SKIP_PRECOMPILE_HEADERS ON)

if(TENSORSCOPE_CPU STREQUAL "any")
    # At start-up the system's loader takes the best of these libraries that the CPU can run.
    add_kernels(tensorscope_kernels x86-64)
    install(TARGETS tensorscope_base tensorscope_kernels DESTINATION lib/tensorscope)
    foreach(level x86-64-v3 x86-64-v4)
        add_kernels(tensorscope_kernels_${level} ${level})
        set_target_properties(tensorscope_kernels_${level} PROPERTIES
            OUTPUT_NAME tensorscope_kernels LIBRARY_OUTPUT_DIRECTORY glibc-hwcaps/${level})
        install(TARGETS tensorscope_kernels_${level} DESTINATION lib/tensorscope/glibc-hwcaps/${level})
    endforeach()
else()
    add_kernels(tensorscope_kernels ${TENSORSCOPE_CPU})
endif()

add_layer(tensorscope_engine FOLDERS graph ops runtime model USES tensorscope_kernels)
target_link_libraries(tensorscope_engine PRIVATE
    tensorscope_proto PkgConfig::icu PkgConfig::re2 ${FARMHASH_LIBRARY} PNG::PNG JPEG::JPEG GIF::GIF ZLIB::ZLIB)
target_compile_options(tensorscope_engine PRIVATE -fwrapv)

add_layer(tensorscope_core FOLDERS formats analysis expression edit USES tensorscope_engine PRECOMPILE <filesystem>)
target_link_libraries(tensorscope_core PRIVATE
    tensorscope_proto ${LEVELDB_LIBRARY} PkgConfig::snappy PkgConfig::isal PkgConfig::zip nlohmann_json::nlohmann_json
    PkgConfig::exif PkgConfig::re2 PkgConfig::samplerate)
