#include "core/graph/state.h"

#include "core/base/input_file.h"
#include "core/base/paths.h"
#include "core/graph/node.h"

#include <atomic>
#include <random>

namespace tensorscope {
namespace {

struct Handle final : Object {
    explicit Handle(std::string name) : key(std::move(name)) {}
    std::string describe() const override { return fmt::format("handle of '{}'", key); }

    std::string key;
};

std::uint64_t newVersion() {
    static std::atomic<std::uint64_t> last = 0;
    return ++last;
}

std::uint64_t newEntropy() {
    std::random_device device;
    return std::uniform_int_distribution<std::uint64_t>()(device);
}

}  // namespace

Tensor makeHandle(std::string key) {
    return Tensor::holding(DType::Resource, std::make_shared<Handle>(std::move(key)));
}

const std::string& keyOf(const Tensor& handle) {
    const auto* named = handle.dtype() == DType::Resource && handle.count() == 1
                            ? dynamic_cast<const Handle*>(handle.only<ObjectPointer>().get())
                            : nullptr;
    require(named != nullptr, "a variable or table is needed, but the input is {} {}", handle.dtype(), handle.shape());
    return named->key;
}

std::string resourceKey(const Node& node) {
    // Eager TensorFlow gives all its unshared resources this one name.
    constexpr std::string_view anonymous = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";
    const auto* shared = std::get_if<std::string>(node.findAttribute("shared_name"));
    return shared != nullptr && !shared->empty() && *shared != anonymous ? *shared : node.name;
}

State::State() : entropy_(newEntropy()) {}

bool State::isInitialized(const std::string& variable) const {
    const auto found = variables_.find(variable);
    return found != variables_.end() && (found->second.value || found->second.stored);
}

State::Variable& State::loaded(const std::string& variable) {
    const auto found = variables_.find(variable);
    require(found != variables_.end() && (found->second.value || found->second.stored),
            "the variable '{}' is not initialized: restore it from a checkpoint, or run the initializers (--init)",
            variable);
    Variable& held = found->second;
    if (!held.value) {
        held.value = held.stored->read();
    }
    return held;
}

const Tensor& State::read(const std::string& variable) {
    return loaded(variable).value;
}

TensorSourcePointer State::peek(const std::string& variable) const {
    const auto found = variables_.find(variable);
    if (found == variables_.end()) {
        return nullptr;
    }
    return found->second.stored || !found->second.value ? found->second.stored : sourceOf(found->second.value);
}

void State::assign(const std::string& variable, Tensor value) {
    variables_[variable] = {std::move(value), nullptr};
    variablesVersion_ = newVersion();
}

void State::restore(const std::string& variable, TensorSourcePointer source) {
    variables_[variable] = {{}, std::move(source)};
    variablesVersion_ = newVersion();
}

Tensor& State::modify(const std::string& variable) {
    Variable& held = loaded(variable);
    held.stored = nullptr;
    Tensor& value = held.value;
    if (!value.isSoleOwner()) {
        value = value.clone();
    }
    variablesVersion_ = newVersion();
    return value;
}

const Resource* State::findResource(const std::string& key) const {
    const auto found = resources_.find(key);
    return found == resources_.end() ? nullptr : found->second.get();
}

void State::setResource(const std::string& key, std::unique_ptr<Resource> resource) {
    resources_[key] = std::move(resource);
}

Resource* State::modifyResource(const std::string& key) {
    const auto found = resources_.find(key);
    if (found == resources_.end() || !found->second) {
        return nullptr;
    }
    if (found->second.use_count() > 1) {
        found->second = found->second->clone();
    }
    return found->second.get();
}

void State::setAssets(std::string folder, std::vector<std::shared_ptr<const InputFile>> opened) {
    assetFolder_ = std::move(folder);
    openedAssets_ = std::move(opened);
}

std::string State::readAsset(const std::string& path) const {
    if (const auto file = std::ranges::find(openedAssets_, path, &InputFile::path); file != openedAssets_.end()) {
        std::string bytes = (*file)->readAll();
        (*file)->requireUnchanged();
        return bytes;
    }
    require(liesWithin(path, assetFolder_), "reading '{}' is refused: a model may read only files in its own folder",
            path);
    return InputFile(path).readAll();
}

}  // namespace tensorscope
