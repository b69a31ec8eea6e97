#include "core/graph/function.h"

#include "core/base/error.h"
#include "core/base/lazy.h"

#include <map>

namespace tensorscope {

struct FunctionLibrary::Entries {
    struct Entry {
        std::function<Function()> build;
        Lazy<Function> built;
    };
    std::vector<std::string> names;
    std::map<std::string, Entry, std::less<>> byName;
};

FunctionLibrary::FunctionLibrary() : entries_(std::make_unique<Entries>()) {}
FunctionLibrary::~FunctionLibrary() = default;

void FunctionLibrary::add(std::string name, std::function<Function()> build) {
    entries_->byName[name].build = std::move(build);
    entries_->names.push_back(std::move(name));
}

const std::vector<std::string>& FunctionLibrary::names() const {
    return entries_->names;
}

bool FunctionLibrary::contains(std::string_view name) const {
    return entries_->byName.contains(name);
}

const Function& FunctionLibrary::get(std::string_view name) const {
    const auto found = entries_->byName.find(name);
    require(found != entries_->byName.end(), "the function '{}' is missing from the file", name);
    return found->second.built.get(found->second.build);
}

std::vector<std::string> calledFunctions(const Node& node, const FunctionLibrary& library) {
    if (node.op == nullptr && library.contains(node.opName)) {
        return {node.opName};
    }
    std::vector<std::string> names;
    for (const auto& [name, value] : node.attributes.all()) {
        if (name.starts_with('_')) {
            continue;
        }
        if (const auto* function = std::get_if<FunctionName>(&value)) {
            names.push_back(function->name);
        } else if (const auto* functions = std::get_if<std::vector<FunctionName>>(&value)) {
            for (const FunctionName& each : *functions) {
                names.push_back(each.name);
            }
        }
    }
    return names;
}

}  // namespace tensorscope
