#pragma once

#include "core/graph/function.h"
#include "core/graph/infer_context.h"

#include <unordered_map>
#include <utility>

namespace tensorscope {

/// Infers through calls, and remembers the answers, since loops ask the same again.
class FunctionInference final : public CallInference {
public:
    explicit FunctionInference(const FunctionLibrary& library) : library_(library) {}

    const FunctionLibrary& library() const { return library_; }
    const Function& function(const FunctionName& name) override { return library_.callee(name); }
    Facts inferCall(const FunctionName& name, const Facts& arguments) override;

    /// The cost of the dearest call since this was last asked: one branch, or one iteration.
    double takeFlops() { return std::exchange(flops_, 0); }

private:
    struct Answer {
        Facts arguments;
        Facts results;
        double flops = 0;
    };

    Answer answer(const Function& function, const Facts& arguments);

    const FunctionLibrary& library_;
    std::unordered_map<const Function*, std::vector<Answer>> answers_;
    std::vector<const Function*> callers_;
    double flops_ = 0;
};

}  // namespace tensorscope
