add_layer(tensorscope_base FOLDERS base tensor USES fmt::fmt tl::expected Threads::Threads)
target_link_libraries(tensorscope_base PRIVATE Eigen3::Eigen PkgConfig::utf8proc)

add_layer(tensorscope_kernels FOLDERS kernels USES tensorscope_base PRECOMPILE <Eigen/Core>)
target_link_libraries(tensorscope_kernels PRIVATE Eigen3::Eigen)
# Plain loops are vectorized too, integers wrap as TensorFlow's do, and a * b + c may be one instruction.
target_compile_options(tensorscope_kernels PRIVATE
    $<$<BOOL:${TENSORSCOPE_CPU}>:-march=${TENSORSCOPE_CPU}>
    -fvect-cost-model=dynamic -fno-math-errno -fno-trapping-math -ffp-contract=fast -fwrapv -Wno-ignored-attributes)

add_layer(tensorscope_engine FOLDERS graph ops runtime model USES tensorscope_kernels)
target_link_libraries(tensorscope_engine PRIVATE
    tensorscope_proto PkgConfig::icu PkgConfig::re2 ${FARMHASH_LIBRARY} PNG::PNG JPEG::JPEG GIF::GIF)
target_compile_options(tensorscope_engine PRIVATE -fwrapv)

add_layer(tensorscope_core FOLDERS formats analysis USES tensorscope_engine PRECOMPILE <filesystem>)
target_link_libraries(tensorscope_core PRIVATE
    tensorscope_proto ${LEVELDB_LIBRARY} PkgConfig::snappy PkgConfig::isal PkgConfig::zip nlohmann_json::nlohmann_json)
