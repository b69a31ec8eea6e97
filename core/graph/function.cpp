#include "core/graph/function.h"

#include "core/base/error.h"
#include "core/base/lazy.h"

#include <algorithm>
#include <map>
#include <mutex>

namespace tensorscope {

namespace {

/// A template that calls itself with ever new values would have no end of instances.
constexpr std::size_t mostInstances = 10'000;

/// Equal only for equal values.
std::string instanceKey(const FunctionName& called) {
    std::string key = attributeText(called);
    for (const Attribute& attribute : called.attributes.all()) {
        if (const auto* tensor = std::get_if<TensorSourcePointer>(&attribute.value)) {
            key += fmt::format(" {}", fmt::ptr(tensor->get()));
        }
    }
    return key;
}

void addFunctionsIn(const Attributes& attributes, std::vector<std::string>& names) {
    const auto add = [&](const FunctionName& function) {
        names.push_back(function.name);
        addFunctionsIn(function.attributes, names);
    };
    for (const auto& [name, value] : attributes.all()) {
        if (name.starts_with('_')) {
            continue;
        }
        if (const auto* function = std::get_if<FunctionName>(&value)) {
            add(*function);
        } else if (const auto* functions = std::get_if<std::vector<FunctionName>>(&value)) {
            std::ranges::for_each(*functions, add);
        }
    }
}

}  // namespace

struct FunctionLibrary::Entries {
    struct Entry {
        std::function<Function()> build;
        Lazy<Function> built;
    };
    std::vector<std::string> names;
    std::map<std::string, Entry, std::less<>> byName;
    std::mutex instancesMutex;
    std::map<std::string, Function> instances;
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

const Function& FunctionLibrary::callee(const FunctionName& called) const {
    const Function& function = get(called.name);
    if (!function.instantiate) {
        return function;
    }
    const std::string key = instanceKey(called);
    const std::lock_guard lock(entries_->instancesMutex);
    auto& instances = entries_->instances;
    if (!instances.contains(key)) {
        require(instances.size() < mostInstances, "its templates have more than {} instances", mostInstances);
        instances.emplace(key, function.instantiate(called.attributes));
    }
    return instances.at(key);
}

std::vector<std::string> calledFunctions(const Node& node, const FunctionLibrary& library) {
    std::vector<std::string> names;
    if (node.op == nullptr && library.contains(node.opName)) {
        names.push_back(node.opName);
    }
    addFunctionsIn(node.attributes, names);
    return names;
}

}  // namespace tensorscope
