#pragma once

#include "core/graph/attribute.h"
#include "core/kernels/element_loop.h"

#include <optional>
#include <string_view>
#include <vector>

namespace tensorscope {

class InferContext;
class KernelContext;

/// What an op does besides computing its outputs from its inputs.
enum class Effect {
    None,
    /// Names or reads variables, so it is constant for as long as nothing assigns to one.
    ReadsVariables,
    WritesVariables,
    /// Must run every time: random ops, tables, tensor arrays, assertions, function calls.
    Stateful,
    /// A queue, reader or dataset. It never runs; the user feeds its outputs instead.
    InputPipeline,
    /// Would write files, call Python or use the network. It never runs.
    Unsafe,
};

/// The ops that compute nothing and only steer values. Identity stands for every op whose output i is its input i.
enum class Routing { None, Identity, Switch, Merge, Enter, Exit, NextIteration, LoopCond, ControlTrigger };

/// One row of the registry: everything about an op. docs/ops.md is generated from these.
struct OpDef {
    std::string_view name = {};
    /// Arguments under TensorFlow's names, such as "values: N*T, axis: int32, ref: Ref(T)". A type is a dtype,
    /// a type attribute or a type-list attribute; "N*" repeats it by an int attribute.
    std::string_view inputs = {};
    std::string_view outputs = {};
    /// Attributes with their defaults, such as "T: type, axis: int = -1, mode: string = 'a', k: list(int) = [1, 2]".
    /// Kinds: int, float, bool, string, type, shape (`?` is unknown), tensor, func, and list() of those.
    std::string_view attributes = {};
    std::string_view summary = {};
    /// Checks the inputs and attributes and sets the output shapes. It also runs before the kernel, on the real
    /// tensors, so a kernel repeats none of its checks or shape rules. Without it, the shapes are unknown.
    void (*infer)(InferContext&) = nullptr;
    /// Floating-point operations, given complete input and output shapes. Without it, none.
    double (*cost)(const InferContext&) = nullptr;
    /// Skipped when the op has no Effect and inference shows every output to be empty.
    void (*kernel)(KernelContext&) = nullptr;
    Effect effect = Effect::None;
    Routing routing = Routing::None;
    /// The kernel sees its inputs, and makes its outputs, in their widened() dtypes.
    bool widens = false;
    /// The input argument whose elements the op only rearranges. Shape inference carries partly known
    /// integers through it.
    std::string_view moves = {};
    /// For an elementwise op without attributes, its float32 loop, by which a Plan fuses it with others.
    kernels::ElementLoop floatLoop = nullptr;
};

struct Argument {
    std::string_view name;
    /// Invalid when `typeAttribute` decides.
    DType dtype = DType::Invalid;
    std::string_view typeAttribute;
    std::string_view countAttribute;
    bool isTypeList = false;
    bool isRef = false;
};

struct AttributeDef {
    std::string_view name;
    std::string_view kind;
    std::optional<AttributeValue> byDefault;
};

/// An OpDef with its signature parsed.
struct Op : OpDef {
    explicit Op(const OpDef& row);

    std::vector<Argument> inputArguments;
    std::vector<Argument> outputArguments;
    std::vector<AttributeDef> attributeDefs;
};

}  // namespace tensorscope
