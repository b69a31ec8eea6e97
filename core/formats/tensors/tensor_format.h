#pragma once

#include "core/base/output_file.h"
#include "core/formats/tensors/tensor_files.h"

namespace tensorscope {

/// What a format makes of one tensor.
struct Fit {
    /// The dtype that it is written as; Invalid if it cannot be written.
    DType dtype = DType::Invalid;
    /// What is lost, to follow the tensor's name: "is widened to float32". Empty if nothing is.
    std::string loss = {};
};

/// A tensor on its way into a file.
struct OutgoingTensor {
    std::string_view name;
    const TensorSource& source;
    /// As its Fit says.
    DType dtype;

    /// Visits the values in order, converted to `dtype`.
    void forEachPiece(Progress& progress, TensorSource::PieceVisitor visit) const;
};

struct TensorWriter {
    TensorFileType type;
    /// Sees only numbers, bools and strings. A quantized tensor shows as it is, but may be written as its integers.
    Fit (*fit)(const StoredTensor& tensor);
    /// Gets exactly one tensor unless the type holds several.
    void (*write)(OutputFile& file, std::span<const OutgoingTensor> tensors, Progress& progress);
};

/// The Fit of a format that has every plain dtype but the quantized ones.
Fit fitWithoutQuantized(DType dtype);

/// The name of a file's only tensor.
std::string stemOf(const InputFile& file);
Model modelOfTensors(const InputFile& file, std::string description, std::vector<StoredTensor> tensors);

const FormatReader& npyReader();
const FormatReader& npzReader();
const FormatReader& safetensorsReader();
const FormatReader& tensor1dReader();
const FormatReader& csvReader();

TensorWriter npyWriter();
TensorWriter npzWriter();
TensorWriter safetensorsWriter();
TensorWriter tensor1dWriter();
TensorWriter csvWriter();
TensorWriter tsvWriter();
TensorWriter pngWriter();

}  // namespace tensorscope
