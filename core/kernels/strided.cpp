#include "core/kernels/strided.h"

#include "core/base/checked_math.h"
#include "core/base/parallel.h"
#include "core/tensor/dispatch.h"

#include <fmt/ranges.h>

#include <cstring>

namespace tensorscope::kernels {
namespace {

struct Axis {
    Index size;
    Index to;
    Index from;
};

/// Copies rows x columns elements. The pointers are at the first of them.
using PlaneCopy = void (*)(std::byte* target, const std::byte* source, Axis rows, Axis columns);

/// Elements per side of the tiles in which a transpose stays in cache.
constexpr Index tileSide = 32;
/// Long rows are cut so that workers can share them.
constexpr Index longestRun = Index{1} << 15;

template <class T>
void copyPlane(std::byte* target, const std::byte* source, Axis rows, Axis columns) {
    for (Index row = 0; row < rows.size; ++row) {
        T* __restrict to = reinterpret_cast<T*>(target) + row * rows.to;
        const T* __restrict from = reinterpret_cast<const T*>(source) + row * rows.from;
        if (columns.to == 1 && columns.from == 1 && columns.size > 4) {
            std::copy_n(from, columns.size, to);
        } else if (columns.to == 1 && columns.from == 0) {
            std::fill_n(to, columns.size, *from);
        } else {
            for (Index column = 0; column < columns.size; ++column) {
                to[column * columns.to] = from[column * columns.from];
            }
        }
    }
}

PlaneCopy planeCopyFor(DType dtype) {
    if (!isPlain(dtype)) {
        return dtype == DType::String ? copyPlane<std::string> : copyPlane<ObjectPointer>;
    }
    switch (sizeOf(dtype)) {
        case 1:
            return copyPlane<std::uint8_t>;
        case 2:
            return copyPlane<std::uint16_t>;
        case 4:
            return copyPlane<std::uint32_t>;
        case 8:
            return copyPlane<std::array<std::uint32_t, 2>>;
        default:
            return copyPlane<std::array<std::uint64_t, 2>>;
    }
}

void requireInside(const Tensor& tensor, const Layout& layout, std::span<const Index> sizes) {
    require(layout.strides.size() == sizes.size(), "a block of size {} has the strides {}", sizes, layout.strides);
    Index first = layout.offset;
    Index last = layout.offset;
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
        const Index reach = checkedMultiply(sizes[axis] - 1, layout.strides[axis]);
        Index& end = reach < 0 ? first : last;
        end = checkedAdd(end, reach);
    }
    require(first >= 0 && last < tensor.count(), "a block of size {} lies outside a tensor of shape {}", sizes,
            tensor.shape());
}

/// Without axes of size 1, with neighbours merged where both layouts allow, and at least two.
std::vector<Axis> simplifiedAxes(const Layout& to, const Layout& from, std::span<const Index> sizes) {
    std::vector<Axis> axes;
    axes.reserve(sizes.size() + 2);
    for (std::size_t i = 0; i < sizes.size(); ++i) {
        const Axis axis{sizes[i], to.strides[i], from.strides[i]};
        if (axis.size == 1) {
            continue;
        }
        if (!axes.empty() && axes.back().to == axis.to * axis.size && axes.back().from == axis.from * axis.size) {
            axes.back() = {axes.back().size * axis.size, axis.to, axis.from};
        } else {
            axes.push_back(axis);
        }
    }
    while (axes.size() < 2) {
        axes.insert(axes.begin(), {1, 0, 0});
    }
    return axes;
}

Layout blockLayout(const Shape& whole, std::span<const Index> begin, const Shape& block) {
    require(std::ssize(begin) == whole.rank() && block.rank() == whole.rank(),
            "a block of shape {} at {} does not have the rank of {}", block, begin, whole);
    Layout layout{0, whole.strides()};
    for (int axis = 0; axis < whole.rank(); ++axis) {
        require(begin[axis] >= 0 && block[axis] <= whole[axis] - begin[axis],
                "a block of shape {} at {} lies outside {}", block, begin, whole);
        layout.offset += begin[axis] * layout.strides[axis];
    }
    return layout;
}

/// The elements that `from` picks as a tensor of that shape, sharing memory if they already lie in order.
Tensor gathered(const Tensor& source, const Layout& from, const Shape& shape) {
    if (shape.count() == 0) {
        return {source.dtype(), shape};
    }
    const Layout to{0, shape.strides()};
    bool isInOrder = true;
    for (int axis = 0; axis < shape.rank(); ++axis) {
        isInOrder &= shape[axis] == 1 || from.strides[axis] == to.strides[axis];
    }
    if (isInOrder) {
        return source.part(from.offset, shape);
    }
    Tensor result(source.dtype(), shape);
    copyStrided(result, to, source, from, shape.sizes());
    return result;
}

}  // namespace

