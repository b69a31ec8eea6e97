#pragma once

#include <complex>

namespace tensorscope::kernels {

/// Without the library's care for infinities, which would keep loops from being vectorized.
template <class T>
std::complex<T> times(std::complex<T> a, std::complex<T> b) {
    return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

}  // namespace tensorscope::kernels
