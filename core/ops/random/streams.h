#pragma once

#include "core/graph/infer_context.h"
#include "core/graph/kernel_context.h"
#include "core/kernels/philox.h"

// A random op finds its stream in one of four places, which its arguments tell apart: a `seed` input, `key` and
// `counter` inputs, a generator's variable in `resource`, or else its seed attributes.

namespace tensorscope {

/// The position of an input of an op that has no list arguments; -1 if there is none of that name.
int inputNamed(const Node& node, std::string_view name);

void checkStreamInputs(const InferContext& c);
/// Where this run's values start. A stream that has a state moves on by `blocks`.
kernels::Philox takeStream(KernelContext& c, std::uint64_t blocks);

}  // namespace tensorscope
