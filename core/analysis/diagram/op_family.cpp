#include "core/analysis/diagram/op_family.h"

#include "core/base/text.h"

#include <algorithm>
#include <array>

namespace tensorscope {
namespace {

struct Rule {
    OpFamily family;
    /// Words that an op's name holds. The first rule with one of them decides.
    std::string_view words;
};

constexpr Rule rules[] = {
    {OpFamily::Convolution, "Conv2 Conv3 Dilation2D"},
    {OpFamily::Product, "MatMul Einsum LSTM GRU RNN"},
    {OpFamily::Normalization, "BatchNorm LRN InstanceNorm LayerNorm"},
    {OpFamily::Pooling, "Pool Resize"},
    {OpFamily::Activation, "Relu Elu Selu Sigmoid Tanh Softmax Softplus Softsign Erf"},
    {OpFamily::Control,
     "Switch Merge Enter Exit NextIteration LoopCond While If Case Call NoOp Assert TensorArray TensorList "
     "ControlTrigger"},
    {OpFamily::Data,
     "Placeholder _Arg String Regex Parse Decode Encode Table Lookup Queue Dataset Iterator Reader Random Summary "
     "Audio Mfcc Unicode ResourceGather"},
    {OpFamily::Storage, "Const Variable VarHandle VarIs Assign Apply Save Restore"},
    {OpFamily::Shape,
     "Shape Reshape Squeeze ExpandDims Transpose Concat Split Pack Unpack Slice Pad Tile Gather Scatter Identity Cast "
     "Fill Like Range Rank Size Reverse Space Broadcast StopGradient Where"},
};

}  // namespace

OpFamily familyOf(std::string_view opName) {
    const auto isHeld = [&](std::string_view word) { return opName.find(word) != std::string_view::npos; };
    for (const Rule& rule : rules) {
        if (std::ranges::any_of(split(rule.words, ' '), isHeld)) {
            return rule.family;
        }
    }
    return OpFamily::Arithmetic;
}

std::string_view nameOf(OpFamily family) {
    constexpr std::array<std::string_view, opFamilyCount> names{
        "Convolution", "Matrix product", "Normalization", "Pooling", "Activation",
        "Data",        "Arithmetic",     "Control",       "Shape",   "Storage",
    };
    return names.at(static_cast<std::size_t>(family));
}

}  // namespace tensorscope
