#pragma once

#include "core/formats/tensors/tensor_format.h"

#include <bit>

namespace tensorscope {

/// What a .npy file, or a member of a .npz, says of its array.
struct NpyHeader {
    DType dtype = DType::Invalid;
    Shape shape;
    std::endian order = std::endian::little;
    bool isColumnMajor = false;
    /// Strings are UTF-32, not bytes.
    bool isUnicode = false;
    Index itemSize = 0;
    /// Where the values start, and how many bytes they take.
    Index dataOffset = 0;
    Index dataSize = 0;

    /// Each element can be read where it lies, with no look at the others.
    bool isStreamable() const { return isPlain(dtype) && !isColumnMajor; }
};

/// `nextBytes(n)` gives the next n bytes, or throws. Arrays of pickled objects are refused.
NpyHeader readNpyHeader(Callback<std::string(Index)> nextBytes);
/// `read` fills its argument with all the bytes after the header.
Tensor decodeNpyValues(const NpyHeader& header, Callback<void(std::span<std::byte>)> read);

Fit fitInNpy(const StoredTensor& tensor);
/// Hands the bytes of a .npy file to `emit`, a piece at a time.
void encodeNpy(const OutgoingTensor& tensor, Progress& progress, Callback<void(std::span<const std::byte>)> emit);

}  // namespace tensorscope
