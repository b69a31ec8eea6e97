#pragma once

#include "core/model/session.h"

#include <string>
#include <vector>

namespace tensorscope {

/// A run as `tensorscope test` will repeat it, on the model as it is on disk.
struct CaseRecipe {
    Job job;
    /// For each of the job's fetches, a name that `--fetch` accepts.
    std::vector<std::string> fetchNames;
    std::string signature = {};
    /// Empty for the model's own.
    std::string checkpoint = {};
    bool initializes = false;
};

/// Runs the recipe from the start, and writes case.json, inputs.npz and expected.npz, all or nothing. It refuses a
/// run whose results are not the same each time. Returns a notice for each tensor that was changed or left out.
std::vector<std::string> recordCase(const std::string& folder, const NetworkPointer& network, const CaseRecipe& recipe,
                                    Progress& progress);

}  // namespace tensorscope
