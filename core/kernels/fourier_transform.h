#pragma once

#include "core/base/checked_math.h"
#include "core/base/memory.h"
#include "core/base/parallel.h"
#include "core/kernels/complex_product.h"
#include "core/tensor/shape.h"

#include <bit>
#include <complex>
#include <numbers>

// Eigen's transform takes quadratic time on prime lengths and one signal at a time. This one runs a vector register's
// worth of signals side by side.
namespace tensorscope::kernels::fourier {

/// e^(-2 pi i step / steps)
template <class T>
std::complex<T> rootOfUnity(Index step, Index steps) {
    if (4 * step % steps == 0) {  // exactly, so that what should be real is
        return std::array<std::complex<T>, 4>{{{1, 0}, {0, -1}, {-1, 0}, {0, 1}}}[4 * step / steps % 4];
    }
    return std::complex<T>(
        std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(step) / static_cast<double>(steps)));
}

/// Complex numbers with their parts apart. Element i of signal j, among `width`, is at i * width + j.
template <class T>
struct Signals {
    std::complex<T> operator[](Index i) const { return {real[i], imaginary[i]}; }
    void set(Index i, std::complex<T> value) const {
        real[i] = value.real();
        imaginary[i] = value.imag();
    }

    T* real;
    T* imaginary;
};

/// The signals, and as much room again, between which the stages move them.
template <class T>
struct Workspace {
    explicit Workspace(Index count) {
        const Index spacing = (divideRoundingUp(count, 16) + 5) * 16;  // so that the parts use different cache sets
        memory = allocateBytes(checkedMultiply(spacing, 4 * sizeof(T)));
        T* first = reinterpret_cast<T*>(memory.get());
        signals = {first, first + spacing};
        spare = {first + 2 * spacing, first + 3 * spacing};
    }
    /// With the two parts swapped, a forward transform runs backwards.
    void reverseDirection() { std::swap(signals.real, signals.imaginary); }

    std::shared_ptr<std::byte> memory;
    Signals<T> signals;
    Signals<T> spare;
};

template <class T, std::size_t radix>
using Group = std::array<std::complex<T>, radix>;

/// Frequency k of one group.
template <class T, std::size_t radix>
[[gnu::always_inline]] inline std::complex<T> frequencyOf(const Group<T, radix>& a, const Group<T, radix>& roots,
                                                          std::size_t k) {
    if constexpr (radix == 2) {
        return k == 0 ? a[0] + a[1] : a[0] - a[1];
    } else if constexpr (radix == 4) {
        const std::complex<T> even = k % 2 == 0 ? a[0] + a[2] : a[0] - a[2];
        const std::complex<T> odd =
            k % 2 == 0 ? a[1] + a[3] : std::complex(a[1].imag() - a[3].imag(), a[3].real() - a[1].real());
        return k < 2 ? even + odd : even - odd;
    } else {
        std::complex<T> sum = a[0];
#pragma GCC unroll 8
        for (std::size_t j = 1; j < radix; ++j) {
            sum += k == 0 ? a[j] : times(a[j], roots[j * k % radix]);
        }
        return sum;
    }
}

/// One stage of Stockham's algorithm: `stride` interleaved signals of `length` become `radix` times as many,
/// as much shorter. It does the groups from `begin` to `end`.
template <class T, std::size_t radix>
void runStage(Signals<T> in, Signals<T> out, std::span<const std::complex<T>> allRoots, Index length, Index stride,
              Index begin, Index end) {
    const Index groups = length / radix;
    const Index rootStep = std::ssize(allRoots) / length;
    Group<T, radix> roots;
    for (std::size_t k = 0; k < radix; ++k) {
        roots[k] = allRoots[k * groups * rootStep];
    }
    for (Index group = begin; group < end; ++group) {
        Group<T, radix> twiddles;
#pragma GCC unroll 8
        for (std::size_t k = 0; k < radix; ++k) {
            twiddles[k] = allRoots[k * group * rootStep];
        }
#pragma GCC ivdep
        for (Index signal = 0; signal < stride; ++signal) {
            Group<T, radix> values;
#pragma GCC unroll 8
            for (std::size_t j = 0; j < radix; ++j) {
                values[j] = in[(group + j * groups) * stride + signal];
            }
#pragma GCC unroll 8
            for (std::size_t k = 0; k < radix; ++k) {
                const std::complex<T> sum = frequencyOf(values, roots, k);
                out.set((group * radix + k) * stride + signal, k == 0 ? sum : times(sum, twiddles[k]));
            }
        }
    }
}

