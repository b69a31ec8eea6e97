#pragma once

#include "app/model_options.h"
#include "app/output/json.h"
#include "core/analysis/summary.h"

namespace tensorscope {

/// What `info` says about a model.
struct InfoReport {
    const Model& model;
    /// Null for a model without a graph.
    const Network* network = nullptr;
    /// The entry point whose costs `summary` holds.
    std::string summarizedKey = {};
    Summary summary = {};
    /// Those that chose the graph and its weights.
    std::vector<std::string> openingOptions = {};
};

/// Follows --signature and --shape.
InfoReport infoReport(const OpenedModel& opened, const Arguments& arguments);

Json infoJson(const InfoReport& report);
std::string infoText(const InfoReport& report);

}  // namespace tensorscope
