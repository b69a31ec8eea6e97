#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <unordered_map>

namespace tensorscope {

/// Remembers each value for as long as its owner lives, without keeping that alive. Any thread may use it.
template <class Key, class Value>
class WeakCache {
public:
    std::optional<Value> find(const Key& key) const {
        const std::lock_guard lock(mutex_);
        const auto found = entries_.find(key);
        return found == entries_.end() || found->second.owner.expired() ? std::nullopt
                                                                        : std::optional(found->second.value);
    }

    void add(Key key, std::weak_ptr<const void> owner, Value value) {
        const std::lock_guard lock(mutex_);
        if (entries_.size() >= nextSweep_) {
            std::erase_if(entries_, [](const auto& entry) { return entry.second.owner.expired(); });
            nextSweep_ = 2 * entries_.size() + 1;
        }
        entries_.insert_or_assign(std::move(key), Entry{std::move(owner), std::move(value)});
    }

private:
    struct Entry {
        std::weak_ptr<const void> owner;
        Value value;
    };

    mutable std::mutex mutex_;
    std::unordered_map<Key, Entry> entries_;
    std::size_t nextSweep_ = 0;
};

}  // namespace tensorscope
