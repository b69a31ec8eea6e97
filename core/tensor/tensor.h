#pragma once

#include "core/tensor/dtype.h"
#include "core/tensor/shape.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace tensorscope {

/// Row-major values. Copies share their memory, so write only to a tensor that you just made or that
/// isSoleOwner(). Memory is aligned for the element type and no further. Misuse throws an Error.
class Tensor {
public:
    /// No tensor at all.
    Tensor() noexcept;
    /// Numbers start uninitialized, strings empty and objects null.
    Tensor(DType dtype, const Shape& shape);
    Tensor(const Tensor& other) noexcept;
    Tensor(Tensor&& other) noexcept;
    Tensor& operator=(const Tensor& other) noexcept;
    Tensor& operator=(Tensor&& other) noexcept;
    ~Tensor();

    static Tensor zeros(DType dtype, const Shape& shape);
    /// Plain values in memory that `owner` keeps alive and unchanged.
    static Tensor borrow(DType dtype, const Shape& shape, const void* data, std::shared_ptr<const void> owner);
    /// A scalar resource or variant.
    static Tensor holding(DType dtype, ObjectPointer object);
    /// Integers as int32 or int64. Throws if one does not fit.
    static Tensor ofIndices(DType dtype, const Shape& shape, std::span<const Index> values);

    template <class T>
    static Tensor of(const Shape& shape, const std::vector<T>& values) {
        Tensor tensor(dtypeOf<T>, shape);
        tensor.requireCount(std::ssize(values));
        std::copy(values.begin(), values.end(), tensor.mutableData<T>());
        return tensor;
    }
    template <class T>
    static Tensor vector(const std::vector<T>& values) {
        return of<T>({std::ssize(values)}, values);
    }
    template <class T>
    static Tensor scalar(T value) {
        Tensor tensor(dtypeOf<T>, {});
        *tensor.mutableData<T>() = std::move(value);
        return tensor;
    }

    explicit operator bool() const { return dtype_ != DType::Invalid; }
    DType dtype() const { return dtype_; }
    const Shape& shape() const { return shape_; }
    int rank() const { return shape_.rank(); }
    Index dim(Index axis) const { return shape_[axis]; }
    Index count() const { return count_; }
    Index byteCount() const { return count_ * sizeOf(dtype_); }

    /// T must be the type that stores dtype().
    template <class T>
    const T* data() const {
        return static_cast<const T*>(dataAs(dtypeOf<T>));
    }
    template <class T>
    T* mutableData() {
        return static_cast<T*>(dataAs(dtypeOf<T>));
    }
    template <class T>
    std::span<const T> values() const {
        return {data<T>(), static_cast<std::size_t>(count_)};
    }
    template <class T>
    std::span<T> mutableValues() {
        return {mutableData<T>(), static_cast<std::size_t>(count_)};
    }
    /// The value of a tensor with one element.
    template <class T>
    const T& only() const {
        requireCount(1);
        return *data<T>();
    }
    const std::byte* bytes() const { return data_; }
    std::byte* mutableBytes() { return data_; }

    /// The values of any integer tensor.
    Indices toIndices() const;
    /// The value of an integer tensor with one element.
    Index toIndex() const;
    /// An element of any real or bool tensor.
    double toDouble(Index position) const;
    /// The value of a real or bool tensor with one element.
    double toDouble() const;

    /// These share this tensor's memory.
    Tensor reshaped(const Shape& shape) const;
    /// The elements from flat position `offset` on, as many as `shape` holds.
    Tensor part(Index offset, const Shape& shape) const;
    /// The same bytes as another plain dtype.
    Tensor reinterpreted(DType dtype, const Shape& shape) const;

    Tensor clone() const;
    /// Nothing else sees this memory, so it may be changed in place.
    bool isSoleOwner() const { return !borrowed_ && owner_.use_count() == 1; }

private:
    void* dataAs(DType storage) const;
    void requireCount(Index count) const;

    DType dtype_ = DType::Invalid;
    bool borrowed_ = false;
    Index count_ = 0;
    std::byte* data_ = nullptr;
    std::shared_ptr<const void> owner_;
    Shape shape_;
};

using Tensors = std::vector<Tensor>;

struct NamedTensor {
    std::string name;
    Tensor tensor;
};

/// Copies `count` elements between flat positions of two tensors of one dtype, strings and objects too.
/// Both ranges are checked.
void copyElements(Tensor& target, Index targetOffset, const Tensor& source, Index sourceOffset, Index count);

}  // namespace tensorscope
