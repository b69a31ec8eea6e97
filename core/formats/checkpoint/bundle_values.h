#pragma once

#include "core/base/output_file.h"
#include "core/formats/stored_sources.h"

namespace tensorscope {

/// The values that a V2 checkpoint has in `region`. `checksum` is the entry's masked CRC-32C.
/// Throws if the region's size cannot be right.
TensorSourcePointer bundleValues(DType dtype, const Shape& shape, const FileRegion& region, std::endian order,
                                 std::uint32_t checksum);

/// Variants and unknown dtypes can be written only if they came from bundleValues.
bool isWritableToBundle(const TensorSource& source);
/// Appends the values as a little-endian V2 checkpoint has them, and returns their checksum.
std::uint32_t writeBundleValues(OutputFile& file, const TensorSource& source, Progress& progress);

}  // namespace tensorscope
