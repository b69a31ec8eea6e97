#pragma once

#include "core/analysis/statistics.h"
#include "core/model/session.h"
#include "core/runtime/observer.h"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace tensorscope {

/// The op at which a NaN or an infinity begins: the one that makes it, or the first to compute with a stored one.
struct Culprit {
    struct Operand {
        std::string name;
        DType dtype;
        Shape shape;
        Statistics statistics;
        /// Its element at the offending index, where its shape broadcasts to the output's; else empty.
        std::string value;
    };

    std::string name;
    std::string opName;
    /// Of the loops around it, the outermost first.
    Indices iterations = {};
    /// How often it had run before.
    Index earlierRuns = 0;
    std::vector<Operand> inputs = {};
    /// The first element of its output that is at fault, and that element.
    Indices index = {};
    double value = 0;
};

struct NonFiniteFault {
    Culprit culprit;
    /// The weight or input that was not finite to begin with; else empty.
    std::string source;
    /// Such a variable's key in the checkpoint; else empty.
    std::string sourceKey;
    /// The ops through which it goes, from the culprit on, each once.
    std::vector<std::string> path;
    /// The fetch that it reaches, or the CheckNumerics; empty if it comes to nothing.
    std::string reached;
    /// The shortest way from an input to just before the culprit, or to the loop or branch that it is in.
    std::vector<std::string> approach = {};
};

/// What happened, in one sentence.
std::string describe(const NonFiniteFault& fault);

/// Follows every NaN and infinity of a run, element by element, to find the first that does harm. One that a later
/// op removes, as softmax does a mask, is not blamed.
class NonFiniteTracer final : public StepObserver {
public:
    /// Makes itself the observer of `job`, which then runs node by node.
    NonFiniteTracer(const Network& network, Job& job);
    ~NonFiniteTracer() override;

    void before(const ObservedStep& step) override;
    void after(const ObservedStep& step) override;

    /// Calls `run`, which runs the job and gives its results. Nothing if all of those are finite.
    std::optional<NonFiniteFault> faultIn(Callback<std::vector<NamedTensor>()> run);
    /// Where faultIn() found nothing: the first NaN that a later op removed, as pooling or a Select may.
    std::optional<NonFiniteFault> lostNan() const;

private:
    class Tracing;
    std::unique_ptr<Tracing> tracing_;
};

}  // namespace tensorscope
