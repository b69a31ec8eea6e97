#pragma once

#include "core/graph/infer_context.h"
#include "core/graph/kernel_context.h"
#include "core/kernels/epilogue.h"

/// What a Plan may fold into a float32 product or convolution. The node gets the op `_Fused...`, whose third input
/// is an optional addend, and these attributes.
namespace tensorscope::fused {

inline constexpr const char* scale = "_scale";
inline constexpr const char* bias = "_bias";
/// The two floats between which results are clamped.
inline constexpr const char* range = "_range";
/// The result's shape, where it was reshaped.
inline constexpr const char* shape = "_shape";

inline constexpr std::string_view inputs = "input: float32, weights: float32, addend: N*float32";
inline constexpr std::string_view outputs = "output: float32";

/// These also serve nodes into which nothing was folded.
kernels::ChannelAffine affineOf(const Node& node);
/// Without the addend, so that it can be kept between runs.
kernels::Epilogue epilogueOf(const Node& node);
kernels::Epilogue withAddend(kernels::Epilogue epilogue, const KernelContext& c);
void setResultShape(InferContext& c, const Shape& product);

}  // namespace tensorscope::fused
