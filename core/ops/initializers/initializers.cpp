#include "core/ops/initializers/initializers.h"

#include "core/base/error.h"
#include "core/kernels/cast.h"
#include "core/kernels/elementwise.h"

#include <random>

namespace tensorscope::initializers {
namespace {

using Mode = VarianceScaling::Mode;
using Distribution = VarianceScaling::Distribution;

/// The standard deviation of a standard normal distribution that is cut at ±2.
constexpr double truncatedDeviation = 0.87962566103423978;
constexpr Index lastAxis = maxRank;

/// The steps that initializers share.
class Recipe {
public:
    Recipe(GraphBuilder& graph, std::string_view name, Operand shape, DType dtype)
        : graph_(graph), scope_(graph, name), name_(name), shape_(shape), dtype_(dtype) {
        const Fact& sizes = graph.fact(shape);
        require((sizes.dtype == DType::Int32 || sizes.dtype == DType::Int64) && compatible(sizes.shape, {unknownSize}),
                "a shape is a list of sizes, such as [2, 3], not {} {}", sizes.dtype, sizes.shape);
        require(isPlain(dtype) && !isQuantized(dtype), "{} cannot make {} values", name, dtype);
    }

    /// unknownSize if only a run will tell.
    Index rank() const { return graph_.fact(shape_).shape[0]; }
    void requireFloats() const { require(isFloating(dtype_), "{} makes only floats, not {}", name_, dtype_); }

    Output op(std::string_view op, const std::vector<Operand>& inputs, const Attributes& attributes = {}) {
        return graph_.add(op, inputs, attributes).asOutput();
    }
    Output cast(Operand value, DType dtype) { return op("Cast", {value}, {{"DstT", dtype}}); }
    Output number(double value) { return graph_.constant(kernels::scalarOf(dtype_, value)).asOutput(); }
    Output exact(double value) { return graph_.constant(Tensor::scalar(value)).asOutput(); }
    Output indices(const Indices& values) { return graph_.constant(Tensor::vector(values)).asOutput(); }

    /// `sizes[begin:end]`, as in Python.
    Output slice(Operand sizes, Index begin, Index end) {
        return op("StridedSlice", {sizes, indices({begin}), indices({end}), indices({1})});
    }
    Output product(Operand sizes) { return op("Prod", {cast(sizes, DType::Int64), indices({0})}); }

    Output sample(std::string_view distribution, Operand shape, Seed seed) {
        requireFloats();
        return op(distribution, {shape, seedPair(seed)}, {{"dtype", dtype_}});
    }
    /// A sample of the whole shape, times `factor`, plus `offset`.
    Output scaledSample(std::string_view distribution, Seed seed, Operand factor, Operand offset) {
        return op("AddV2", {op("Mul", {sample(distribution, shape_, seed), factor}), offset});
    }
    Output uniform(Seed seed, Operand low, Operand high) {
        if (isInteger(dtype_)) {
            return op("StatelessRandomUniformInt", {shape_, seedPair(seed), low, high});
        }
        return scaledSample("StatelessRandomUniform", seed, op("Sub", {high, low}), low);
    }

private:
    Output seedPair(Seed seed) { return indices({seed ? *seed : Index{std::random_device()()}, 0}); }

