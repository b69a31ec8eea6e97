#pragma once

#include "core/tensor/tensor_source.h"

#include <memory>
#include <optional>
#include <string>

namespace tensorflow {
class TensorProto;
class TensorShapeProto;
}  // namespace tensorflow

namespace tensorscope {

/// A reference type gives the type that it refers to.
DType dtypeFromProto(int number);

/// Nothing if there are more than maxRank axes, or a size below -1.
std::optional<Shape> tryShapeFromProto(const tensorflow::TensorShapeProto& proto);
/// Throws in those cases.
Shape shapeFromProto(const tensorflow::TensorShapeProto& proto);
void writeShape(const Shape& shape, tensorflow::TensorShapeProto& proto);

/// A copy of the values. Throws if the message is malformed.
Tensor tensorFromProto(const tensorflow::TensorProto& proto);
/// For a message that has values only, as in a V1 checkpoint.
Tensor tensorFromProto(const tensorflow::TensorProto& proto, DType dtype, const Shape& shape);

/// The values, left in the message until they are read, and shared with it where they lie there in full.
/// `subject` begins the errors of reading. Throws if the shape is not that of a tensor.
TensorSourcePointer sourceOfProto(std::shared_ptr<const tensorflow::TensorProto> proto, std::string subject);

/// Throws for a resource or a variant.
void writeTensor(const Tensor& tensor, tensorflow::TensorProto& proto);

}  // namespace tensorscope
