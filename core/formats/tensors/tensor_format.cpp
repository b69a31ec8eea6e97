#include "core/formats/tensors/tensor_format.h"

#include "core/kernels/cast.h"

#include <filesystem>

namespace tensorscope {

void OutgoingTensor::forEachPiece(Progress& progress, TensorSource::PieceVisitor visit) const {
    source.forEachPiece(TensorSource::Order::Sequential, progress,
                        [&](Index offset, const Tensor& piece) { visit(offset, kernels::cast(piece, dtype)); });
}

Fit fitWithoutQuantized(DType dtype) {
    if (isQuantized(dtype)) {
        return {storageOf(dtype), fmt::format("becomes {}", storageOf(dtype))};
    }
    return {dtype};
}

std::string stemOf(const InputFile& file) {
    return std::filesystem::path(file.path()).stem();
}

Model modelOfTensors(const InputFile& file, std::string description, std::vector<StoredTensor> tensors) {
    file.requireUnchanged();
    Model model;
    model.path = file.path();
    model.format = Format::Tensors;
    model.description = std::move(description);
    model.folder = std::filesystem::absolute(file.path()).parent_path();
    model.stored = std::make_shared<TensorStore>(file.path(), std::move(tensors));
    return model;
}

}  // namespace tensorscope
