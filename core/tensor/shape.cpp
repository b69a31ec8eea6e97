#include "core/tensor/shape.h"

#include "core/base/checked_math.h"

#include <algorithm>

namespace tensorscope {
namespace {

void requireRankWithinLimit(Index rank) {
    require(rank <= maxRank, "rank {} is above the limit of {}", rank, maxRank);
}

Index checkedSize(Index size) {
    require(size >= unknownSize, "an axis cannot have the size {}", size);
    return size;
}

bool compatibleSizes(Index a, Index b) {
    return a == b || a == unknownSize || b == unknownSize;
}

}  // namespace

Shape::Shape(std::initializer_list<Index> sizes) : Shape(std::span(sizes.begin(), sizes.size())) {}

Shape::Shape(std::span<const Index> sizes) : rank_(static_cast<int>(sizes.size())) {
    requireRankWithinLimit(std::ssize(sizes));
    std::ranges::transform(sizes, sizes_.begin(), checkedSize);
}

Shape Shape::unknown() {
    return ofRank(-1);
}

Shape Shape::ofRank(Index rank) {
    requireRankWithinLimit(rank);
    Shape shape;
    shape.rank_ = rank < 0 ? -1 : static_cast<int>(rank);
    std::fill_n(shape.sizes_.begin(), std::max(shape.rank_, 0), unknownSize);
    return shape;
}

bool Shape::isComplete() const {
    return hasRank() && std::find(begin(), end(), unknownSize) == end();
}

Index Shape::sizeOfUnusualAxis(Index axis) const {
    return hasRank() ? sizes_[this->axis(axis)] : unknownSize;
}

Index Shape::count() const {
    return count(0, rank_);
}

Index Shape::count(int begin, int end) const {
    if (!hasRank()) {
        return unknownSize;
    }
    require(begin >= 0 && begin <= end && end <= rank_, "shape {} has no axes {} to {}", *this, begin, end);
    // Zeros are left out of the product, so that no part of an empty tensor's shape overflows either.
    Index product = 1;
    bool isEmpty = false;
    bool isKnown = true;
    for (int axis = begin; axis < end; ++axis) {
        isEmpty |= sizes_[axis] == 0;
        isKnown &= sizes_[axis] != unknownSize;
        require(!__builtin_mul_overflow(product, std::max<Index>(sizes_[axis], 1), &product),
                "shape {} has too many elements", *this);
    }
    if (isEmpty) {
        return 0;
    }
    return isKnown ? product : unknownSize;
}

Indices Shape::strides() const {
    Indices strides(sizes().size(), 1);
    for (int axis = rank_ - 1; axis > 0; --axis) {
        strides[axis - 1] = strides[axis] * sizes_[axis];
    }
    return strides;
}

int Shape::axis(Index axis) const {
    require(axis >= -rank_ && axis < rank_, "axis {} is out of range for shape {}", axis, *this);
    return static_cast<int>(axis < 0 ? axis + rank_ : axis);
}

void Shape::set(Index axis, Index size) {
    if (hasRank()) {
        sizes_[this->axis(axis)] = checkedSize(size);
    }
}

void Shape::erase(Index axis) {
    if (hasRank()) {
        std::shift_left(sizes_.begin() + this->axis(axis), sizes_.begin() + rank_, 1);
        --rank_;
    }
}

void Shape::insert(Index axis, Index size) {
    if (!hasRank()) {
        return;
    }
    require(axis >= -rank_ - 1 && axis <= rank_, "a new axis {} is out of range for shape {}", axis, *this);
    requireRankWithinLimit(rank_ + 1);
    const Index position = axis < 0 ? axis + rank_ + 1 : axis;
    std::shift_right(sizes_.begin() + position, sizes_.begin() + rank_ + 1, 1);
    sizes_[position] = checkedSize(size);
    ++rank_;
}

Shape Shape::slice(int begin, int end) const {
    if (!hasRank()) {
        return unknown();
    }
    const int first = begin < 0 ? begin + rank_ : begin;
    const int last = end < 0 ? end + rank_ : end;
    require(first >= 0 && first <= last && last <= rank_, "shape {} has too few axes", *this);
    return Shape(sizes().subspan(first, last - first));
}

Shape Shape::from(int begin) const {
    return slice(begin, rank_);
}

Shape Shape::withRank(int rank) const {
    require(!hasRank() || rank_ == rank, "shape {} must have rank {}", *this, rank);
    return hasRank() ? *this : ofRank(rank);
}

Shape Shape::withRankAtLeast(int rank) const {
    require(!hasRank() || rank_ >= rank, "shape {} must have rank {} or more", *this, rank);
    return *this;
}

std::string Shape::text() const {
    if (!hasRank()) {
        return "?";
    }
    std::string text = "[";
    for (const Index size : sizes()) {
        text += text.size() > 1 ? ", " : "";
        text += size == unknownSize ? "?" : std::to_string(size);
    }
    return text + "]";
}

bool Shape::operator==(const Shape& other) const {
    if (rank_ != other.rank_) {
        return false;
    }
    for (int axis = 0; axis < rank_; ++axis) {
        if (sizes_[axis] != other.sizes_[axis]) {
            return false;
        }
    }
    return true;
}

Shape operator+(const Shape& a, const Shape& b) {
    if (!b.hasRank()) {
        return b;
    }
    Shape joined = a;
    for (const Index size : b) {
        joined.append(size);
    }
    return joined;
}

bool compatible(const Shape& a, const Shape& b) {
    return !a.hasRank() || !b.hasRank() || std::ranges::equal(a, b, compatibleSizes);
}

Shape merge(const Shape& a, const Shape& b) {
    require(compatible(a, b), "shapes {} and {} do not match", a, b);
    Shape merged = a.hasRank() ? a : b;
    for (int axis = 0; axis < merged.rank(); ++axis) {
        merged.set(axis, std::max(a[axis], b[axis]));
    }
    return merged;
}

Index mergeSizes(Index a, Index b) {
    require(compatibleSizes(a, b), "sizes {} and {} do not match", a, b);
    return std::max(a, b);
}

Shape either(const Shape& a, const Shape& b) {
    if (a.rank() != b.rank()) {
        return Shape::unknown();
    }
    Shape common = a;
    for (int axis = 0; axis < a.rank(); ++axis) {
        common.set(axis, a[axis] == b[axis] ? a[axis] : unknownSize);
    }
    return common;
}

Shape broadcast(const Shape& a, const Shape& b) {
    if (!a.hasRank() || !b.hasRank()) {
        return Shape::unknown();
    }
    Shape result = a.rank() >= b.rank() ? a : b;
    for (int axis = -std::min(a.rank(), b.rank()); axis < 0; ++axis) {
        const Index left = a[axis];
        const Index right = b[axis];
        if (left == 1 || right == 1) {
            result.set(axis, left == 1 ? right : left);
        } else {
            require(compatibleSizes(left, right), "shapes {} and {} cannot be broadcast together", a, b);
            result.set(axis, std::max(left, right));
        }
    }
    return result;
}

Index addSizes(Index a, Index b) {
    return a == unknownSize || b == unknownSize ? unknownSize : checkedAdd(a, b);
}

Index multiplySizes(Index a, Index b) {
    if (a == 0 || b == 0) {
        return 0;
    }
    return a == unknownSize || b == unknownSize ? unknownSize : checkedMultiply(a, b);
}

}  // namespace tensorscope

fmt::format_context::iterator fmt::formatter<tensorscope::Shape>::format(const tensorscope::Shape& shape,
                                                                         format_context& context) const {
    return formatter<string_view>::format(shape.text(), context);
}
