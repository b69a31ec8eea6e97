#pragma once

#include "app/output/json.h"
#include "core/analysis/activations.h"
#include "core/analysis/non_finite.h"
#include "core/analysis/profile.h"

namespace tensorscope {

/// What `run` finds besides its outputs, each only if it was asked for.
struct RunFindings {
    std::optional<std::vector<Activation>> activations = {};
    std::optional<Profile> profile = {};
    bool seeksNonFinite = false;
    std::optional<NonFiniteFault> fault = {};
    /// Without a fault, a NaN that came to nothing.
    std::optional<NonFiniteFault> lostNan = {};
};

std::string findingsText(const RunFindings& findings);
void addFindings(Json& report, const RunFindings& findings);

}  // namespace tensorscope
