#include "core/tensor/tensor.h"

#include "core/base/checked_math.h"
#include "core/base/memory.h"
#include "core/base/parallel.h"
#include "core/base/progress.h"
#include "core/tensor/dispatch.h"
#include "core/tensor/half.h"

#include <cstring>
#include <limits>
#include <utility>

namespace tensorscope {
namespace {

Index checkedCount(DType dtype, const Shape& shape) {
    require(sizeOf(dtype) > 0, "a tensor cannot have the dtype {}", dtype);
    const Index count = shape.count();
    require(shape.isComplete(), "a tensor cannot have the incomplete shape {}", shape);
    require(count <= std::numeric_limits<Index>::max() / sizeOf(dtype), "shape {} has too many elements", shape);
    return count;
}

/// All workers make and free them: on one, that would take as long as most ops on them do.
std::shared_ptr<void> allocateStrings(Index count) {
    constexpr Index cost = 4;
    const std::shared_ptr<std::byte> memory = allocateBytes(count * Index{sizeof(std::string)});
    auto* const strings = reinterpret_cast<std::string*>(memory.get());
    parallelFor(count, cost,
                [=](Index begin, Index end) { std::uninitialized_default_construct(strings + begin, strings + end); });
    return {strings, [memory, count](std::string* first) {
                const Progress neverCancelled;
                const CancelScope scope(neverCancelled);
                parallelFor(count, cost, [=](Index begin, Index end) { std::destroy(first + begin, first + end); });
            }};
}

std::shared_ptr<void> allocateObjects(Index count) {
    requireMemory(count * Index{sizeof(ObjectPointer)});
    const auto objects = std::make_shared<std::vector<ObjectPointer>>(count);
    return {objects, objects->data()};
}

std::shared_ptr<void> allocate(DType dtype, Index count) {
    if (isPlain(dtype)) {
        return allocateBytes(count * sizeOf(dtype));
    }
    return dtype == DType::String ? allocateStrings(count) : allocateObjects(count);
}

/// Shares work on so many bytes, if they are more than a core's cache holds.
void forEachStretch(Index bytes, Callback<void(Index at, Index size)> work) {
    constexpr Index stretch = 256 << 10;
    parallelFor(divideRoundingUp(bytes, stretch), stretch / 16, [&](Index begin, Index end) {
        work(begin * stretch, std::min(end * stretch, bytes) - begin * stretch);
    });
}

void requireRange(const Tensor& tensor, Index offset, Index count) {
    require(offset >= 0 && count >= 0 && count <= tensor.count() - offset,
            "{} elements from position {} lie outside a tensor of shape {}", count, offset, tensor.shape());
}

}  // namespace

Tensor::Tensor() noexcept = default;
Tensor::Tensor(const Tensor& other) noexcept = default;
Tensor& Tensor::operator=(const Tensor& other) noexcept = default;
Tensor::~Tensor() = default;

Tensor::Tensor(Tensor&& other) noexcept {
    *this = std::move(other);
}

Tensor& Tensor::operator=(Tensor&& other) noexcept {
    dtype_ = std::exchange(other.dtype_, DType::Invalid);
    borrowed_ = other.borrowed_;
    count_ = std::exchange(other.count_, 0);
    data_ = std::exchange(other.data_, nullptr);
    owner_ = std::move(other.owner_);
    shape_ = other.shape_;
    return *this;
}

Tensor::Tensor(DType dtype, const Shape& shape) : dtype_(dtype), count_(checkedCount(dtype, shape)), shape_(shape) {
    std::shared_ptr<void> memory = allocate(dtype, count_);
    data_ = static_cast<std::byte*>(memory.get());
    owner_ = std::move(memory);
}

Tensor Tensor::zeros(DType dtype, const Shape& shape) {
    Tensor tensor(dtype, shape);
    if (isPlain(dtype)) {
        forEachStretch(tensor.byteCount(), [&](Index at, Index size) { std::memset(tensor.data_ + at, 0, size); });
    }
    return tensor;
}

Tensor Tensor::borrow(DType dtype, const Shape& shape, const void* data, std::shared_ptr<const void> owner) {
    require(isPlain(dtype), "{} values cannot be taken from bytes", dtype);
    Tensor tensor;
    tensor.count_ = checkedCount(dtype, shape);
    tensor.dtype_ = dtype;
    tensor.borrowed_ = true;
    tensor.data_ = static_cast<std::byte*>(const_cast<void*>(data));
    tensor.owner_ = std::move(owner);
    tensor.shape_ = shape;
    const bool isAligned = reinterpret_cast<std::uintptr_t>(data) % sizeOf(dtype) == 0;
    return isAligned ? tensor : tensor.clone();
}

Tensor Tensor::holding(DType dtype, ObjectPointer object) {
    Tensor tensor(dtype, {});
    *tensor.mutableData<ObjectPointer>() = std::move(object);
    return tensor;
}

Tensor Tensor::ofIndices(DType dtype, const Shape& shape, std::span<const Index> values) {
    Tensor tensor(dtype, shape);
    tensor.requireCount(std::ssize(values));
    dispatch(integerTypes, dtype, [&]<class T>() {
        std::ranges::transform(values, tensor.mutableData<T>(), [&](Index value) {
            require(std::in_range<T>(value), "{} is too large for {}", value, dtype);
            return static_cast<T>(value);
        });
    });
    return tensor;
}

Indices Tensor::toIndices() const {
    return dispatch(integerTypes, dtype_, [&]<class T>() { return Indices(data<T>(), data<T>() + count_); });
}

Index Tensor::toIndex() const {
    return dispatch(integerTypes, dtype_, [&]<class T>() { return static_cast<Index>(only<T>()); });
}

double Tensor::toDouble(Index position) const {
    requireRange(*this, position, 1);
    return dispatch(floatTypes + integerTypes + Types<bool, Float16, BFloat16>{}, dtype_, [&]<class T>() {
        if constexpr (std::is_arithmetic_v<T>) {
            return static_cast<double>(data<T>()[position]);
        } else {
            return static_cast<double>(toFloat(data<T>()[position]));
        }
    });
}

double Tensor::toDouble() const {
    requireCount(1);
    return toDouble(0);
}

Tensor Tensor::reshaped(const Shape& shape) const {
    require(shape.count() == count_, "a tensor of shape {} cannot take the shape {}", shape_, shape);
    return part(0, shape);
}

Tensor Tensor::part(Index offset, const Shape& shape) const {
    Tensor view = *this;
    view.count_ = checkedCount(dtype_, shape);
    requireRange(*this, offset, view.count_);
    view.data_ += offset * sizeOf(dtype_);
    view.shape_ = shape;
    return view;
}

Tensor Tensor::reinterpreted(DType dtype, const Shape& shape) const {
    require(isPlain(dtype_) && checkedCount(dtype, shape) * sizeOf(dtype) == byteCount(),
            "{} {} cannot be read as {} {}", dtype_, shape_, dtype, shape);
    Tensor view = borrow(dtype, shape, data_, owner_);
    view.borrowed_ = borrowed_ && view.data_ == data_;
    return view;
}

Tensor Tensor::clone() const {
    Tensor copy(dtype_, shape_);
    if (isPlain(dtype_)) {
        forEachStretch(byteCount(), [&](Index at, Index size) { std::memcpy(copy.data_ + at, data_ + at, size); });
    } else {
        copyElements(copy, 0, *this, 0, count_);
    }
    return copy;
}

void* Tensor::dataAs(DType storage) const {
    require(dtype_ == storage || storageOf(dtype_) == storage, "{} values are needed, but these are {}", storage,
            dtype_);
    return data_;
}

void Tensor::requireCount(Index count) const {
    require(count_ == count, "a tensor of {} element{} is needed, but its shape is {}", count, count == 1 ? "" : "s",
            shape_);
}

void copyElements(Tensor& target, Index targetOffset, const Tensor& source, Index sourceOffset, Index count) {
    require(target.dtype() == source.dtype(), "{} values cannot be put among {} ones", source.dtype(), target.dtype());
    requireRange(target, targetOffset, count);
    requireRange(source, sourceOffset, count);
    if (count == 0) {
        return;
    }
    if (isPlain(source.dtype())) {
        const Index size = sizeOf(source.dtype());
        std::memmove(target.mutableBytes() + targetOffset * size, source.bytes() + sourceOffset * size, count * size);
        return;
    }
    dispatch(Types<std::string, ObjectPointer>{}, source.dtype(), [&]<class T>() {
        std::copy_n(source.data<T>() + sourceOffset, count, target.mutableData<T>() + targetOffset);
    });
}

}  // namespace tensorscope