void copyStrided(Tensor& target, const Layout& to, const Tensor& source, const Layout& from,
                 std::span<const Index> sizes) {
    require(target.dtype() == source.dtype(), "{} values cannot be put among {} ones", source.dtype(), target.dtype());
    if (std::ranges::any_of(sizes, [](Index size) { return size <= 0; })) {
        return;
    }
    requireInside(target, to, sizes);
    requireInside(source, from, sizes);

    std::vector<Axis> outer = simplifiedAxes(to, from, sizes);
    const Axis columns = outer.back();
    outer.pop_back();
    const auto contiguous = std::ranges::find(outer, 1, &Axis::from);
    const bool isTranspose = columns.from > 1 && contiguous != outer.end();
    const auto rowAxis = isTranspose ? contiguous : outer.end() - 1;
    const Axis rows = *rowAxis;
    outer.erase(rowAxis);

    const Index tileColumns = std::min(columns.size, isTranspose ? tileSide : longestRun);
    const Index tileRows = std::min(rows.size, std::max<Index>(1, 4 * tileSide * tileSide / tileColumns));
    const Index columnTiles = divideRoundingUp(columns.size, tileColumns);
    const Index rowTiles = divideRoundingUp(rows.size, tileRows);
    Index tiles = columnTiles * rowTiles;
    for (const Axis& axis : outer) {
        tiles = checkedMultiply(tiles, axis.size);
    }
    const PlaneCopy copy = planeCopyFor(source.dtype());
    const Index elementSize = sizeOf(source.dtype());
    parallelFor(tiles, tileRows * tileColumns, [&](Index begin, Index end) {
        for (Index tile = begin; tile < end; ++tile) {
            const Index column = tile % columnTiles * tileColumns;
            const Index row = tile / columnTiles % rowTiles * tileRows;
            Index targetAt = to.offset + row * rows.to + column * columns.to;
            Index sourceAt = from.offset + row * rows.from + column * columns.from;
            Index rest = tile / columnTiles / rowTiles;
            for (auto axis = outer.rbegin(); axis != outer.rend(); rest /= axis->size, ++axis) {
                targetAt += rest % axis->size * axis->to;
                sourceAt += rest % axis->size * axis->from;
            }
            copy(target.mutableBytes() + targetAt * elementSize, source.bytes() + sourceAt * elementSize,
                 {std::min(tileRows, rows.size - row), rows.to, rows.from},
                 {std::min(tileColumns, columns.size - column), columns.to, columns.from});
        }
    });
}

Tensor transpose(const Tensor& tensor, std::span<const Index> permutation) {
    require(std::ssize(permutation) == tensor.rank(), "{} is no permutation of the axes of {}", permutation,
            tensor.shape());
    const Indices strides = tensor.shape().strides();
    Shape shape;
    Layout from;
    for (const Index axis : permutation) {
        shape.append(tensor.dim(axis));
        from.strides.push_back(strides[tensor.shape().axis(axis)]);
    }
    return gathered(tensor, from, shape);
}

Tensor broadcastTo(const Tensor& tensor, const Shape& shape) {
    require(broadcast(tensor.shape(), shape) == shape, "shape {} cannot be broadcast to {}", tensor.shape(), shape);
    Layout from{0, tensor.shape().strides()};
    for (int axis = 0; axis < tensor.rank(); ++axis) {
        from.strides[axis] = tensor.dim(axis) == 1 ? 0 : from.strides[axis];
    }
    from.strides.insert(from.strides.begin(), shape.rank() - tensor.rank(), 0);
    return gathered(tensor, from, shape);
}

Tensor slice(const Tensor& tensor, std::span<const Index> begin, const Shape& shape) {
    return gathered(tensor, blockLayout(tensor.shape(), begin, shape), shape);
}

void paste(Tensor& target, std::span<const Index> begin, const Tensor& block) {
    copyStrided(target, blockLayout(target.shape(), begin, block.shape()), block, {0, block.shape().strides()},
                block.shape().sizes());
}

void fill(Tensor& target, const Tensor& value) {
    require(value.count() == 1, "a single value is needed, but its shape is {}", value.shape());
    copyStrided(target, {0, {1}}, value, {0, {0}}, std::array{target.count()});
}

}  // namespace tensorscope::kernels
