#include "core/kernels/fourier.h"

#include "core/base/parallel.h"
#include "core/kernels/fourier_transform.h"
#include "core/kernels/packet_math.h"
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
        Shape shape = input.shape();
        shape.set(axis_, kind_ == Fourier::RealForward ? length_ / 2 + 1 : length_);
        Tensor output(kind_ == Fourier::RealInverse ? dtypeOf<T> : dtypeOf<Complex>, shape);
        const Index lines = output.count() / shape[axis_];
        const Index widest = std::min<Index>(lines, transform_.size() <= longestSideBySide ? packetLanes : 1);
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

    struct Lines {
        Index width;
        Index stride;
        std::array<Index, packetLanes> starts = {};
    };

    bool isInverse() const { return kind_ == Fourier::Inverse || kind_ == Fourier::RealInverse; }

    Lines linesOf(const Tensor& tensor, Index first, Index width) const {
        Lines lines{width, tensor.shape().count(tensor.shape().axis(axis_) + 1, tensor.rank())};
        const Index blockSize = tensor.dim(axis_) * lines.stride;
        for (Index j = 0; j < width; ++j) {
            lines.starts[j] = (first + j) / lines.stride * blockSize + (first + j) % lines.stride;
        }
        return lines;
    }

    /// Where element i of the real signals lies.
    T* realRow(Signals<T> signals, Index i, Index width) const {
        return isPaired_ ? (i % 2 == 0 ? signals.real : signals.imaginary) + i / 2 * width : signals.real + i * width;
    }

    void load(Signals<T> signals, const Tensor& input, const Lines& lines) const {
        const Index width = lines.width;
        const Index given = std::min(input.dim(axis_), kind_ == Fourier::RealInverse ? length_ / 2 + 1 : length_);
        std::fill_n(signals.real, (transform_.size() + 1) * width, T(0));
        std::fill_n(signals.imaginary, (transform_.size() + 1) * width, T(0));
        if (kind_ == Fourier::RealForward) {
            const T* values = input.data<T>();
            for (Index i = 0; i < given; ++i) {
                T* row = realRow(signals, i, width);
                for (Index j = 0; j < width; ++j) {
                    row[j] = values[lines.starts[j] + i * lines.stride];
                }
            }
            return;
        }
        const Complex* values = input.data<Complex>();
        for (Index i = 0; i < given; ++i) {
            for (Index j = 0; j < width; ++j) {
                signals.set(i * width + j, values[lines.starts[j] + i * lines.stride]);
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
        const Index width = lines.width;
        const Index kept = output.dim(axis_);
        const T factor = isInverse() ? 1 / static_cast<T>(length_) : (isPaired_ ? 0.5 : 1);
        if (kind_ == Fourier::RealInverse) {
            T* values = output.mutableData<T>();
            for (Index i = 0; i < kept; ++i) {
                const T* row = realRow(signals, i, width);
                for (Index j = 0; j < width; ++j) {
                    values[lines.starts[j] + i * lines.stride] = row[j] * factor;
                }
            }
            return;
        }
        Complex* values = output.mutableData<Complex>();
        for (Index j = 0; j < width; ++j) {
            for (Index i = 0; i < kept; ++i) {
                values[lines.starts[j] + i * lines.stride] = signals[i * width + j] * factor;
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
