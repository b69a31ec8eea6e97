#pragma once

#include "core/graph/graph_builder.h"

#include <optional>

/// Each initializer adds the nodes that make a tensor, under a scope of its name. `shape` is an int32 or int64
/// vector, which may be computed. Names, defaults and, given a seed, values are those of `tf_keras.initializers`.
namespace tensorscope::initializers {

/// Without one, each call draws its own.
using Seed = std::optional<Index>;

struct Zeros {
    Output operator()(GraphBuilder& graph, Operand shape, DType dtype) const;
};

struct Ones {
    Output operator()(GraphBuilder& graph, Operand shape, DType dtype) const;
};

struct Constant {
    /// One value for all elements, or one for each.
    Tensor value = Tensor::scalar(0);

    Output operator()(GraphBuilder& graph, Operand shape, DType dtype) const;
};

struct Identity {
    double gain = 1;

    Output operator()(GraphBuilder& graph, Operand shape, DType dtype) const;
};

struct Orthogonal {
    double gain = 1;
    Seed seed = {};

    Output operator()(GraphBuilder& graph, Operand shape, DType dtype) const;
};

struct RandomNormal {
    double mean = 0;
    double stddev = 0.05;
    Seed seed = {};

    Output operator()(GraphBuilder& graph, Operand shape, DType dtype) const;
};

struct TruncatedNormal {
    double mean = 0;
    double stddev = 0.05;
    Seed seed = {};

    Output operator()(GraphBuilder& graph, Operand shape, DType dtype) const;
};

/// It also makes integers, given whole bounds.
struct RandomUniform {
    double minval = -0.05;
    double maxval = 0.05;
    Seed seed = {};

    Output operator()(GraphBuilder& graph, Operand shape, DType dtype) const;
};

/// Values whose variance is `scale` over the number of a weight's inputs or outputs.
struct VarianceScaling {
    enum class Mode { FanIn, FanOut, FanAverage };
    enum class Distribution { TruncatedNormal, UntruncatedNormal, Uniform };

    double scale = 1;
    Mode mode = Mode::FanIn;
    Distribution distribution = Distribution::TruncatedNormal;
    Seed seed = {};

    Output operator()(GraphBuilder& graph, Operand shape, DType dtype) const;
};

VarianceScaling glorotNormal(Seed seed = {});
VarianceScaling glorotUniform(Seed seed = {});
VarianceScaling heNormal(Seed seed = {});
VarianceScaling heUniform(Seed seed = {});
VarianceScaling lecunNormal(Seed seed = {});
VarianceScaling lecunUniform(Seed seed = {});

}  // namespace tensorscope::initializers
