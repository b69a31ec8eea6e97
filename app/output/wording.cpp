#include "app/output/wording.h"

#include "core/base/text.h"
#include "core/tensor/value_text.h"

namespace tensorscope {

std::string countText(Index count) {
    return fmt::to_string(fmt::group_digits(count));
}

std::string countText(Index count, std::string_view noun) {
    return fmt::format("{} {}{}", countText(count), noun, count == 1 ? "" : "s");
}

std::string magnitudeText(double amount) {
    constexpr std::array prefixes{"", " k", " M", " G", " T", " P"};
    std::size_t prefix = 0;
    for (; amount >= 999.5 && prefix + 1 < prefixes.size(); amount /= 1000) {
        ++prefix;
    }
    return fmt::format("{:.3g}{}", amount, prefixes.at(prefix));
}

std::string dtypeText(DType dtype) {
    return dtype == DType::Invalid ? "?" : nameOf(dtype);
}

std::string writtenText(const std::string& path) {
    return fmt::format("Wrote {}\n", printable(path));
}

std::string writtenReport(const std::string& path, bool asJson) {
    return asJson ? Json::object({{"written", path}}).line() : writtenText(path);
}

std::string tensorListing(std::string_view name, const Tensor& tensor) {
    return fmt::format("{}  {} {}\n{}\n", printable(name), tensor.dtype(), tensor.shape(), tensorText(tensor));
}

Json tensorSummary(const NamedTensor& named) {
    constexpr Index mostValues = 1000;
    const auto& [name, tensor] = named;
    Json object = Json::object({{"name", name}, {"dtype", tensor.dtype()}, {"shape", tensor.shape()}});
    addStatistics(object, statisticsOf(tensor));
    if (tensor.count() <= mostValues) {
        object.add("values", Json::valuesOf(tensor));
    }
    return object;
}

std::vector<Table::Column> withStatisticsColumns(std::vector<Table::Column> columns) {
    for (const char* title : {"Min", "Max", "Mean", "Std", "Zeros", "NaNs", "Infs"}) {
        columns.push_back({title, Table::Align::Right});
    }
    return columns;
}

void addStatistics(std::vector<std::string>& cells, const Statistics& statistics) {
    for (const double value : {statistics.min, statistics.max, statistics.mean, statistics.deviation}) {
        cells.push_back(statistics.finite > 0 ? fmt::format("{:.5g}", value) : "");
    }
    const bool hasNumbers = statistics.finite + statistics.nans + statistics.infinities > 0;
    for (const Index count : {statistics.zeros, statistics.nans, statistics.infinities}) {
        cells.push_back(hasNumbers ? countText(count) : "");
    }
}

void addStatistics(Json& object, const Statistics& statistics) {
    const auto ofFinite = [&](double value) { return statistics.finite > 0 ? Json(value) : Json(); };
    object.add("min", ofFinite(statistics.min));
    object.add("max", ofFinite(statistics.max));
    object.add("mean", ofFinite(statistics.mean));
    object.add("std", ofFinite(statistics.deviation));
    object.add("zeros", statistics.zeros);
    object.add("nans", statistics.nans);
    object.add("infs", statistics.infinities);
}

}  // namespace tensorscope
