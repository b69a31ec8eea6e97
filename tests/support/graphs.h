#pragma once

#include "core/graph/graph_builder.h"
#include "core/runtime/engine.h"

#include <random>

namespace tensorscope {

/// Uniform float32 values from -1 to 1.
Tensor randomTensor(std::mt19937& random, const Shape& shape);

/// Empty if both have one dtype and shape and close values, with NaN equal to NaN; else the first difference.
std::string differenceBetween(const Tensor& got, const Tensor& expected, double tolerance = 1e-5);

/// A graph under construction that can run itself, with one Engine and State for all its runs.
class TestGraph : public GraphBuilder {
public:
    TestGraph();

    template <class T>
    Operation scalar(T value) {
        return constant(Tensor::scalar(std::move(value)));
    }
    /// Adds a function whose `body` gets its arguments and returns its results.
    FunctionName define(const std::string& name, const std::vector<DType>& arguments,
                        Callback<std::vector<Operand>(TestGraph&, const std::vector<Operation>&)> body);
    Operation call(const FunctionName& function, const std::vector<Operand>& arguments,
                   const std::vector<DType>& results, std::string_view name = {});

    /// With calls inlined. Nothing may be added afterwards.
    const Graph& graph();
    const FunctionLibrary& library() const { return *library_; }
    Tensors run(const RunRequest& request);
    Tensor fetch(Operand tensor, std::vector<Feed> feeds = {});

    State state;

private:
    std::shared_ptr<FunctionLibrary> library_ = std::make_shared<FunctionLibrary>();
    GraphPointer graph_;
    std::unique_ptr<Engine> engine_;
};

}  // namespace tensorscope
