#pragma once

#include "core/kernels/rows.h"

#include <string_view>

namespace tensorscope {

/// Numbers keys, which are strings of bytes, as they come. It is a hash table with open addressing.
class KeyRows {
public:
    /// If `areWords`, all keys have one size of at most 8 bytes. Then hashes tell them apart, and no key is kept.
    explicit KeyRows(bool areWords) : areWords_(areWords), slots_(16) {}

    Index size() const { return size_; }
    /// The row that a new key would get.
    Index nextRow() const { return nextRow_; }
    /// The key's row, or kernels::noRow.
    Index find(std::string_view key) const;
    /// The same for keys of one size that lie side by side.
    void findEach(std::string_view keys, std::span<Index> rows) const;
    /// The key's row, and whether it is new. A row is never given out twice.
    std::pair<Index, bool> insert(std::string_view key);
    void erase(std::string_view key);
    /// The rows of all keys, in order.
    Indices rows() const;

private:
    struct Slot {
        std::uint64_t hash = 0;
        Index row = kernels::noRow;
    };

    std::uint64_t hashOf(std::string_view key) const;
    /// Where the search for a hash starts.
    std::size_t homeOf(std::uint64_t hash) const;
    std::size_t wrapped(std::size_t place) const { return place & (slots_.size() - 1); }
    /// The place of the key's slot, or of the free one that it would take.
    std::size_t placeOf(std::string_view key) const;
    void grow();

    bool areWords_;
    /// A power of two of them, at least half of which are free.
    std::vector<Slot> slots_;
    std::vector<std::string> keyOfRow_;
    Index size_ = 0;
    Index nextRow_ = 0;
};

}  // namespace tensorscope
