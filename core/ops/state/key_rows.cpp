#include "core/ops/state/key_rows.h"

#include <bit>
#include <cstring>
#include <utility>

namespace tensorscope {

using kernels::noRow;

std::uint64_t KeyRows::hashOf(std::string_view key) const {
    if (!areWords_) {
        return std::hash<std::string_view>()(key);
    }
    std::uint64_t word = 0;
    if (key.size() == sizeof word) {
        std::memcpy(&word, key.data(), sizeof word);
    } else {
        for (const unsigned char byte : key) {
            word = word << 8 | byte;
        }
    }
    // Both steps can be undone, so no two words share a hash.
    return (word ^ word >> 32) * 0x9e3779b97f4a7c15;
}

std::size_t KeyRows::homeOf(std::uint64_t hash) const {
    return hash >> (64 - std::countr_zero(slots_.size()));
}

std::size_t KeyRows::placeOf(std::string_view key) const {
    const std::uint64_t hash = hashOf(key);
    for (std::size_t place = homeOf(hash);; place = wrapped(place + 1)) {
        const Slot& slot = slots_[place];
        // One test for a free slot and for the right one, since no processor could predict which of them it is.
        const bool isOther = (slot.row != noRow) & (slot.hash != hash);
        if (!isOther && (areWords_ || slot.row == noRow || keyOfRow_[slot.row] == key)) {
            return place;
        }
    }
}

Index KeyRows::find(std::string_view key) const {
    return slots_[placeOf(key)].row;
}

[[gnu::flatten]] void KeyRows::findEach(std::string_view keys, std::span<Index> rows) const {
    const std::size_t size = rows.empty() ? 0 : keys.size() / rows.size();
    for (std::size_t i = 0; i < rows.size(); ++i) {
        rows[i] = find({keys.data() + i * size, size});
    }
}

std::pair<Index, bool> KeyRows::insert(std::string_view key) {
    if (2 * size_ >= std::ssize(slots_)) {
        grow();
    }
    Slot& slot = slots_[placeOf(key)];
    if (slot.row != noRow) {
        return {slot.row, false};
    }
    if (!areWords_) {
        keyOfRow_.emplace_back(key);
    }
    slot = {hashOf(key), nextRow_++};
    ++size_;
    return {slot.row, true};
}

// Each later key that a search could reach only across the gap moves into it.
void KeyRows::erase(std::string_view key) {
    std::size_t gap = placeOf(key);
    if (slots_[gap].row == noRow) {
        return;
    }
    for (std::size_t place = wrapped(gap + 1); slots_[place].row != noRow; place = wrapped(place + 1)) {
        if (wrapped(place - homeOf(slots_[place].hash)) >= wrapped(place - gap)) {
            slots_[std::exchange(gap, place)] = slots_[place];
        }
    }
    slots_[gap] = {};
    --size_;
}

Indices KeyRows::rows() const {
    Indices rows;
    for (const Slot& slot : slots_) {
        if (slot.row != noRow) {
            rows.push_back(slot.row);
        }
    }
    std::ranges::sort(rows);
    return rows;
}

void KeyRows::grow() {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
        if (slot.row != noRow) {
            std::size_t place = homeOf(slot.hash);
            while (slots_[place].row != noRow) {
                place = wrapped(place + 1);
            }
            slots_[place] = slot;
        }
    }
}

}  // namespace tensorscope
