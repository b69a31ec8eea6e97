#include "core/model/initializer_text.h"

#include "core/base/result.h"
#include "core/graph/state.h"
#include "core/model/tracing.h"

#include <algorithm>
#include <cmath>

namespace tensorscope {
namespace {

/// Initializers are small. These keep the search short in a graph where one is not.
constexpr int deepestExpression = 8;
constexpr std::size_t mostNodesSearched = 200;
constexpr Index largestConstantRead = 1 << 20;

enum class Noise { None, Uniform, Normal, TruncatedNormal };

/// Every element is `offset + scale * noise`.
struct Distribution {
    Noise noise = Noise::None;
    double scale = 0;
    double offset = 0;
};

std::optional<Distribution> uniformConstant(const TensorSource& source) {
    const bool isReal = isPlain(source.dtype()) && !isComplex(source.dtype());
    const auto values =
        attempt([&] { return isReal && source.shape().count() <= largestConstantRead ? source.read() : Tensor(); });
    if (!values || values->count() == 0) {
        return std::nullopt;
    }
    const std::byte* bytes = values->bytes();
    const bool allEqual = std::equal(bytes + sizeOf(source.dtype()), bytes + values->byteCount(), bytes);
    return allEqual ? std::optional<Distribution>({.offset = values->toDouble(0)}) : std::nullopt;
}

Noise noiseOf(const Node& node) {
    if (isOneOf(node, {"RandomUniform", "StatelessRandomUniform", "StatelessRandomUniformV2"})) {
        return Noise::Uniform;
    }
    if (isOneOf(node, {"RandomStandardNormal", "StatelessRandomNormal", "StatelessRandomNormalV2"})) {
        return Noise::Normal;
    }
    return isOneOf(node, {"TruncatedNormal", "StatelessTruncatedNormal", "StatelessTruncatedNormalV2"})
               ? Noise::TruncatedNormal
               : Noise::None;
}

std::optional<Distribution> combine(const Node& node, const Distribution& a, const Distribution& b) {
    if (a.noise != Noise::None && b.noise != Noise::None) {
        return std::nullopt;
    }
    const Noise noise = std::max(a.noise, b.noise);
    if (node.opName == "Mul") {
        return Distribution{noise, a.scale * b.offset + b.scale * a.offset, a.offset * b.offset};
    }
    const double sign = node.opName == "Sub" ? -1 : 1;
    return Distribution{noise, a.scale + sign * b.scale, a.offset + sign * b.offset};
}

std::optional<Distribution> distributionOf(const Graph& graph, const Node& consumer, int input, int depth = 0) {
    const NodeId id = originOfInput(graph, consumer, input).node;
    if (id == noNode || depth > deepestExpression) {
        return std::nullopt;
    }
    const Node& node = graph[id];
    const auto operand = [&](int index) { return distributionOf(graph, node, index, depth + 1); };
    if (const TensorSourcePointer constant = constantOf(node)) {
        return uniformConstant(*constant);
    }
    if (const Noise noise = noiseOf(node); noise != Noise::None) {
        return Distribution{noise, 1, 0};
    }
    if (isOneOf(node, {"ZerosLike", "OnesLike"})) {
        return Distribution{.offset = node.opName == "OnesLike" ? 1.0 : 0.0};
    }
    if (isOneOf(node, {"Fill", "Cast", "Reshape"})) {
        return operand(node.opName == "Fill" ? 1 : 0);
    }
    if (isOneOf(node, {"Add", "AddV2", "Sub", "Mul"})) {
        const auto a = operand(0);
        const auto b = operand(1);
        return a && b ? combine(node, *a, *b) : std::nullopt;
    }
    return std::nullopt;
}

/// The rule of variance scaling that gives a kernel of this shape that variance; null if none does.
const char* scalingRule(const Shape& shape, double variance) {
    if (!shape.isComplete() || shape.rank() == 0) {
        return nullptr;
    }
    double window = 1;
    for (int axis = 0; axis < shape.rank() - 2; ++axis) {
        window *= static_cast<double>(shape[axis]);
    }
    const double fanIn = window * static_cast<double>(shape[std::max(shape.rank() - 2, 0)]);
    const double fanOut = window * static_cast<double>(shape[-1]);
    const auto gives = [&](double expected) { return std::abs(variance / expected - 1) < 1e-3; };
    return gives(2 / (fanIn + fanOut)) ? "Glorot" : gives(2 / fanIn) ? "He" : gives(1 / fanIn) ? "LeCun" : nullptr;
}

std::string uniformText(const Distribution& values, const Shape& shape) {
    const double low = values.offset;
    const double high = values.offset + values.scale;
    if (std::abs(low + high) > 1e-6 * std::abs(high)) {
        return fmt::format("Uniform, {:.3g} to {:.3g}", low, high);
    }
    const char* rule = scalingRule(shape, high * high / 3);
    return rule != nullptr ? fmt::format("{} uniform, ±{:.3g}", rule, high) : fmt::format("Uniform, ±{:.3g}", high);
}

std::string normalText(const Distribution& values, const Shape& shape) {
    constexpr double truncatedVariance = 0.7737413;  // of a standard normal that is cut off at ±2
    const bool isTruncated = values.noise == Noise::TruncatedNormal;
    const char* kind = isTruncated ? "Truncated normal" : "Normal";
    if (values.offset != 0) {
        return fmt::format("{}, mean {:.3g}, σ {:.3g}", kind, values.offset, values.scale);
    }
    const char* rule = scalingRule(shape, values.scale * values.scale * (isTruncated ? truncatedVariance : 1));
    return rule != nullptr ? fmt::format("{} normal, σ {:.3g}", rule, values.scale)
                           : fmt::format("{}, σ {:.3g}", kind, values.scale);
}

std::string distributionText(const Distribution& values, const Shape& shape) {
    if (values.noise == Noise::None) {
        return values.offset == 0   ? "Zeros"
               : values.offset == 1 ? "Ones"
                                    : fmt::format("Constant {:.6g}", values.offset);
    }
    return values.noise == Noise::Uniform ? uniformText(values, shape) : normalText(values, shape);
}

/// Names an initial value by the nearest telling op that it is computed from.
std::string ingredientText(const Graph& graph, NodeId value) {
    std::vector<NodeId> nearestFirst{value};
    for (std::size_t i = 0; i < std::min(nearestFirst.size(), mostNodesSearched); ++i) {
        const Node& node = graph[nearestFirst[i]];
        if (isVariable(node)) {
            return fmt::format("From '{}'", resourceKey(node));
        }
        if (isOneOf(node, {"Qr", "Svd"})) {
            return "Orthogonal";
        }
        if (node.opName.starts_with("MatrixDiag") || node.opName.starts_with("MatrixSetDiag")) {
            return "Identity";
        }
        if (node.opName.starts_with("Restore")) {
            return "From a checkpoint";
        }
        if (isPlaceholder(node)) {
            return fmt::format("From the input '{}'", node.name);
        }
        for (const Output input : node.inputs) {
            if (input.node != noNode) {
                nearestFirst.push_back(input.node);
            }
        }
    }
    return graph[value].opName == "Const" ? "Constant values" : "Computed by " + graph[value].opName;
}

/// A part of a partitioned variable is scaled as the whole is.
Shape wholeShape(const Variable& variable) {
    if (variable.def == nullptr || !variable.def->saveSliceInfo) {
        return variable.shape;
    }
    return attempt([&] { return Shape(variable.def->saveSliceInfo->fullShape); }).value_or(variable.shape);
}

}  // namespace

std::string initializerText(const Graph& graph, const Variable& variable) {
    if (variable.initializer == noNode) {
        return {};
    }
    const Node& initializer = graph[variable.initializer];
    const NodeId value = isAssignment(initializer) ? originOfInput(graph, initializer, 1).node : noNode;
    if (value == noNode) {
        return ingredientText(graph, variable.initializer);
    }
    const std::optional<Distribution> values = distributionOf(graph, initializer, 1);
    return values ? distributionText(*values, wholeShape(variable)) : ingredientText(graph, value);
}

}  // namespace tensorscope
