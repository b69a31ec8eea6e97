#pragma once

#include <cstdint>

/// Eigen's decompositions of one matrix that is not empty, for double and std::complex<double>; all but the last
/// take float too. They take longer to compile than any other file, so this header and its source include next to
/// nothing of ours and are seldom rebuilt.
namespace tensorscope::kernels {

/// Results are written row-major too, to memory of the right size.
template <class T>
struct WholeMatrix {
    const T* values;
    std::int64_t rows;
    std::int64_t columns;
};

template <class T>
struct Decompositions {
    /// `depth` is the number of Q's columns and R's rows.
    static void qr(WholeMatrix<T> matrix, std::int64_t depth, T* q, T* r);
    /// These two give false if they find no answer. The pointers for vectors may be null.
    static bool selfAdjointEigen(WholeMatrix<T> matrix, T* values, T* vectors);
    static bool singularValues(WholeMatrix<T> square, T* values, T* u, T* v);
};

}  // namespace tensorscope::kernels
