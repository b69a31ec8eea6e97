#include "core/edit/row_finder.h"

#include "core/base/error.h"
#include "core/edit/name_pattern.h"
#include "core/model/restoring.h"

namespace tensorscope {
namespace {

using Role = StoredTensor::Role;

std::array<std::string_view, 4> namesOf(const TensorRow& row) {
    const SaveSliceInfo* slice = row.variable != nullptr ? sliceOf(*row.variable) : nullptr;
    const std::string_view own = row.name;
    return {own, row.variable != nullptr ? row.variable->name : own,
            row.stored != nullptr && !row.stored->objectPath.empty() ? row.stored->objectPath : own,
            slice != nullptr ? slice->fullName : own};
}

Role roleOf(const TensorRow& row) {
    if (row.stored != nullptr) {
        return row.stored->role;
    }
    // The other constants of a frozen graph are shapes and axes.
    return row.variable != nullptr || isFloating(row.dtype) ? Role::Parameter : Role::Bookkeeping;
}

}  // namespace

RowFinder::RowFinder(const Snapshot& model) {
    if (const MetaGraph* metaGraph = defaultMetaGraph(*model)) {
        network_ = std::make_shared<const Network>(model, *metaGraph);
    }
    rows_ = tensorRows(*model, network_.get());
    for (const TensorRow& row : rows_) {
        byName_.emplace(row.name, &row);
    }
    for (const TensorRow& row : rows_) {
        for (const std::string_view name : namesOf(row)) {
            byName_.emplace(name, &row);
        }
    }
}

const TensorRow* RowFinder::named(std::string_view name) const {
    const bool hasIndex = name.ends_with(":0") && !byName_.contains(name);
    const auto found = byName_.find(name.substr(0, name.size() - (hasIndex ? 2 : 0)));
    return found == byName_.end() ? nullptr : found->second;
}

std::vector<const TensorRow*> RowFinder::matching(std::string_view pattern, Takes takes) const {
    if (const TensorRow* row = named(pattern)) {
        return {row};
    }
    const NamePattern wildcards(pattern);
    if (!wildcards.hasWildcard()) {
        const NamePattern scope(fmt::format("{}/*", pattern));
        require(std::ranges::none_of(byName_, [&](const auto& entry) { return scope.matches(entry.first); }),
                "'{0}' is no tensor; for all that lie in it, write '{0}/*'", pattern);
        return {&findRow(rows_, pattern)};
    }
    std::vector<const TensorRow*> found;
    for (const TensorRow& row : rows_) {
        if (roleOf(row) != Role::Bookkeeping &&
            std::ranges::any_of(namesOf(row), [&](std::string_view name) { return wildcards.matches(name); })) {
            found.push_back(&row);
        }
    }
    require(!found.empty(), "no variable or stored tensor matches '{}'", pattern);
    const auto isState = [](const TensorRow* row) { return roleOf(*row) == Role::OptimizerState; };
    if (takes == Takes::Parameters && !std::ranges::all_of(found, isState)) {
        std::erase_if(found, isState);
    }
    return found;
}

const std::string& RowFinder::keyOf(const Variable& variable) const {
    if (variable.stored != nullptr) {
        return variable.stored->name;
    }
    if (!restoreKeys_) {
        restoreKeys_ = restoreKeys(network_->graph(), network_->metaGraph(), network_->variables());
    }
    return (*restoreKeys_)[&variable - network_->variables().data()];
}

const SaveSliceInfo* sliceOf(const Variable& variable) {
    return variable.def != nullptr && variable.def->saveSliceInfo ? &*variable.def->saveSliceInfo : nullptr;
}

}  // namespace tensorscope
