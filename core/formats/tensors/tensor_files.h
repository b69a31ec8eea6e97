#pragma once

#include "core/formats/reader.h"

#include <span>
#include <string>
#include <vector>

namespace tensorscope {

class OutputFile;

/// The readers of .npy, .npz, .safetensors, Tensor1D text and CSV or TSV. Each gives a Model of Format::Tensors,
/// in which a lone tensor is named by the file's stem. Only CSV's match is ever merely plausible.
std::span<const FormatReader* const> tensorFileReaders();

/// What to do with a tensor that the target format cannot hold as it is.
enum class OnLoss {
    Refuse,
    /// Widen or skip it, and say so.
    Notify,
};

struct TensorFileType {
    /// With the dot.
    std::string_view extension;
    std::string_view description;
    bool holdsSeveral = false;
};

/// All that writeTensors writes.
std::vector<TensorFileType> tensorFileTypes();
bool hasTensorFileExtension(const std::string& path);

/// Streams the tensors into the format that the path's extension names, all or nothing.
/// Returns a notice for each tensor that was changed or left out.
std::vector<std::string> writeTensors(const std::string& path, std::span<const StoredTensor> tensors, OnLoss onLoss,
                                      Progress& progress);
std::vector<std::string> writeTensors(const std::string& path, std::span<const NamedTensor> tensors, OnLoss onLoss,
                                      Progress& progress);
/// The same into a file that is being written for `path`.
std::vector<std::string> writeTensors(OutputFile& file, const std::string& path, std::span<const StoredTensor> tensors,
                                      OnLoss onLoss, Progress& progress);

}  // namespace tensorscope
