#pragma once

#include "app/output/json.h"
#include "app/output/table.h"
#include "core/analysis/statistics.h"

#include <string>

namespace tensorscope {

/// "25,636,712".
std::string countText(Index count);
/// "1 tensor", "1,200 tensors".
std::string countText(Index count, std::string_view noun);
/// "7.72 G".
std::string magnitudeText(double amount);
/// "?" when unknown.
std::string dtypeText(DType dtype);

std::string writtenText(const std::string& path);
/// All that a command says which only writes a file.
std::string writtenReport(const std::string& path, bool asJson);

/// The name, dtype and shape, and then the values.
std::string tensorListing(std::string_view name, const Tensor& tensor);
/// The name, dtype, shape and statistics, and the values if they are few.
Json tensorSummary(const NamedTensor& named);

/// `columns`, and after them one for each statistic.
std::vector<Table::Column> withStatisticsColumns(std::vector<Table::Column> columns);
/// What has no value, as the mean of no finite numbers, is an empty cell or null.
void addStatistics(std::vector<std::string>& cells, const Statistics& statistics);
void addStatistics(Json& object, const Statistics& statistics);

}  // namespace tensorscope
