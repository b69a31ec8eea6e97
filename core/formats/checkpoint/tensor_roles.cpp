#include "core/formats/checkpoint/tensor_roles.h"

#include "core/base/result.h"
#include "core/base/text.h"
#include "proto/checkpoint.pb.h"

#include <unordered_set>

namespace tensorscope {
namespace {

using Role = StoredTensor::Role;
using Names = std::unordered_set<std::string_view>;

constexpr std::string_view attributesMark = "/.ATTRIBUTES/";
constexpr std::string_view slotMark = "/.OPTIMIZER_SLOT/";
constexpr std::string_view valueAttribute = "VARIABLE_VALUE";
constexpr std::string_view digits = "0123456789";

std::string_view lastPart(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

std::string_view parentOf(std::string_view path) {
    return path.substr(0, std::max<std::size_t>(path.size() - lastPart(path).size(), 1) - 1);
}

/// An object-based key is OBJECT[/.OPTIMIZER_SLOT/OPTIMIZER/SLOT]/.ATTRIBUTES/ATTRIBUTE.
struct ObjectKey {
    std::string_view object;
    /// The optimizer's path and the slot's name, or empty.
    std::string_view slot;
    std::string_view attribute;
};

std::optional<ObjectKey> parseObjectKey(std::string_view key) {
    const std::size_t mark = key.rfind(attributesMark);
    if (mark == std::string_view::npos) {
        return std::nullopt;
    }
    const std::string_view path = key.substr(0, mark);
    const std::size_t slot = path.find(slotMark);
    return ObjectKey{path.substr(0, slot), slot == std::string_view::npos ? "" : path.substr(slot + slotMark.size()),
                     key.substr(mark + attributesMark.size())};
}

/// A slot is shown below its optimizer, not below its variable.
std::string readablePath(const ObjectKey& key) {
    std::string path;
    for (const std::string_view part : {key.slot, key.object, key.attribute == valueAttribute ? "" : key.attribute}) {
        path += path.empty() || part.empty() ? "" : "/";
        for (std::size_t i = 0; i < part.size(); ++i) {
            const bool isEscape = part[i] == '.' && i + 1 < part.size() && (part[i + 1] == '.' || part[i + 1] == 'S');
            path += isEscape && part[++i] == 'S' ? '/' : part[i];
        }
    }
    return path.starts_with('/') ? path.substr(1) : path;
}

Names optimizerPaths(std::span<const StoredTensor> tensors) {
    Names optimizers;
    for (const StoredTensor& tensor : tensors) {
        const auto key = parseObjectKey(tensor.name);
        if (key && !key->slot.empty()) {
            optimizers.insert(parentOf(key->slot));
        } else if (key && lastPart(key->object) == "_iterations") {
            optimizers.insert(parentOf(key->object));
        }
    }
    return optimizers;
}

Role roleOfObject(const ObjectKey& key, const Names& optimizers) {
    if (key.object == "save_counter" || key.attribute.ends_with("_JSON") || key.attribute.starts_with("ITERATOR")) {
        return Role::Bookkeeping;
    }
    if (!key.slot.empty()) {
        return Role::OptimizerState;
    }
    // Each step up hashes the whole path.
    constexpr std::size_t longestPath = 4096;
    // Keras 3 may reach the model's own weights through the optimizer's list of them.
    for (std::string_view path = key.object.substr(0, longestPath);
         !path.empty() && lastPart(path) != "_trainable_variables"; path = parentOf(path)) {
        if (optimizers.contains(path) || lastPart(path) == "optimizer") {
            return Role::OptimizerState;
        }
    }
    return Role::Parameter;
}

/// TF1 names a slot after its variable and its optimizer, as in "dense/kernel/Adam_1".
Role roleOfName(std::string_view name) {
    constexpr auto optimizerParts = std::to_array<std::string_view>(
        {"Adadelta", "Adagrad", "AdagradDA", "Adam", "AdamW", "Adamax", "ExponentialMovingAverage", "Ftrl", "Momentum",
         "Nadam", "ProximalAdagrad", "RMSProp", "RMSprop", "SGD", "adam_m", "adam_v", "beta1_power", "beta2_power"});
    if (name == objectGraphKey || lastPart(name) == "global_step") {
        return Role::Bookkeeping;
    }
    for (std::string_view part : split(name, '/')) {
        const std::string_view unnumbered = part.substr(0, part.find_last_not_of(digits) + 1);
        part = unnumbered.ends_with('_') ? unnumbered.substr(0, unnumbered.size() - 1) : part;
        constexpr std::string_view suffix = "Optimizer";
        part.remove_suffix(part.ends_with(suffix) ? suffix.size() : 0);
        if (std::ranges::find(optimizerParts, part) != optimizerParts.end()) {
            return Role::OptimizerState;
        }
    }
    return Role::Parameter;
}

bool isListItem(const StoredTensor& tensor) {
    return !tensor.objectPath.empty() &&
           lastPart(tensor.objectPath).find_first_not_of(digits) == std::string_view::npos;
}

/// "variables/3" says little, so the variable's own name takes the number's place where that leaves paths unique.
void nameListItems(std::span<StoredTensor> tensors) {
    const auto stored = std::ranges::find(tensors, objectGraphKey, &StoredTensor::name);
    tensorflow::TrackableObjectGraph graph;
    if (stored == tensors.end() || std::ranges::none_of(tensors, isListItem) ||
        !attempt([&] { return graph.ParseFromString(stored->source->read().only<std::string>()); }).value_or(false)) {
        return;
    }
    std::unordered_map<std::string_view, std::string_view> ownNames;
    for (const auto& node : graph.nodes()) {
        for (const auto& attribute : node.attributes()) {
            ownNames[attribute.checkpoint_key()] = attribute.full_name();
        }
    }
    std::vector<std::string> paths;
    std::unordered_map<std::string, int> uses;
    for (const StoredTensor& tensor : tensors) {
        const std::string_view own = isListItem(tensor) ? ownNames[tensor.name] : "";
        const bool tellsMore = !own.empty() && own != "Variable";
        paths.push_back(tellsMore ? fmt::format("{}/{}", parentOf(tensor.objectPath), own) : tensor.objectPath);
        ++uses[paths.back()];
    }
    for (std::size_t i = 0; i < tensors.size(); ++i) {
        if (uses[paths[i]] == 1) {
            tensors[i].objectPath = paths[i];
        }
    }
}

}  // namespace

void describeTensors(std::span<StoredTensor> tensors) {
    const Names optimizers = optimizerPaths(tensors);
    for (StoredTensor& tensor : tensors) {
        if (const auto key = parseObjectKey(tensor.name)) {
            tensor.objectPath = readablePath(*key);
            tensor.role = roleOfObject(*key, optimizers);
        } else {
            tensor.role = roleOfName(tensor.name);
        }
        if (tensor.source->dtype() == DType::Variant) {
            tensor.role = Role::Bookkeeping;
        }
    }
    nameListItems(tensors);
}

}  // namespace tensorscope
