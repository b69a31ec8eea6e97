#include "core/graph/tensor_proto.h"

#include "core/base/checked_math.h"
#include "core/base/memory.h"
#include "core/base/result.h"
#include "core/tensor/ranges.h"
#include "proto/tensor.pb.h"

#include <cstring>

namespace tensorscope {
namespace {

using tensorflow::TensorProto;

/// The values that a message spells out. One may be wider than an element, which is then its low bytes.
struct Listed {
    const std::byte* data;
    Index count;
    Index width;
};

template <class T>
Listed listed(const google::protobuf::RepeatedField<T>& list, int numbersPerValue = 1) {
    return {reinterpret_cast<const std::byte*>(list.data()), list.size() / numbersPerValue,
            Index{sizeof(T)} * numbersPerValue};
}

Listed listedValues(const TensorProto& proto, DType dtype) {
    if (const std::string& content = proto.tensor_content(); !content.empty()) {
        return {reinterpret_cast<const std::byte*>(content.data()), std::ssize(content) / sizeOf(dtype), sizeOf(dtype)};
    }
    switch (dtype) {
        case DType::Float32:
            return listed(proto.float_val());
        case DType::Float64:
            return listed(proto.double_val());
        case DType::Float16:
        case DType::BFloat16:
            return listed(proto.half_val());
        case DType::Complex64:
            return listed(proto.scomplex_val(), 2);
        case DType::Complex128:
            return listed(proto.dcomplex_val(), 2);
        case DType::Bool:
            return listed(proto.bool_val());
        case DType::Int64:
            return listed(proto.int64_val());
        case DType::UInt32:
            return listed(proto.uint32_val());
        case DType::UInt64:
            return listed(proto.uint64_val());
        default:
            return listed(proto.int_val());
    }
}

void requireReadable(const TensorProto& proto, DType dtype, const Shape& shape) {
    require(isPlain(dtype) || dtype == DType::String, "stored {} values cannot be read", dtype);
    const Index bytes = checkedMultiply(shape.count(), sizeOf(dtype));
    const Index stored = std::ssize(proto.tensor_content());
    require(dtype == DType::String || stored == 0 || bytes == 0 || stored == bytes,
            "its tensor_content has {} bytes, but {} {} needs {}", stored, dtype, shape, bytes);
}

/// Copies the first element over all the others, in runs that double.
void repeatFirst(std::span<std::byte> bytes, Index elementSize) {
    for (Index done = elementSize; done < std::ssize(bytes); done *= 2) {
        std::memcpy(bytes.data() + done, bytes.data(), std::min(done, std::ssize(bytes) - done));
    }
}

Tensor decodeNumbers(const Listed& values, DType dtype, Index offset, Index count) {
    if (values.count == 0 || count == 0) {
        return Tensor::zeros(dtype, {count});
    }
    Tensor tensor(dtype, {count});
    const Index size = sizeOf(dtype);
    const std::span target(tensor.mutableBytes(), tensor.byteCount());
    const Index first = std::min(offset, values.count - 1);
    const Index given = std::min(count, values.count - first);
    if (values.width == size) {
        std::memcpy(target.data(), values.data + first * size, given * size);
    } else {
        for (Index i = 0; i < given; ++i) {
            std::memcpy(&target[i * size], values.data + (first + i) * values.width, size);
        }
    }
    repeatFirst(target.subspan((given - 1) * size), size);
    if (dtype == DType::Bool) {
        std::ranges::replace_if(target, [](std::byte value) { return value > std::byte{1}; }, std::byte{1});
    }
    return tensor;
}

/// Every length as a varint, and then all the contents.
Tensor decodeStringContent(std::string_view content, Index count) {
    constexpr std::string_view mismatch = "its tensor_content of {} bytes does not hold {} strings";
    require(count <= std::ssize(content), mismatch, content.size(), count);
    google::protobuf::io::CodedInputStream input(reinterpret_cast<const std::uint8_t*>(content.data()),
                                                 static_cast<int>(content.size()));
    std::vector<int> lengths(count);
    Tensor tensor(DType::String, {count});
    std::string* next = tensor.mutableData<std::string>();
    const bool fits = std::ranges::all_of(lengths, [&](int& length) { return input.ReadVarintSizeAsInt(&length); }) &&
                      std::ranges::all_of(lengths, [&](int length) { return input.ReadString(next++, length); });
    require(fits && input.CurrentPosition() == std::ssize(content), mismatch, content.size(), count);
    return tensor;
}

Tensor decodeStringList(const TensorProto& proto, Index offset, Index count) {
    Tensor tensor(DType::String, {count});
    if (const Index last = proto.string_val_size() - 1; last >= 0) {
        const Index repeats = std::clamp<Index>(offset + count - last - 1, 0, count);
        requireMemory(checkedMultiply(repeats, std::ssize(*proto.string_val().rbegin())));
        for (Index position = offset; std::string & value : tensor.mutableValues<std::string>()) {
            value = proto.string_val(static_cast<int>(std::min(position++, last)));
        }
    }
    return tensor;
}

Tensor decodeRange(const TensorProto& proto, DType dtype, const Shape& shape, Index offset, Index count) {
    requireReadable(proto, dtype, shape);
    require(offset >= 0 && count >= 0 && count <= shape.count() - offset,
            "{} elements from position {} lie outside its shape {}", count, offset, shape);
    if (dtype != DType::String) {
        return decodeNumbers(listedValues(proto, dtype), dtype, offset, count);
    }
    if (proto.tensor_content().empty() || count == 0) {
        return decodeStringList(proto, offset, count);
    }
    return decodeStringContent(proto.tensor_content(), shape.count()).part(offset, {count});
}

Shape completeShapeOf(const TensorProto& proto) {
    const Shape shape = shapeFromProto(proto.tensor_shape());
    require(shape.isComplete(), "a tensor cannot have the incomplete shape {}", shape);
    return shape;
}

class ProtoSource final : public TensorSource {
public:
    ProtoSource(std::shared_ptr<const TensorProto> proto, std::string subject)
        : TensorSource(dtypeFromProto(proto->dtype()), completeShapeOf(*proto)),
          proto_(std::move(proto)),
          subject_(std::move(subject)) {}