    GraphBuilder& graph_;
    GraphBuilder::Scope scope_;
    std::string_view name_;
    Operand shape_;
    DType dtype_;
};

/// The last two axes of a weight are its inputs and outputs, and those before them a filter's window.
/// A vector's only axis is both.
Output fanOf(Recipe& recipe, Operand shape, Mode mode) {
    const Output window = recipe.product(recipe.slice(shape, 0, -2));
    const auto fan = [&](Output axis) {
        return recipe.cast(recipe.op("Mul", {window, recipe.product(axis)}), DType::Float64);
    };
    const auto in = [&] { return fan(recipe.slice(recipe.slice(shape, -2, lastAxis), 0, 1)); };
    const auto out = [&] { return fan(recipe.slice(shape, -1, lastAxis)); };
    if (mode == Mode::FanAverage) {
        return recipe.op("Mul", {recipe.op("AddV2", {in(), out()}), recipe.exact(0.5)});
    }
    return mode == Mode::FanIn ? in() : out();
}

}  // namespace

Output Zeros::operator()(GraphBuilder& graph, Operand shape, DType dtype) const {
    Recipe recipe(graph, "zeros", shape, dtype);
    return recipe.op("Fill", {shape, recipe.number(0)});
}

Output Ones::operator()(GraphBuilder& graph, Operand shape, DType dtype) const {
    Recipe recipe(graph, "ones", shape, dtype);
    return recipe.op("Fill", {shape, recipe.number(1)});
}

Output Constant::operator()(GraphBuilder& graph, Operand shape, DType dtype) const {
    Recipe recipe(graph, "constant", shape, dtype);
    const Tensor values = kernels::cast(value, dtype);
    return values.count() == 1 ? recipe.op("Fill", {shape, graph.constant(values.reshaped({}))})
                               : recipe.op("Reshape", {graph.constant(values), shape});
}

Output Identity::operator()(GraphBuilder& graph, Operand shape, DType dtype) const {
    Recipe recipe(graph, "identity", shape, dtype);
    recipe.requireFloats();
    require(recipe.rank() == 2 || recipe.rank() == unknownSize, "identity needs 2 axes, not {}", recipe.rank());
    const Operation sizes = graph.add("Unpack", {recipe.cast(shape, DType::Int32)}, {{"num", Index{2}}});
    const Output rows =
        recipe.op("Range", {graph.constant(Tensor::scalar(0)), sizes.output(0), graph.constant(Tensor::scalar(1))});
    return recipe.op("OneHot", {rows, sizes.output(1), recipe.number(gain), recipe.number(0)});
}

Output Orthogonal::operator()(GraphBuilder& graph, Operand shape, DType dtype) const {
    Recipe recipe(graph, "orthogonal", shape, dtype);
    require(recipe.rank() >= 2 || recipe.rank() == unknownSize, "orthogonal needs at least 2 axes, not {}",
            recipe.rank());
    const Output rows = recipe.product(recipe.slice(shape, 0, -1));
    const Output columns = recipe.product(recipe.slice(shape, -1, lastAxis));
    const std::array tall{recipe.op("Maximum", {rows, columns}), recipe.op("Minimum", {rows, columns})};
    const Operation factors =
        graph.add("Qr", {recipe.sample("StatelessRandomNormal", graph.op("Pack").addInputList(tall).build(), seed)});
    // The signs make the factorization unique, and so the distribution uniform.
    const Output signs = recipe.op("Sign", {recipe.op("MatrixDiagPart", {factors.output(1)})});
    const Output order =
        recipe.op("SelectV2", {recipe.op("Less", {rows, columns}), recipe.indices({1, 0}), recipe.indices({0, 1})});
    const Output matrix = recipe.op("Transpose", {recipe.op("Mul", {factors.output(0), signs}), order});
    return recipe.op("Mul", {recipe.op("Reshape", {matrix, shape}), recipe.number(gain)});
}

Output RandomNormal::operator()(GraphBuilder& graph, Operand shape, DType dtype) const {
    Recipe recipe(graph, "random_normal", shape, dtype);
    return recipe.scaledSample("StatelessRandomNormal", seed, recipe.number(stddev), recipe.number(mean));
}

Output TruncatedNormal::operator()(GraphBuilder& graph, Operand shape, DType dtype) const {
    Recipe recipe(graph, "truncated_normal", shape, dtype);
    return recipe.scaledSample("StatelessTruncatedNormal", seed, recipe.number(stddev), recipe.number(mean));
}

Output RandomUniform::operator()(GraphBuilder& graph, Operand shape, DType dtype) const {
    Recipe recipe(graph, "random_uniform", shape, dtype);
    require(!isInteger(dtype) || (std::trunc(minval) == minval && std::trunc(maxval) == maxval),
            "{} values need a whole minval and maxval, not {} and {}", dtype, minval, maxval);
    return recipe.uniform(seed, recipe.number(minval), recipe.number(maxval));
}

Output VarianceScaling::operator()(GraphBuilder& graph, Operand shape, DType dtype) const {
    Recipe recipe(graph, "variance_scaling", shape, dtype);
    recipe.requireFloats();
    require(scale > 0, "scale must be positive, not {}", scale);
    const Output fan = recipe.op("Maximum", {fanOf(recipe, shape, mode), recipe.exact(1)});
    const Output variance = recipe.op("RealDiv", {recipe.exact(scale), fan});
    if (distribution == Distribution::Uniform) {
        const Output limit = recipe.cast(recipe.op("Sqrt", {recipe.op("Mul", {variance, recipe.exact(3)})}), dtype);
        return recipe.uniform(seed, recipe.op("Neg", {limit}), limit);
    }
    const bool isTruncated = distribution == Distribution::TruncatedNormal;
    const Output deviation =
        recipe.op("RealDiv", {recipe.op("Sqrt", {variance}), recipe.exact(isTruncated ? truncatedDeviation : 1)});
    return recipe.scaledSample(isTruncated ? "StatelessTruncatedNormal" : "StatelessRandomNormal", seed,
                               recipe.cast(deviation, dtype), recipe.number(0));
}

VarianceScaling glorotNormal(Seed seed) {
    return {1, Mode::FanAverage, Distribution::TruncatedNormal, seed};
}

VarianceScaling glorotUniform(Seed seed) {
    return {1, Mode::FanAverage, Distribution::Uniform, seed};
}

VarianceScaling heNormal(Seed seed) {
    return {2, Mode::FanIn, Distribution::TruncatedNormal, seed};
}

VarianceScaling heUniform(Seed seed) {
    return {2, Mode::FanIn, Distribution::Uniform, seed};
}

VarianceScaling lecunNormal(Seed seed) {
    return {1, Mode::FanIn, Distribution::TruncatedNormal, seed};
}

VarianceScaling lecunUniform(Seed seed) {
    return {1, Mode::FanIn, Distribution::Uniform, seed};
}

}  // namespace tensorscope::initializers
