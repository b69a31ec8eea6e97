#pragma once

#include "core/kernels/rows.h"

#include <tsl/robin_map.h>

#include <cstring>
#include <string_view>

namespace tensorscope {

/// The row of each key, which is a string of bytes. Most keys that are numbers are int64, and are kept as such.
class KeyRows {
public:
    Index size() const { return std::ssize(words_) + std::ssize(texts_); }

    /// Gives kernels::noRow for an unknown key.
    Index find(std::string_view key) const {
        const auto rowIn = [](const auto& map, auto wanted) {
            const auto entry = map.find(wanted);
            return entry != map.end() ? entry->second : kernels::noRow;
        };
        return isWord(key) ? rowIn(words_, wordOf(key)) : rowIn(texts_, key);
    }

    /// Gives the key's row, which is `row` if the key is new.
    Index insert(std::string_view key, Index row) {
        return isWord(key) ? words_.try_emplace(wordOf(key), row).first->second
                           : texts_.try_emplace(std::string(key), row).first->second;
    }

    void erase(std::string_view key) { isWord(key) ? words_.erase(wordOf(key)) : texts_.erase(key); }

    /// In no order.
    Indices rows() const {
        Indices all;
        const auto rowOf = [](const auto& entry) { return entry.second; };
        std::transform(words_.begin(), words_.end(), std::back_inserter(all), rowOf);
        std::transform(texts_.begin(), texts_.end(), std::back_inserter(all), rowOf);
        return all;
    }

private:
    struct Hash {
        /// The map reads the low bits of a hash, so all others are mixed into those.
        std::size_t operator()(std::uint64_t word) const { return (word ^ word >> 32) * 0x9e3779b97f4a7c15 >> 32; }
        std::size_t operator()(std::string_view text) const { return std::hash<std::string_view>()(text); }
    };

    static bool isWord(std::string_view key) { return key.size() == sizeof(std::uint64_t); }
    static std::uint64_t wordOf(std::string_view key) {
        std::uint64_t word = 0;
        std::memcpy(&word, key.data(), sizeof word);
        return word;
    }

    tsl::robin_map<std::uint64_t, Index, Hash> words_;
    tsl::robin_map<std::string, Index, Hash, std::equal_to<>> texts_;
};

}  // namespace tensorscope
