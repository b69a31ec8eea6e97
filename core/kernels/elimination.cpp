#include "core/kernels/elimination.h"

#include "core/base/checked_math.h"
#include "core/base/parallel.h"
#include "core/kernels/matmul.h"
#include "core/kernels/packet.h"
#include "core/tensor/dispatch.h"

#include <cstring>

namespace tensorscope::kernels {
namespace {

using Eigen::numext::conj;

constexpr auto types = floatTypes + Types<std::complex<double>>{};
/// Up to this many columns are eliminated one by one.
constexpr Index fewLines = 16;
/// So many rows of a strip of right sides stay in a core's nearest caches.
constexpr Index mostStripRows = 512;

/// A multiple of fewLines, so that the products have whole vectors.
Index firstHalfOf(Index count) {
    return (count + 2 * fewLines - 1) / (2 * fewLines) * fewLines;
}

template <class T>
void subtractMultiple(T* __restrict row, T factor, const T* __restrict other, Index count) {
    for (Index i = 0; i < count; ++i) {
        row[i] -= factor * other[i];
    }
}

template <class T>
void divide(T* row, T divisor, Index count) {
    for (Index i = 0; i < count; ++i) {
        row[i] /= divisor;
    }
}

template <class T>
void subtractProduct(const Submatrix& target, const Submatrix& left, const Submatrix& right) {
    const auto from = [](const Submatrix& matrix) {
        return matrix.tensor.part(matrix.offset, {matrix.tensor.count() - matrix.offset});
    };
    Tensor product(dtypeOf<T>, {target.rows, target.columns});
    multiplyMatrices(from(left), from(right),
                     {.batch = {},
                      .rows = {.size = target.rows, .left = left.stride, .result = target.columns},
                      .depth = {.size = left.columns, .left = 1, .right = right.stride},
                      .columns = {.size = target.columns, .right = 1, .result = 1}},
                     product);
    T* values = target.first<T>();
    const T* terms = product.data<T>();
    parallelFor(target.rows, target.columns, [&](Index begin, Index end) {
        for (Index row = begin; row < end; ++row) {
            subtractMultiple(values + row * target.stride, T(1), terms + row * target.columns, target.columns);
        }
    });
}

/// Eigen's division of complex vectors overflows where that of single numbers does not.
template <class T>
using VectorOf = std::conditional_t<isComplexType<T>, T, PacketOf<T>>;

/// Solves for the right sides that `Vectors` registers hold, several rows at a time.
template <class T, int Vectors>
void substituteStrip(const Submatrix& matrix, Triangle triangle, const Submatrix& rightSides) {
    constexpr int rowsAtOnce = 6;
    using Row = VectorOf<T>[Vectors];
    const Index side = matrix.rows;
    // An upper triangle is a lower one when it is read from its end.
    const Index direction = triangle == Triangle::Upper ? -1 : 1;
    const Index start = triangle == Triangle::Upper ? side - 1 : 0;
    const T* const corner = matrix.block(start, start, 0, 0).template first<T>();
    const auto storedRow = [&, first = rightSides.block(start, 0, 0, 0).template first<T>()](Index i) {
        return first + i * direction * rightSides.stride;
    };
    const auto copyRow = [bytes = rightSides.columns * sizeof(T)](void* to, const void* from) {
        bytes == sizeof(Row) ? std::memcpy(to, from, sizeof(Row)) : std::memcpy(to, from, bytes);
    };
    alignas(Row) std::byte memory[mostStripRows * sizeof(Row)];
    Row* const strip = reinterpret_cast<Row*>(memory);
    for (Index i = 0; i < side; ++i) {
        std::fill_n(strip[i], Vectors, VectorOf<T>{});
        copyRow(strip[i], storedRow(i));
    }
    for (Index first = 0; first < side; first += rowsAtOnce) {
        const T* factors[rowsAtOnce];
        Row sums[rowsAtOnce];
#pragma GCC unroll 12
        for (int i = 0; i < rowsAtOnce * Vectors; ++i) {
            const Index row = std::min(first + i / Vectors, side - 1);
            factors[i / Vectors] = corner + row * direction * matrix.stride;
            sums[i / Vectors][i % Vectors] = strip[row][i % Vectors];
        }
        const auto subtractSolved = [&](Index solved, int fromRow) __attribute__((always_inline)) {
#pragma GCC unroll 12
            for (int i = fromRow * Vectors; i < rowsAtOnce * Vectors; ++i) {
                sums[i / Vectors][i % Vectors] -= factors[i / Vectors][solved * direction] * strip[solved][i % Vectors];
            }
        };
        for (Index solved = 0; solved < first; ++solved) {
            subtractSolved(solved, 0);
        }
#pragma GCC unroll 6
        for (int row = 0; row < rowsAtOnce; ++row) {
            if (const Index i = first + row; i < side) {
#pragma GCC unroll 2
                for (int v = 0; v < Vectors; ++v) {
                    strip[i][v] =
                        triangle == Triangle::LowerWithOnes ? sums[row][v] : sums[row][v] / factors[row][i * direction];
                }
                subtractSolved(i, row + 1);
            }
        }
    }
    for (Index i = 0; i < side; ++i) {
        copyRow(storedRow(i), strip[i]);
    }
}

template <class T>
void substituteInStrips(const Submatrix& matrix, Triangle triangle, const Submatrix& rightSides) {
    constexpr Index vectorColumns = isComplexType<T> ? 1 : lanes<T>;
    constexpr Index width = 2 * vectorColumns;
    parallelFor(divideRoundingUp(rightSides.columns, width), matrix.rows * matrix.rows, [&](Index begin, Index end) {
        for (Index first = begin * width; first < end * width; first += width) {
            const Submatrix strip =
                rightSides.block(0, first, matrix.rows, std::min(width, rightSides.columns - first));
            (strip.columns > vectorColumns ? substituteStrip<T, 2> : substituteStrip<T, 1>)(matrix, triangle, strip);
        }
    });
}

template <class T>
void substituteAll(const Submatrix& matrix, Triangle triangle, const Submatrix& rightSides) {
    if (matrix.rows <= mostStripRows) {
        substituteInStrips<T>(matrix, triangle, rightSides);
        return;
    }
    const Index early = firstHalfOf(matrix.rows);
    const Index late = matrix.rows - early;
    const Index earlyAt = triangle == Triangle::Upper ? late : 0;
    const Index lateAt = triangle == Triangle::Upper ? 0 : early;
    const Submatrix solved = rightSides.block(earlyAt, 0, early, rightSides.columns);
    const Submatrix rest = rightSides.block(lateAt, 0, late, rightSides.columns);
    substituteAll<T>(matrix.block(earlyAt, earlyAt, early, early), triangle, solved);
    subtractProduct<T>(rest, matrix.block(lateAt, earlyAt, late, early), solved);
    substituteAll<T>(matrix.block(lateAt, lateAt, late, late), triangle, rest);
}

/// Factors the columns [begin, end) of a square matrix, from row `begin` down. `factorFew(begin, end)` does so for
/// few columns. With `pivots`, the rows of the upper factor are yet to be found; without, `factorFew` writes them.
template <class T>
void factorColumns(const Submatrix& square, Index begin, Index end, bool pivots,
                   Callback<void(Index, Index)> factorFew) {
    if (end - begin <= fewLines) {
        checkCancelled();
        factorFew(begin, end);
        return;
    }
    const Index half = firstHalfOf(end - begin);
    const Index middle = begin + half;
    const Submatrix upper = square.block(begin, middle, half, end - middle);
    factorColumns<T>(square, begin, middle, pivots, factorFew);
    if (pivots) {
        substituteAll<T>(square.block(begin, begin, half, half), Triangle::LowerWithOnes, upper);
    }
    const Index below = square.rows - middle;
    subtractProduct<T>(square.block(middle, middle, below, end - middle), square.block(middle, begin, below, half),
                       upper);
    factorColumns<T>(square, middle, end, pivots, factorFew);
}

/// A few columns from the diagonal down, each contiguous, so that the loops run along them.
template <class T>
class Panel {
public:
    Panel(const Submatrix& square, Index begin, Index end)
        : corner_(square.block(begin, begin, 0, 0).template first<T>()),
          stride_(square.stride),
          height_(square.rows - begin),
          width_(end - begin),
          values_(height_ * width_) {
        forEach([](T& stored, T& own) { own = stored; });
    }

