#include "core/kernels/fourier.h"

#include "core/base/parallel.h"
#include "core/kernels/fourier_transform.h"
#include "core/kernels/transpose_square.h"
#include "core/tensor/dispatch.h"

namespace tensorscope::kernels {
namespace {

using namespace fourier;

/// Moves the lines along one axis of a tensor through a Transform. A real signal of even length goes as a complex
/// one of half the length, with its odd elements as the imaginary parts.
template <class T>
class AxisTransform {
public:
    AxisTransform(Fourier kind, Index axis, Index length)
        : kind_(kind),
          axis_(axis),
          length_(length),
          isPaired_((kind == Fourier::RealForward || kind == Fourier::RealInverse) && length % 2 == 0),
          transform_(isPaired_ ? length / 2 : length) {
        for (Index k = 0; isPaired_ && k <= length / 2; ++k) {
            const Complex twiddle = rootOfUnity<T>(4 * k + length, 4 * length);
            pairTwiddles_.push_back(isInverse() ? std::conj(twiddle) : twiddle);
        }
    }

    Tensor operator()(const Tensor& input) const {
        require(input.dtype() == (kind_ == Fourier::RealForward ? dtypeOf<T> : dtypeOf<Complex>),
                "{} values do not go with a transform in {}", input.dtype(), dtypeOf<Complex>);
        Shape shape = input.shape();
        shape.set(axis_, kind_ == Fourier::RealForward ? length_ / 2 + 1 : length_);
        Tensor output(kind_ == Fourier::RealInverse ? dtypeOf<T> : dtypeOf<Complex>, shape);
        const Index lines = output.count() / shape[axis_];
        const Index widest = std::min<Index>(lines, transform_.size() <= longestSideBySide ? lanes<float> : 1);
        if (lines == 0) {
            return output;
        }
        parallelFor(divideRoundingUp(lines, widest), 16 * widest * transform_.size(), [&](Index begin, Index end) {
            Workspace<T> space(widest * (transform_.size() + 1));
            for (Index first = begin * widest; first < std::min(lines, end * widest); first += widest) {
                const Index width = std::min(widest, lines - first);
                load(space.signals, input, linesOf(input, first, width));
                transform(space, width);
                store(output, linesOf(output, first, width), space.signals);
            }
        });
        return output;
    }

private:
    using Complex = std::complex<T>;
    /// Longer signals would no longer fit in the cache together.
    static constexpr Index longestSideBySide = 1 << 15;

    bool isInverse() const { return kind_ == Fourier::Inverse || kind_ == Fourier::RealInverse; }

    /// A tensor's lines, seen as real numbers, of which a complex element has two.
    struct Lines {
        Index width;
        /// Between elements.
        Index stride;
        Index parts;
        std::array<Index, lanes<float>> starts = {};

        Index offsetOf(Index number) const {
            return parts == 1 ? number * stride : number / 2 * 2 * stride + number % 2;
        }
        /// How many of the first `count` numbers move in whole squares.
        Index inSquares(Index count) const {
            return width == lanes<float> && stride == 1 ? count / lanes<float> * lanes<float> : 0;
        }
    };

    Lines linesOf(const Tensor& tensor, Index first, Index width) const {
        Lines lines{width, tensor.shape().count(tensor.shape().axis(axis_) + 1, tensor.rank()),
                    isComplex(tensor.dtype()) ? 2 : 1};
        const Index blockSize = tensor.dim(axis_) * lines.stride;
        for (Index j = 0; j < width; ++j) {
            lines.starts[j] = ((first + j) / lines.stride * blockSize + (first + j) % lines.stride) * lines.parts;
        }
        return lines;
    }

    /// Whether there is one line, whose numbers are real and imaginary parts in turn, without gaps.
    bool alternates(const Lines& lines) const {
        return lines.width == 1 && lines.stride == 1 && (isPaired_ || lines.parts == 2);
    }

    /// Where one number of all the lines lies among the signals.
    T* rowOf(Signals<T> signals, const Lines& lines, Index number) const {
        if (!isPaired_ && lines.parts == 1) {
            return signals.real + number * lines.width;
        }
        return (number % 2 == 0 ? signals.real : signals.imaginary) + number / 2 * lines.width;
    }

