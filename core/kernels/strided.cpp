#include "core/kernels/strided.h"

#include "core/base/checked_math.h"
#include "core/base/parallel.h"
#include "core/kernels/element_size.h"
#include "core/kernels/transpose_square.h"

#include <fmt/ranges.h>

#include <cstring>

namespace tensorscope::kernels {
namespace {

struct Axis {
    Index size;
    Index to;
    Index from;
};

/// The part of a copy that stays in cache.
struct Tile {
    Axis planes;
    Axis rows;
    Axis columns;
};

/// The pointers are at the tile's first element.
using TileCopy = void (*)(std::byte* target, const std::byte* source, const Tile& tile);

constexpr Index tileElements = 4096;
/// Long rows are cut so that workers can share them.
constexpr Index longestRun = Index{1} << 15;
/// Up to this length, a row is not worth a loop of its own.
constexpr Index shortRow = 4;
/// Elements per side of the tiles of a transpose, and of the narrowest that are staged.
constexpr Index transposedSide = 64;
constexpr Index narrowestStaged = 8;

template <class T>
void copyRow(T* __restrict to, const T* __restrict from, Axis columns) {
    if (columns.to == 1 && columns.from == 1 && columns.size > shortRow) {
        std::copy_n(from, columns.size, to);
    } else if (columns.to == 1 && columns.from == 0) {
        std::fill_n(to, columns.size, T(*from));
    } else {
#pragma GCC unroll 4
        for (Index column = 0; column < columns.size; ++column) {
            to[column * columns.to] = from[column * columns.from];
        }
    }
}

template <class T>
void copyTile(std::byte* target, const std::byte* source, const Tile& tile) {
    auto [planes, rows, columns] = tile;
    if (columns.size <= shortRow) {
        std::swap(columns, rows.size > planes.size ? rows : planes);
    }
    for (Index plane = 0; plane < planes.size; ++plane) {
        for (Index row = 0; row < rows.size; ++row) {
            copyRow(reinterpret_cast<T*>(target) + plane * planes.to + row * rows.to,
                    reinterpret_cast<const T*>(source) + plane * planes.from + row * rows.from, columns);
        }
    }
}

/// For rows that are contiguous in the target, and columns that are so in the source. Lines that lie a power of two
/// apart compete for one cache set, so the source's are first copied side by side.
template <class T>
void transposeTile(std::byte* target, const std::byte* source, const Tile& tile) {
    const auto [planes, rows, columns] = tile;
    alignas(64) std::array<T, transposedSide * transposedSide> staged;
    for (Index plane = 0; plane < planes.size; ++plane) {
        const T* from = reinterpret_cast<const T*>(source) + plane * planes.from;
        T* to = reinterpret_cast<T*>(target) + plane * planes.to;
        for (Index column = 0; column < columns.size; ++column) {
            std::copy_n(from + column * columns.from, rows.size, &staged[column * transposedSide]);
        }
        const Index wholeRows = sizeof(T) == sizeof(float) ? rows.size / lanes<float> * lanes<float> : 0;
        const Index wholeColumns = columns.size / lanes<float> * lanes<float>;
        for (Index row = 0; row < wholeRows; row += lanes<float>) {
            for (Index column = 0; column < wholeColumns; column += lanes<float>) {
                transposeSquare([&](int i) { return reinterpret_cast<float*>(to + (row + i) * rows.to + column); },
                                [&](int i) {
                                    return reinterpret_cast<const float*>(&staged[(column + i) * transposedSide + row]);
                                });
            }
        }
        for (Index row = 0; row < rows.size; ++row) {
#pragma GCC unroll 4
            for (Index column = row < wholeRows ? wholeColumns : 0; column < columns.size; ++column) {
                to[row * rows.to + column] = staged[column * transposedSide + row];
            }
        }
    }
}

Axis takeAxis(std::vector<Axis>& axes, std::vector<Axis>::iterator which) {
    const Axis axis = *which;
    axes.erase(which);
    return axis;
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

/// Without axes of size 1, with neighbours merged where both layouts allow, and at least three.
std::vector<Axis> simplifiedAxes(const Layout& to, const Layout& from, std::span<const Index> sizes) {
    std::vector<Axis> axes;
    axes.reserve(sizes.size() + 3);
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
    while (axes.size() < 3) {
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
    const Axis columns = takeAxis(outer, outer.end() - 1);
    const auto contiguous = std::ranges::find(outer, 1, &Axis::from);
    const bool isTranspose = columns.from > 1 && contiguous != outer.end();
    const Axis rows = takeAxis(outer, isTranspose ? contiguous : outer.end() - 1);
    const Axis planes = takeAxis(outer, outer.end() - 1);

    const bool isStaged = isTranspose && columns.to == 1 && isPlain(source.dtype()) &&
                          std::min(rows.size, columns.size) >= narrowestStaged;
    const Index widest = isStaged      ? transposedSide
                         : isTranspose ? std::max(transposedSide, tileElements / rows.size)
                                       : longestRun;
    const Index tileColumns = std::min(columns.size, widest);
    const Index tileRows = std::clamp<Index>(isStaged ? transposedSide : tileElements / tileColumns, 1, rows.size);
    const Index tilePlanes = std::clamp<Index>(tileElements / (tileRows * tileColumns), 1, planes.size);
    const Index columnTiles = divideRoundingUp(columns.size, tileColumns);
    const Index rowTiles = divideRoundingUp(rows.size, tileRows);
    const Index planeTiles = divideRoundingUp(planes.size, tilePlanes);
    Index tiles = checkedMultiply(columnTiles * rowTiles, planeTiles);
    for (const Axis& axis : outer) {
        tiles = checkedMultiply(tiles, axis.size);
    }
    const TileCopy copy = isStaged ? dispatchBySize(source.dtype(), []<class T>() { return &transposeTile<T>; })
                                   : dispatchToCopy(source.dtype(), []<class T>() { return &copyTile<T>; });
    const Index elementSize = sizeOf(source.dtype());

    parallelFor(tiles, tilePlanes * tileRows * tileColumns, [&](Index begin, Index end) {
        for (Index number = begin; number < end; ++number) {
            Index rest = number;
            Index targetAt = to.offset;
            Index sourceAt = from.offset;
            // Takes the tile's place along an axis from its number, as a digit.
            const auto piece = [&](const Axis& axis, Index length, Index pieces) {
                const Index first = rest % pieces * length;
                rest /= pieces;
                targetAt += first * axis.to;
                sourceAt += first * axis.from;
                return Axis{std::min(length, axis.size - first), axis.to, axis.from};
            };
            Tile tile;
            tile.columns = piece(columns, tileColumns, columnTiles);
            tile.rows = piece(rows, tileRows, rowTiles);
            tile.planes = piece(planes, tilePlanes, planeTiles);
            for (auto axis = outer.rbegin(); axis != outer.rend(); ++axis) {
                piece(*axis, 1, axis->size);
            }
            copy(target.mutableBytes() + targetAt * elementSize, source.bytes() + sourceAt * elementSize, tile);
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