    Index height() const { return height_; }
    Index width() const { return width_; }
    T* column(Index j) { return &values_[j * height_]; }
    void store() {
        forEach([](T& stored, T& own) { stored = own; });
    }

private:
    template <class Visit>
    void forEach(const Visit& visit) {
        for (Index i = 0; i < height_; ++i) {
            for (Index j = 0; j < width_; ++j) {
                visit(corner_[i * stride_ + j], values_[j * height_ + i]);
            }
        }
    }

    T* corner_;
    Index stride_;
    Index height_;
    Index width_;
    std::vector<T> values_;
};

/// Calls `swapRows` for each exchange, with positions in the panel.
template <class T>
void eliminateWithPivots(Panel<T>& panel, Callback<void(Index, Index)> swapRows) {
    for (Index k = 0; k < panel.width(); ++k) {
        T* column = panel.column(k);
        const Index below = panel.height() - k - 1;
        const Index pivot =
            std::ranges::max_element(column + k, column + panel.height(), {}, [](T x) { return std::abs(x); }) - column;
        if (pivot != k) {
            swapRows(k, pivot);
            for (Index j = 0; j < panel.width(); ++j) {
                std::swap(panel.column(j)[k], panel.column(j)[pivot]);
            }
        }
        divide(column + k + 1, column[k], column[k] != T(0) ? below : 0);
        for (Index j = k + 1; j < panel.width(); ++j) {
            subtractMultiple(panel.column(j) + k + 1, panel.column(j)[k], column + k + 1, below);
        }
    }
}

template <class T>
bool eliminateSymmetrically(Panel<T>& panel) {
    for (Index k = 0; k < panel.width(); ++k) {
        T* column = panel.column(k);
        if (std::real(column[k]) <= 0) {
            return false;
        }
        column[k] = std::sqrt(std::real(column[k]));
        divide(column + k + 1, column[k], panel.height() - k - 1);
        for (Index j = k + 1; j < panel.width(); ++j) {
            subtractMultiple<T>(panel.column(j) + j, conj(column[j]), column + j, panel.height() - j);
        }
    }
    return true;
}

/// An exchange of two rows gives the upper one a second diagonal above the main one, which takes the place of the
/// eliminated one below.
template <class T>
bool solveBands(const Submatrix& diagonals, bool pivots, const Submatrix& rightSides) {
    const Index side = diagonals.columns;
    const Index width = rightSides.columns;
    T* above = diagonals.first<T>();
    T* main = above + diagonals.stride;
    T* third = main + diagonals.stride;
    const auto row = [&, values = rightSides.first<T>()](Index i) { return values + i * rightSides.stride; };
    above[side - 1] = 0;
    for (Index i = 0; i + 1 < side; ++i) {
        T below = third[i + 1];
        third[i] = 0;
        if (pivots && std::abs(below) > std::abs(main[i])) {
            std::swap(main[i], below);
            std::swap(above[i], main[i + 1]);
            std::swap(third[i], above[i + 1]);
            std::swap_ranges(row(i), row(i) + width, row(i + 1));
        }
        const T factor = below / main[i];
        main[i + 1] -= factor * above[i];
        above[i + 1] -= factor * third[i];
        subtractMultiple(row(i + 1), factor, row(i), width);
    }
    for (Index i = side - 1; i >= 0; --i) {
        for (Index j = i + 1; j < std::min(i + 3, side); ++j) {
            subtractMultiple(row(i), j == i + 1 ? above[i] : third[i], row(j), width);
        }
        divide(row(i), main[i], width);
    }
    return std::find(main, main + side, T(0)) == main + side;
}

}  // namespace

Submatrix Submatrix::of(Tensor& matrices, Index position) {
    const Index rows = matrices.dim(-2);
    const Index columns = matrices.dim(-1);
    return {matrices, position * rows * columns, rows, columns, columns};
}

void substitute(const Submatrix& matrix, Triangle triangle, const Submatrix& rightSides) {
    dispatch(types, matrix.tensor.dtype(), [&]<class T>() { substituteAll<T>(matrix, triangle, rightSides); });
}

int factorLu(const Submatrix& square, std::span<Index> order) {
    std::iota(order.begin(), order.end(), 0);
    int sign = 1;
    dispatch(types, square.tensor.dtype(), [&]<class T>() {
        const auto row = [&, values = square.first<T>()](Index i) { return values + i * square.stride; };
        factorColumns<T>(square, 0, square.columns, true, [&](Index begin, Index end) {
            Panel<T> panel(square, begin, end);
            eliminateWithPivots(panel, [&](Index a, Index b) {
                std::swap_ranges(row(begin + a), row(begin + a) + square.columns, row(begin + b));
                std::swap(order[begin + a], order[begin + b]);
                sign = -sign;
            });
            panel.store();
        });
    });
    return sign;
}

bool factorCholesky(const Submatrix& square) {
    bool isDefinite = true;
    dispatch(types, square.tensor.dtype(), [&]<class T>() {
        factorColumns<T>(square, 0, square.columns, false, [&](Index begin, Index end) {
            Panel<T> panel(square, begin, end);
            isDefinite = isDefinite && eliminateSymmetrically(panel);
            panel.store();
            for (Index k = 0; k < panel.width(); ++k) {
                std::transform(panel.column(k) + k, panel.column(k) + panel.height(),
                               square.block(begin + k, begin + k, 0, 0).template first<T>(),
                               [](T x) -> T { return conj(x); });
            }
        });
    });
    return isDefinite;
}

bool substituteTridiagonal(const Submatrix& diagonals, bool pivots, const Submatrix& rightSides) {
    return dispatch(types, diagonals.tensor.dtype(),
                    [&]<class T>() { return solveBands<T>(diagonals, pivots, rightSides); });
}

}  // namespace tensorscope::kernels
