#include "ui/state/selection.h"

namespace tensorscope::ui {

std::optional<Item> Selection::neighbour(int step) const {
    const int position = position_ + step;
    return position >= 0 && position < std::ssize(items_) ? std::optional(items_[position]) : std::nullopt;
}

void Selection::select(const Item& item) {
    constexpr int longestHistory = 100;
    if (item == current()) {
        return;
    }
    items_.resize(position_ + 1);
    items_.push_back(item);
    if (std::ssize(items_) > longestHistory) {
        items_.erase(items_.begin());
    }
    position_ = static_cast<int>(items_.size()) - 1;
}

void Selection::translate(const std::function<Item(const Item&)>& counterpartOf) {
    std::vector<Item> items;
    int position = 0;
    for (int index = 0; index < std::ssize(items_); ++index) {
        if (const Item item = counterpartOf(items_[index]); items.empty() || item != items.back()) {
            items.push_back(item);
        }
        position = index == position_ ? static_cast<int>(items.size()) - 1 : position;
    }
    items_ = std::move(items);
    position_ = position;
}

}  // namespace tensorscope::ui
