#pragma once

#include "core/base/callback.h"

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

namespace tensorscope {
class Progress;
}

namespace tensorscope::fuzz {

struct Target {
    std::string_view name;
    /// Made from the fixtures in tests/data.
    std::vector<std::string> (*seeds)();
    void (*use)(std::string_view input, Progress& progress);
    /// In percent, how many of the mutations treat the input as a MetaGraphDef rather than as bytes.
    int graphMutations = 0;
};

Target tensorFilesTarget();
Target checkpointsTarget();
Target graphFilesTarget();
Target typedValuesTarget();
Target runsTarget();

/// Throws if there is none.
Target targetNamed(std::string_view name);

/// Uses the input with little memory, and cancels it after `patience`. Gives whether it was used to the end.
bool feed(const Target& target, std::string_view input,
          std::chrono::milliseconds patience = std::chrono::milliseconds(100));

/// Gives false if `work` is refused with a message for the user, is cancelled or lacks memory.
/// Any other exception is a finding, and passes through.
bool tolerate(Callback<void()> work);

}  // namespace tensorscope::fuzz
