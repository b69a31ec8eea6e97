#pragma once

#include "core/base/error.h"
#include "core/tensor/tensor_source.h"

#include <cstdint>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

namespace tensorscope {

class InputFile;

/// Something that outlives a run and is no variable, such as a lookup table.
class Resource {
public:
    virtual ~Resource() = default;
    virtual std::unique_ptr<Resource> clone() const = 0;
};

/// A scalar resource tensor that names a variable or a Resource. A handle holds only the name, so it means the
/// same in every copy of a State. A Ref tensor is such a handle too.
Tensor makeHandle(std::string key);
/// Throws if the tensor is no such handle.
const std::string& keyOf(const Tensor& handle);

struct Node;
/// The key under which a node's variable or table lives: its `shared_name`, else its own name.
std::string resourceKey(const Node& node);

/// All that runs can change: variables, tables and random counters. A copy is cheap and independent.
/// One thread uses a State at a time.
class State {
public:
    State();

    bool isInitialized(const std::string& variable) const;
    /// Loads a restored variable on first use. Throws if it has no value.
    const Tensor& read(const std::string& variable);
    /// The value without loading it; null if it has none.
    TensorSourcePointer peek(const std::string& variable) const;
    void assign(const std::string& variable, Tensor value);
    /// The value stays where it is until it is read.
    void restore(const std::string& variable, TensorSourcePointer source);
    /// The value, unshared, to change in place. Throws if it has none.
    Tensor& modify(const std::string& variable);
    /// Equal in two States only if their variables are equal.
    std::uint64_t variablesVersion() const { return variablesVersion_; }

    /// Null if there is none.
    const Resource* findResource(const std::string& key) const;
    void setResource(const std::string& key, std::unique_ptr<Resource> resource);
    /// The resource, unshared, to change in place; null if there is none.
    Resource* modifyResource(const std::string& key);

    /// How far a random op has moved along its stream; 0 at first.
    std::uint64_t& randomCounter(const std::string& key) { return randomCounters_[key]; }
    /// Seeds the random ops that have no seed, so that a copy of this State replays them alike.
    std::uint64_t entropy() const { return entropy_; }

    /// The only folder from which ops may read files; with none, they can read nothing. Those of its files that were
    /// opened with the model are read as they were then.
    void setAssets(std::string folder, std::vector<std::shared_ptr<const InputFile>> opened = {});
    /// Throws if `path` lies outside the asset folder.
    std::string readAsset(const std::string& path) const;

private:
    struct Variable {
        Tensor value;
        TensorSourcePointer stored;
    };

    Variable& loaded(const std::string& variable);

    std::unordered_map<std::string, Variable> variables_;
    std::unordered_map<std::string, std::shared_ptr<Resource>> resources_;
    std::unordered_map<std::string, std::uint64_t> randomCounters_;
    std::string assetFolder_;
    std::vector<std::shared_ptr<const InputFile>> openedAssets_;
    std::uint64_t variablesVersion_ = 0;
    std::uint64_t entropy_;
};

}  // namespace tensorscope
