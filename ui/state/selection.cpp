#include "ui/state/selection.h"

namespace tensorscope::ui {

std::optional<Item> Selection::neighbour(int step) const {
    const int position = position_ + step;
    return position >= 0 && position < std::ssize(items_) ? std::optional(items_[position]) : std::nullopt;
}

void Selection::select(const Item& item) {
    if (item != current()) {
        items_.resize(++position_);
        items_.push_back(item);
    }
}

}  // namespace tensorscope::ui