    void load(Signals<T> signals, const Tensor& input, const Lines& lines) const {
        const Index needed = kind_ == Fourier::RealInverse ? length_ / 2 + 1 : length_;
        const Index count = std::min(input.dim(axis_), needed) * lines.parts;
        if (count < needed * lines.parts || (lines.parts == 1 && !isPaired_)) {
            std::fill_n(signals.real, (transform_.size() + 1) * lines.width, T(0));
            std::fill_n(signals.imaginary, (transform_.size() + 1) * lines.width, T(0));
        }
        const T* values = reinterpret_cast<const T*>(input.bytes());
        Index done = 0;
        if constexpr (std::is_same_v<T, float>) {
            for (; done < lines.inSquares(count); done += lanes<float>) {
                transposeSquare([&](int i) { return rowOf(signals, lines, done + i); },
                                [&](int j) { return values + lines.starts[j] + done; });
            }
        }
        if (alternates(lines)) {
            const T* __restrict pairs = values + lines.starts[0];
            for (Index i = 0; i < count / 2; ++i) {
                signals.set(i, {pairs[2 * i], pairs[2 * i + 1]});
            }
            done = count / 2 * 2;
        }
        for (; done < count; ++done) {
            T* row = rowOf(signals, lines, done);
            const T* numbers = values + lines.offsetOf(done);
            for (Index j = 0; j < lines.width; ++j) {
                row[j] = numbers[lines.starts[j]];
            }
        }
    }

    void transform(Workspace<T>& space, Index width) const {
        if (kind_ == Fourier::RealInverse) {
            prepareRealSpectra(space, width);
        }
        if (isInverse()) {
            transform_.runBackwards(space, width);
        } else {
            transform_.run(space, width);
        }
        if (kind_ == Fourier::RealForward && isPaired_) {
            for (Index j = 0; j < width; ++j) {
                space.signals.set(length_ / 2 * width + j, space.signals[j]);  // a spectrum is periodic
            }
            mixPairs(space, width);
        }
    }

    /// A real signal's negative frequencies mirror the positive ones, so the two that are their own mirrors are real.
    void prepareRealSpectra(Workspace<T>& space, Index width) const {
        std::fill_n(space.signals.imaginary, width, T(0));
        if (isPaired_) {
            std::fill_n(space.signals.imaginary + length_ / 2 * width, width, T(0));
            mixPairs(space, width);
            return;
        }
        for (Index i = length_ / 2 + 1; i < length_; ++i) {
            for (Index j = 0; j < width; ++j) {
                space.signals.set(i * width + j, std::conj(space.signals[(length_ - i) * width + j]));
            }
        }
    }

    /// Turns the spectra of paired signals into twice those of the real ones, or back.
    void mixPairs(Workspace<T>& space, Index width) const {
        const Signals<T> in = space.signals;
        const Signals<T> out = space.spare;
        for (Index k = 0; k <= length_ / 2; ++k) {
            const Complex twiddle = pairTwiddles_[k];
            const Index mirror = length_ / 2 - k;
#pragma GCC ivdep
            for (Index j = 0; j < width; ++j) {
                const Complex a = in[k * width + j];
                const Complex b = std::conj(in[mirror * width + j]);
                out.set(k * width + j, a + b + times(twiddle, a - b));
            }
        }
        std::swap(space.signals, space.spare);
    }

    void store(Tensor& output, const Lines& lines, Signals<T> signals) const {
        if (const T factor = isInverse() ? 1 / static_cast<T>(length_) : (isPaired_ ? 0.5 : 1); factor != 1) {
            const Index held =
                (kind_ == Fourier::RealInverse && isPaired_ ? length_ / 2 : output.dim(axis_)) * lines.width;
            for (T* part : {signals.real, signals.imaginary}) {
                std::transform(part, part + held, part, [factor](T value) { return value * factor; });
            }
        }
        const Index count = output.dim(axis_) * lines.parts;
        T* values = reinterpret_cast<T*>(output.mutableBytes());
        Index done = 0;
        if constexpr (std::is_same_v<T, float>) {
            for (; done < lines.inSquares(count); done += lanes<float>) {
                transposeSquare([&](int j) { return values + lines.starts[j] + done; },
                                [&](int i) { return rowOf(signals, lines, done + i); });
            }
        }
        if (alternates(lines)) {
            T* __restrict pairs = values + lines.starts[0];
            for (Index i = 0; i < count / 2; ++i) {
                pairs[2 * i] = signals.real[i];
                pairs[2 * i + 1] = signals.imaginary[i];
            }
            done = count / 2 * 2;
        }
        for (; done < count; ++done) {
            const T* row = rowOf(signals, lines, done);
            T* numbers = values + lines.offsetOf(done);
            for (Index j = 0; j < lines.width; ++j) {
                numbers[lines.starts[j]] = row[j];
            }
        }
    }

    Fourier kind_;
    Index axis_;
    Index length_;
    bool isPaired_;
    Transform<T> transform_;
    std::vector<Complex> pairTwiddles_;
};

}  // namespace

FourierTransform planFourier(Fourier kind, DType complexType, Index axis, Index length) {
    require(length > 0, "a Fourier transform cannot have the length {}", length);
    return dispatch(complexTypes, complexType, [&]<class Complex>() -> FourierTransform {
        return AxisTransform<typename Complex::value_type>(kind, axis, length);
    });
}

}  // namespace tensorscope::kernels
