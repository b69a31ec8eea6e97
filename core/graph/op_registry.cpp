#include "core/graph/op_registry.h"

#include "core/base/error.h"
#include "core/base/lazy.h"

#include <algorithm>
#include <unordered_map>

namespace tensorscope {

struct OpRegistry::Rows {
    /// A signature is parsed on first use, since a model needs few of them and start-up counts.
    struct Row {
        OpDef definition;
        Lazy<Op> parsed;

        const Op* op() const {
            return &parsed.get([&] { return Op(definition); });
        }
    };
    std::unordered_map<std::string_view, Row> byName;
};

OpRegistry::OpRegistry() : rows_(std::make_unique<Rows>()) {}
OpRegistry::OpRegistry(OpRegistry&& other) noexcept = default;
OpRegistry::~OpRegistry() = default;

void OpRegistry::add(const OpDef& row) {
    const auto [entry, isNew] = rows_->byName.try_emplace(row.name);
    require(isNew, "the op {} is registered twice", row.name);
    entry->second.definition = row;
}

void OpRegistry::addEach(std::initializer_list<std::string_view> names, OpDef row) {
    for (const std::string_view name : names) {
        row.name = name;
        add(row);
    }
}

const Op* OpRegistry::find(std::string_view name) const {
    const auto found = rows_->byName.find(name);
    return found == rows_->byName.end() ? nullptr : found->second.op();
}

std::vector<const Op*> OpRegistry::all() const {
    std::vector<const Op*> ops;
    for (const auto& [name, row] : rows_->byName) {
        ops.push_back(row.op());
    }
    std::ranges::sort(ops, {}, &Op::name);
    return ops;
}

}  // namespace tensorscope
