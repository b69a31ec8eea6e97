#pragma once

#include "core/graph/op_registry.h"

namespace tensorscope {

/// Adds the rows of ops that have one effect, and little more to them than their signatures.
class RowAdder {
public:
    RowAdder(OpRegistry& ops, Effect effect) : ops_(ops), effect_(effect) {}

    void operator()(std::initializer_list<std::string_view> names, std::string_view inputs, std::string_view outputs,
                    std::string_view attributes, std::string_view summary, void (*infer)(InferContext&) = nullptr,
                    void (*kernel)(KernelContext&) = nullptr) const {
        ops_.addEach(names, {.inputs = inputs,
                             .outputs = outputs,
                             .attributes = attributes,
                             .summary = summary,
                             .infer = infer,
                             .kernel = kernel,
                             .effect = effect_});
    }

private:
    OpRegistry& ops_;
    Effect effect_;
};

}  // namespace tensorscope
