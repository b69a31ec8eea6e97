#include "ui/models/outline_model.h"

namespace tensorscope::ui {

std::shared_ptr<const Outline> OutlineModel::replace(std::shared_ptr<const Outline> outline) {
    beginResetModel();
    outline_.swap(outline);
    endResetModel();
    return outline;
}

const Outline::Entry& OutlineModel::entryAt(const QModelIndex& index) const {
    return outline_->entries[index.isValid() ? index.internalId() : 0];
}

QModelIndex OutlineModel::indexOf(const Item& item) const {
    // From the end, where an op is under its scope and not under a signature.
    for (auto id = static_cast<int>(outline_->entries.size()) - 1; id > 0; --id) {
        if (const std::optional<Item>& candidate = outline_->entries[id].item;
            candidate && candidate->sharesRowWith(item)) {
            return indexOfEntry(id);
        }
    }
    return {};
}

QModelIndex OutlineModel::nextItem(const QModelIndex& from, int step) const {
    const auto count = static_cast<int>(outline_->entries.size());
    int id = from.isValid() ? static_cast<int>(from.internalId()) : 0;
    for (int tried = 0; tried < count; ++tried) {
        id = (id + step + count) % count;
        if (outline_->entries[id].item) {
            return indexOfEntry(id);
        }
    }
    return {};
}

QModelIndex OutlineModel::index(int row, int column, const QModelIndex& parent) const {
    return hasIndex(row, column, parent) ? indexOfEntry(entryAt(parent).children[row]) : QModelIndex();
}

QModelIndex OutlineModel::parent(const QModelIndex& child) const {
    return indexOfEntry(entryAt(child).parent);
}

int OutlineModel::rowCount(const QModelIndex& parent) const {
    return static_cast<int>(entryAt(parent).children.size());
}

QVariant OutlineModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) {
        return {};
    }
    if (role == ElisionRole) {
        return entryAt(index).endsInType ? Qt::ElideRight : Qt::ElideMiddle;
    }
    return cellData(entryAt(index).cell, role);
}

QModelIndex OutlineModel::indexOfEntry(int id) const {
    return id == 0 ? QModelIndex() : createIndex(outline_->entries[id].row, 0, static_cast<quintptr>(id));
}

}  // namespace tensorscope::ui