/// A forward transform of one length. A length with a large prime factor becomes a convolution with a chirp
/// (Bluestein's algorithm), by transforms of a power of two.
template <class T>
class Transform {
public:
    explicit Transform(Index length) : length_(length) {
        requireMemory(checkedMultiply(length, 32 * sizeof(T)));
        const bool isSmooth = planStages(length);
        const Index size =
            isSmooth ? length : static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(2 * length - 1)));
        roots_.resize(size);
        for (Index i = 0; i < size; ++i) {
            roots_[i] = 2 * i <= size ? rootOfUnity<T>(i, size) : std::conj(roots_[size - i]);
        }
        if (!isSmooth) {
            planStages(size);
            planChirp();
        }
    }

    /// How many elements of each signal a Workspace must hold.
    Index size() const { return std::ssize(roots_); }

    void run(Workspace<T>& space, Index width) const {
        if (chirp_.empty()) {
            runStages(space, width);
            return;
        }
        scale(space.signals, chirp_, width);
        std::fill(space.signals.real + length_ * width, space.signals.real + size() * width, T(0));
        std::fill(space.signals.imaginary + length_ * width, space.signals.imaginary + size() * width, T(0));
        runStages(space, width);
        scale(space.signals, chirpSpectrum_, width);
        space.reverseDirection();
        runStages(space, width);
        space.reverseDirection();
        scale(space.signals, chirp_, width);
    }

    /// The inverse, times the length.
    void runBackwards(Workspace<T>& space, Index width) const {
        space.reverseDirection();
        run(space, width);
        space.reverseDirection();
    }

private:
    struct Stage {
        Index radix;
        decltype(&runStage<T, 2>) run;
    };

    bool planStages(Index length) {
        stages_.clear();
        for (const Stage stage :
             {Stage{4, runStage<T, 4>}, {2, runStage<T, 2>}, {3, runStage<T, 3>}, {5, runStage<T, 5>}}) {
            for (; length % stage.radix == 0; length /= stage.radix) {
                stages_.push_back(stage);
            }
        }
        return length == 1;
    }

    void planChirp() {
        for (Index i = 0, square = 0; i < length_; square = (square + 2 * i + 1) % (2 * length_), ++i) {
            chirp_.push_back(rootOfUnity<T>(square, 2 * length_));
        }
        Workspace<T> space(size());
        for (Index i = 0; i < size(); ++i) {
            const Index distance = std::min(i, size() - i);
            space.signals.set(i, distance < length_ ? std::conj(chirp_[distance]) / static_cast<T>(size()) : T(0));
        }
        runStages(space, 1);
        for (Index i = 0; i < size(); ++i) {
            chirpSpectrum_.push_back(space.signals[i]);
        }
    }

    void runStages(Workspace<T>& space, Index width) const {
        Index length = size();
        for (const Stage& stage : stages_) {
            const Index stride = width * (size() / length);
            parallelFor(length / stage.radix, stage.radix * stride, [&](Index begin, Index end) {
                stage.run(space.signals, space.spare, roots_, length, stride, begin, end);
            });
            std::swap(space.signals, space.spare);
            length /= stage.radix;
        }
    }

    static void scale(Signals<T> signals, std::span<const std::complex<T>> factors, Index width) {
        for (Index i = 0; i < std::ssize(factors); ++i) {
            const std::complex<T> factor = factors[i];
#pragma GCC ivdep
            for (Index position = i * width; position < (i + 1) * width; ++position) {
                signals.set(position, times(signals[position], factor));
            }
        }
    }

    Index length_;
    std::vector<Stage> stages_;
    std::vector<std::complex<T>> roots_;
    std::vector<std::complex<T>> chirp_;
    std::vector<std::complex<T>> chirpSpectrum_;
};

}  // namespace tensorscope::kernels::fourier
