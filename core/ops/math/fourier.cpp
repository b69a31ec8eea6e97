#include "core/kernels/fourier.h"

#include "core/base/error.h"
#include "core/graph/infer_context.h"
#include "core/graph/kernel_context.h"
#include "core/graph/op_registry.h"

namespace tensorscope {
namespace {

using kernels::Fourier;

/// How many of the last axes the op transforms, as its name says.
int axisCountOf(const Node& node) {
    return node.opName.ends_with("3D") ? 3 : (node.opName.ends_with("2D") ? 2 : 1);
}

void inferComplexTransform(InferContext& c) {
    c.setShape(0, c.shape(0).withRankAtLeast(axisCountOf(c.node())));
}

template <Fourier kind>
void inferRealTransform(InferContext& c) {
    const int axes = axisCountOf(c.node());
    Shape shape = c.shape(0).withRankAtLeast(axes);
    merge(c.shape(1), {axes});
    const Shape lengths = c.valueAsShape(1).withRank(axes);
    for (int axis = -axes; axis < 0; ++axis) {
        const Index length = lengths[axis];
        const Index frequencies = axis == -1 && length > 0 ? length / 2 + 1 : length;
        const Index needed = kind == Fourier::RealForward ? length : frequencies;
        require(shape[axis] <= 0 || shape[axis] >= needed, "an input of shape {} is too short for the lengths {}",
                c.shape(0), lengths);
        shape.set(axis, kind == Fourier::RealForward ? frequencies : length);
    }
    c.setShape(0, shape);
}

double fourierCost(const InferContext& c) {
    const Shape& shape = c.outputShape(0);
    const auto length = static_cast<double>(shape.from(-axisCountOf(c.node())).count());
    return 5 * costPerOutputElement(c) * std::log2(std::max(length, 1.0));
}

/// Only the last axis is real, so it comes first on the way there and last on the way back.
std::vector<kernels::FourierTransform> planAxes(const KernelContext& c, Fourier kind) {
    const int axes = axisCountOf(c.node());
    const bool isInverse = kind == Fourier::Inverse || kind == Fourier::RealInverse;
    const Shape lengths = c.inputCount() > 1 ? Shape(c.input(1).toIndices()) : c.input(0).shape();
    const DType complexType = isInverse ? c.input(0).dtype() : c.outputType(0);
    std::vector<kernels::FourierTransform> plans;
    for (int step = 0; step < axes; ++step) {
        const int axis = isInverse ? step - axes : -1 - step;
        const Fourier complexKind = isInverse ? Fourier::Inverse : Fourier::Forward;
        plans.push_back(kernels::planFourier(axis == -1 ? kind : complexKind, complexType, axis, lengths[axis]));
    }
    return plans;
}

template <Fourier kind>
void runTransform(KernelContext& c) {
    Tensor tensor = c.input(0);
    for (const kernels::FourierTransform& transform : c.prepared([&] { return planAxes(c, kind); })) {
        tensor = transform(tensor);
    }
    c.setOutput(0, tensor);
}

OpDef complexRow(std::string_view summary, void (*kernel)(KernelContext&)) {
    return {.inputs = "input: Tcomplex",
            .outputs = "output: Tcomplex",
            .attributes = "Tcomplex: type = complex64",
            .summary = summary,
            .infer = inferComplexTransform,
            .cost = fourierCost,
            .kernel = kernel};
}

}  // namespace

void registerFourierOps(OpRegistry& ops) {
    constexpr std::string_view realAttributes = "Treal: type = float32, Tcomplex: type = complex64";
    ops.addEach({"FFT", "FFT2D", "FFT3D"},
                complexRow("The Fourier transform over the last axes.", runTransform<Fourier::Forward>));
    ops.addEach({"IFFT", "IFFT2D", "IFFT3D"},
                complexRow("The inverse Fourier transform over the last axes.", runTransform<Fourier::Inverse>));
    ops.addEach({"RFFT", "RFFT2D", "RFFT3D"},
                {.inputs = "input: Treal, fft_length: int32",
                 .outputs = "output: Tcomplex",
                 .attributes = realAttributes,
                 .summary = "The Fourier transform of a real signal, without the negative frequencies.",
                 .infer = inferRealTransform<Fourier::RealForward>,
                 .cost = fourierCost,
                 .kernel = runTransform<Fourier::RealForward>});
    ops.addEach({"IRFFT", "IRFFT2D", "IRFFT3D"}, {.inputs = "input: Tcomplex, fft_length: int32",
                                                  .outputs = "output: Treal",
                                                  .attributes = realAttributes,
                                                  .summary = "The real signal that has the given frequencies.",
                                                  .infer = inferRealTransform<Fourier::RealInverse>,
                                                  .cost = fourierCost,
                                                  .kernel = runTransform<Fourier::RealInverse>});
}

}  // namespace tensorscope
