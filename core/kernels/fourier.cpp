#include "core/kernels/fourier.h"

#include "core/base/checked_math.h"
#include "core/base/memory.h"
#include "core/base/parallel.h"
#include "core/kernels/packet_math.h"
#include "core/tensor/dispatch.h"

#include <numbers>

// Eigen's transform takes quadratic time on prime lengths and one signal at a time. This one runs a vector register's
// worth of signals side by side.
namespace tensorscope::kernels {
namespace {

/// Without the library's care for infinities, which would keep loops from being vectorized.
template <class T>
std::complex<T> times(std::complex<T> a, std::complex<T> b) {
    return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

/// e^(-2 pi i step / steps)
template <class T>
std::complex<T> rootOfUnity(Index step, Index steps) {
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
    /// Transforming this view transforms the signals backwards, unscaled.
    Signals swapped() const { return {imaginary, real}; }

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
    void reverseDirection() { signals = signals.swapped(); }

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
/// as much shorter.
template <class T, std::size_t radix>
void runStage(Signals<T> in, Signals<T> out, std::span<const std::complex<T>> allRoots, Index length, Index stride) {
    const Index groups = length / radix;
    const Index rootStep = std::ssize(allRoots) / length;
    Group<T, radix> roots;
    for (std::size_t k = 0; k < radix; ++k) {
        roots[k] = allRoots[k * groups * rootStep];
    }
    for (Index group = 0; group < groups; ++group) {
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
            stage.run(space.signals, space.spare, roots_, length, width * (size() / length));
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

/// Moves the lines along one axis of a tensor through a Transform.
template <class T>
class AxisTransform {
public:
    AxisTransform(Fourier kind, Index axis, Index length)
        : kind_(kind), axis_(axis), length_(length), transform_(length) {}

    Tensor operator()(const Tensor& input) const {
        Shape shape = input.shape();
        shape.set(axis_, kind_ == Fourier::RealForward ? length_ / 2 + 1 : length_);
        Tensor output(kind_ == Fourier::RealInverse ? dtypeOf<T> : dtypeOf<std::complex<T>>, shape);
        const Index lines = output.count() / shape[axis_];
        const Index widest = std::min<Index>(lines, transform_.size() <= longestSideBySide ? packetLanes : 1);
        if (lines == 0) {
            return output;
        }
        parallelFor(divideRoundingUp(lines, widest), 16 * widest * transform_.size(), [&](Index begin, Index end) {
            Workspace<T> space(widest * transform_.size());
            for (Index first = begin * widest; first < std::min(lines, end * widest); first += widest) {
                transformLines(input, output, space, first, std::min(widest, lines - first));
            }
        });
        return output;
    }

private:
    using Complex = std::complex<T>;
    /// Longer signals would no longer fit in the cache together.
    static constexpr Index longestSideBySide = 1 << 15;

    void transformLines(const Tensor& input, Tensor& output, Workspace<T>& space, Index first, Index width) const {
        const Index inner = output.shape().count(output.shape().axis(axis_) + 1, output.rank());
        const auto startOf = [&](const Tensor& tensor, Index line) {
            return line / inner * tensor.dim(axis_) * inner + line % inner;
        };
        const bool isInverse = kind_ == Fourier::Inverse || kind_ == Fourier::RealInverse;
        const Index given = std::min(input.dim(axis_), kind_ == Fourier::RealInverse ? length_ / 2 + 1 : length_);
        for (Index j = 0; j < width; ++j) {
            const Index start = startOf(input, first + j);
            if (kind_ == Fourier::RealForward) {
                gather(space.signals, j, width, input.data<T>() + start, inner, given);
            } else {
                gather(space.signals, j, width, input.data<Complex>() + start, inner, given);
            }
        }
        complete(space.signals, width, given);
        if (isInverse) {
            space.reverseDirection();
        }
        transform_.run(space, width);
        const Signals<T> results = isInverse ? space.signals.swapped() : space.signals;
        const T factor = isInverse ? 1 / static_cast<T>(length_) : 1;
        const Index kept = output.dim(axis_);
        for (Index j = 0; j < width; ++j) {
            const Index start = startOf(output, first + j);
            if (kind_ == Fourier::RealInverse) {
                T* line = output.mutableData<T>() + start;
                for (Index i = 0; i < kept; ++i) {
                    line[i * inner] = results.real[i * width + j] * factor;
                }
            } else {
                Complex* line = output.mutableData<Complex>() + start;
                for (Index i = 0; i < kept; ++i) {
                    line[i * inner] = results[i * width + j] * factor;
                }
            }
        }
    }

    template <class Element>
    static void gather(Signals<T> signals, Index signal, Index width, const Element* line, Index stride, Index count) {
        for (Index i = 0; i < count; ++i) {
            signals.set(i * width + signal, line[i * stride]);
        }
    }

    /// What was not given is zero, but for the negative frequencies of a real signal, which mirror the positive.
    void complete(Signals<T> signals, Index width, Index given) const {
        for (Index i = given; i < length_; ++i) {
            const bool isMirrored = kind_ == Fourier::RealInverse && length_ - i < given;
            for (Index j = 0; j < width; ++j) {
                signals.set(i * width + j, isMirrored ? std::conj(signals[(length_ - i) * width + j]) : T(0));
            }
        }
    }

    Fourier kind_;
    Index axis_;
    Index length_;
    Transform<T> transform_;
};

}  // namespace

FourierTransform planFourier(Fourier kind, DType complexType, Index axis, Index length) {
    require(length > 0, "a Fourier transform cannot have the length {}", length);
    return dispatch(complexTypes, complexType, [&]<class Complex>() -> FourierTransform {
        return AxisTransform<typename Complex::value_type>(kind, axis, length);
    });
}

}  // namespace tensorscope::kernels