    Tensor read() const override {
        const Index count = withSubject(subject_, [&] { return shape().count(); });
        return readRange(0, count).reshaped(shape());
    }

    Tensor readRange(Index offset, Index count) const override {
        return withSubject(subject_, [&] {
            const Tensor whole = borrowWhole();
            return whole ? whole.part(offset, {count}) : decodeRange(*proto_, dtype(), shape(), offset, count);
        });
    }

    /// A few listed values may stand for more than memory holds.
    void forEachPiece(Order order, Progress& progress, PieceVisitor visit) const override {
        if (!isPlain(dtype())) {
            return TensorSource::forEachPiece(order, progress, visit);
        }
        const Index total = withSubject(subject_, [&] {
            requireReadable(*proto_, dtype(), shape());
            return shape().count();
        });
        forEachRange(total, order, progress,
                     [&](Index offset, Index count) { visit(offset, readRange(offset, count)); });
    }

    std::string knownDamage() const override {
        if (!isPlain(dtype())) {
            return {};
        }
        const auto checked = attempt([&] { requireReadable(*proto_, dtype(), shape()); });
        return checked ? std::string() : checked.error().message;
    }

private:
    /// No tensor unless the message holds every element just as memory does.
    Tensor borrowWhole() const {
        requireReadable(*proto_, dtype(), shape());
        if (dtype() == DType::String || dtype() == DType::Bool) {
            return {};
        }
        const Listed values = listedValues(*proto_, dtype());
        const bool isWhole = values.count > 0 && values.count >= shape().count() && values.width == sizeOf(dtype());
        return isWhole ? Tensor::borrow(dtype(), shape(), values.data, proto_) : Tensor();
    }

    std::shared_ptr<const TensorProto> proto_;
    std::string subject_;
};

}  // namespace

DType dtypeFromProto(int number) {
    constexpr int referenceOffset = tensorflow::DT_FLOAT_REF - tensorflow::DT_FLOAT;
    const bool isReference = number > referenceOffset && number <= tensorflow::DataType_MAX;
    return static_cast<DType>(isReference ? number - referenceOffset : number);
}

std::optional<Shape> tryShapeFromProto(const tensorflow::TensorShapeProto& proto) {
    if (proto.unknown_rank()) {
        return Shape::unknown();
    }
    if (proto.dim_size() > maxRank) {
        return std::nullopt;
    }
    std::array<Index, maxRank> storage{};
    const std::span sizes(storage.data(), proto.dim_size());
    std::ranges::transform(proto.dim(), sizes.begin(), &tensorflow::TensorShapeProto::Dim::size);
    if (std::ranges::any_of(sizes, [](Index size) { return size < unknownSize; })) {
        return std::nullopt;
    }
    return Shape(sizes);
}

Shape shapeFromProto(const tensorflow::TensorShapeProto& proto) {
    const std::optional<Shape> shape = tryShapeFromProto(proto);
    require(proto.dim_size() <= maxRank, "a shape has {} axes, and the limit is {}", proto.dim_size(), maxRank);
    require(shape.has_value(), "a shape has a negative size");
    return *shape;
}

void writeShape(const Shape& shape, tensorflow::TensorShapeProto& proto) {
    proto.Clear();
    proto.set_unknown_rank(!shape.hasRank());
    for (const Index size : shape) {
        proto.add_dim()->set_size(size);
    }
}

Tensor tensorFromProto(const TensorProto& proto) {
    return tensorFromProto(proto, dtypeFromProto(proto.dtype()), completeShapeOf(proto));
}

Tensor tensorFromProto(const TensorProto& proto, DType dtype, const Shape& shape) {
    return decodeRange(proto, dtype, shape, 0, shape.count()).reshaped(shape);
}

TensorSourcePointer sourceOfProto(std::shared_ptr<const TensorProto> proto, std::string subject) {
    return std::make_shared<ProtoSource>(std::move(proto), std::move(subject));
}

void writeTensor(const Tensor& tensor, TensorProto& proto) {
    proto.Clear();
    proto.set_dtype(static_cast<tensorflow::DataType>(tensor.dtype()));
    writeShape(tensor.shape(), *proto.mutable_tensor_shape());
    if (isPlain(tensor.dtype())) {
        proto.mutable_tensor_content()->assign(reinterpret_cast<const char*>(tensor.bytes()), tensor.byteCount());
        return;
    }
    require(tensor.dtype() == DType::String, "{} values cannot be stored", tensor.dtype());
    for (const std::string& value : tensor.values<std::string>()) {
        proto.add_string_val(value);
    }
}

}  // namespace tensorscope
