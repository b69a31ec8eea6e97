#pragma once

#include "core/graph/fact.h"
#include "core/graph/node.h"

#include <optional>
#include <span>

namespace tensorscope {

struct Function;

/// Lets an op's inference look into the functions that it calls.
class CallInference {
public:
    virtual ~CallInference() = default;
    virtual const Function& function(const FunctionName& name) = 0;
    virtual Facts inferCall(const FunctionName& name, const Facts& arguments) = 0;
};

/// What an op's `infer` and `cost` see. Before a run any of it may be unknown; during one, all shapes and values
/// are known, but for Ref inputs and the contents of handles. The number of inputs and their dtypes were checked
/// against the signature, and the outputs start with their dtypes and unknown shapes.
class InferContext {
public:
    InferContext(const Node& node, std::span<const Fact> inputs, std::span<Fact> outputs, CallInference* calls)
        : node_(node), inputs_(inputs), outputs_(outputs), calls_(calls) {}

    const Node& node() const { return node_; }
    int inputCount() const { return static_cast<int>(inputs_.size()); }
    int outputCount() const { return static_cast<int>(outputs_.size()); }

    DType dtype(int input) const;
    const Shape& shape(int input) const;
    /// The dtype and shape of what a handle or list holds, as far as they are known.
    Fact content(int input) const;

    /// The whole fact, to pass on. Prefer shape(): whoever looks at values is inferred again when they change.
    const Fact& fact(int input) const;
    /// Null unless every element is known.
    const Tensor* value(int input) const;
    /// An integer input with one element.
    std::optional<Index> index(int input) const;
    /// All the elements of an integer input.
    std::optional<Indices> indices(int input) const;
    /// The same, with unknownElement in the gaps. Empty only when even their number is unknown.
    std::optional<Indices> partialIndices(int input) const;
    /// An integer vector read as a shape, as far as it is known. A negative size is an error.
    Shape valueAsShape(int input) const;

    void setShape(int output, const Shape& shape);
    /// Sets an int32 or int64 output's shape and value, which may hold unknownElement.
    void setIndices(int output, const Shape& shape, std::span<const Index> values);
    void setContent(int output, DType dtype, const Shape& shape);
    Fact& output(int output);
    const Shape& outputShape(int output) const;

    /// Null during a run, when there is no need to look into functions.
    CallInference* calls() const { return calls_; }
    /// Whether the result may depend on the value of that input, and not only on its shape.
    bool usedValueOf(int input) const;

private:
    const Fact& at(int input) const;

    const Node& node_;
    std::span<const Fact> inputs_;
    std::span<Fact> outputs_;
    CallInference* calls_;
    mutable std::uint64_t usedValues_ = 0;  // the last bit stands for all further inputs too
};

/// Rules and costs that many ops share.
void inferSameShape(InferContext& c);      // output 0 has the shape of input 0
void inferScalars(InferContext& c);        // every output is a scalar
void inferBroadcast(InferContext& c);      // output 0 has the broadcast shape of all inputs
void inferMergedShape(InferContext& c);    // all inputs have one shape, which output 0 has too
void inferDeclaredShape(InferContext& c);  // output 0 has the shape in the attribute `shape`
void inferComponents(InferContext& c);     // the outputs have the shapes in the attribute `output_shapes`
double costPerOutputElement(const InferContext& c);
double costPerInputElement(const InferContext& c);

}  // namespace tensorscope
