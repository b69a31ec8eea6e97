#pragma once

#include "core/tensor/tensor_source.h"

#include <string_view>

namespace tensorscope {

/// A matrix from cells with tabs between them and line breaks between their rows, as a spreadsheet copies them.
/// Strings are taken as they are. Throws if a cell is no value of that dtype, or the rows differ in length.
Tensor parseCells(std::string_view text, DType dtype);

/// `source` with `cells`, of its dtype, at those flat positions. A few cells are laid over it, and nothing is read.
TensorSourcePointer withCells(const TensorSourcePointer& source, std::span<const Index> positions, const Tensor& cells);

}  // namespace tensorscope
