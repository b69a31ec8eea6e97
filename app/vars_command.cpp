#include "app/commands.h"
#include "app/model_options.h"
#include "app/output/wording.h"
#include "core/model/initializer_text.h"
#include "core/model/tensor_rows.h"

#include <algorithm>

namespace tensorscope {
namespace {

constexpr Option statsOption{"--stats", "", "Read every value: min, max, mean, deviation, zeros, NaNs, infinities"};

struct Entry {
    TensorRow row;
    /// The variable's name or the path in the object tree, where that says more than the key.
    std::string alias = {};
    std::optional<bool> trainable = {};
    std::string initializer = {};
    std::string problem = {};
    Statistics statistics = {};
};

Entry entryOf(const TensorRow& row, const Network* network) {
    Entry entry{row};
    entry.alias = row.stored != nullptr ? row.stored->objectPath : "";
    entry.problem = row.source ? row.source->knownDamage() : "";
    if (const Variable* variable = row.variable) {
        entry.alias = variable->name;
        entry.trainable = variable->trainable;
        entry.initializer = initializerText(network->graph(), *variable);
        entry.problem = entry.problem.empty() && variable->restored ? variable->restored->knownDamage() : entry.problem;
    }
    entry.alias = entry.alias == row.name ? "" : entry.alias;
    return entry;
}

void measure(std::vector<Entry>& entries, Progress& progress) {
    std::vector<Entry*> stored;
    std::vector<TensorSourcePointer> sources;
    for (Entry& entry : entries) {
        if (entry.row.source) {
            stored.push_back(&entry);
            sources.push_back(entry.row.source);
        }
    }
    const std::vector<Result<Statistics>> results = statisticsOfEach(sources, progress);
    for (std::size_t i = 0; i < results.size(); ++i) {
        if (results[i]) {
            stored[i]->statistics = *results[i];
        } else {
            stored[i]->problem = results[i].error().message;
        }
    }
}

std::string roleText(const TensorRow& row) {
    if (row.stored == nullptr) {
        return row.variable != nullptr ? "not stored" : "constant";
    }
    return row.stored->role == StoredTensor::Role::Parameter        ? "parameter"
           : row.stored->role == StoredTensor::Role::OptimizerState ? "optimizer"
                                                                    : "bookkeeping";
}

Json jsonReport(const std::vector<Entry>& entries, bool hasStatistics) {
    const auto textOrNull = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
    const auto describe = [&](const Entry& entry) {
        Json object = Json::object({{"name", entry.row.name},
                                    {"dtype", entry.row.dtype},
                                    {"shape", entry.row.shape},
                                    {"role", roleText(entry.row)},
                                    {"alias", textOrNull(entry.alias)},
                                    {"trainable", entry.trainable},
                                    {"initializer", textOrNull(entry.initializer)},
                                    {"problem", textOrNull(entry.problem)}});
        if (hasStatistics) {
            addStatistics(object, entry.statistics);
        }
        return object;
    };
    return Json::object({{"variables", Json::array(entries, describe)}});
}

std::string textReport(const std::vector<Entry>& entries) {
    std::vector<Table::Column> columns = withStatisticsColumns({{"Name"}, {"Known as"}, {"Dtype"}, {"Shape"}});
    columns.insert(columns.end(), {{"Role"}, {"Trainable"}, {"Initializer"}, {"Problem"}});
    Table table(std::move(columns));
    const bool rolesDiffer = std::ranges::any_of(
        entries, [&](const Entry& entry) { return roleText(entry.row) != roleText(entries.front().row); });
    for (const Entry& entry : entries) {
        std::vector<std::string> cells{entry.row.name, entry.alias, dtypeText(entry.row.dtype), entry.row.shape.text()};
        addStatistics(cells, entry.statistics);
        const char* trainable = !entry.trainable ? "" : *entry.trainable ? "yes" : "no";
        cells.insert(cells.end(),
                     {rolesDiffer ? roleText(entry.row) : "", trainable, entry.initializer, entry.problem});
        table.add(std::move(cells));
    }
    return entries.empty() ? "There are no variables or stored tensors.\n" : table.text();
}

ExitStatus listVariables(const Arguments& arguments, Console& console) {
    const auto [model, network] = openNamedModel(arguments, console);
    std::vector<TensorRow> rows = tensorRows(*model, network.get());
    std::vector<Entry> entries;
    entries.reserve(rows.size());
    for (const TensorRow& row : std::exchange(rows, {})) {
        entries.push_back(entryOf(row, network.get()));
    }
    if (arguments.has(statsOption)) {
        measure(entries, console.progress());
    }
    console.print(arguments.has(jsonOption) ? jsonReport(entries, arguments.has(statsOption)).line()
                                            : textReport(entries));
    if (const auto count = std::ranges::count_if(entries, [](const Entry& entry) { return !entry.problem.empty(); })) {
        console.notice(fmt::format("there is a problem with {}", countText(count, "tensor")));
    }
    return ExitStatus::Fine;
}

}  // namespace

Command varsCommand() {
    return {"vars",
            "List variables and stored tensors",
            {fileOption, statsOption, checkpointOption, tagsOption, jsonOption},
            "  tensorscope vars training/model.ckpt-1000 --stats",
            listVariables};
}

}  // namespace tensorscope
