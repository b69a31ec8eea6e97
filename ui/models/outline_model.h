#pragma once

#include "ui/models/outline.h"

#include <QAbstractItemModel>

#include <memory>

namespace tensorscope::ui {

class OutlineModel : public QAbstractItemModel {
public:
    /// Gives back the outline that it showed before.
    std::shared_ptr<const Outline> replace(std::shared_ptr<const Outline> outline);

    const Outline::Entry& entryAt(const QModelIndex& index) const;
    /// Invalid if no entry shows it.
    QModelIndex indexOf(const Item& item) const;
    /// The nearest entry below (1) or above (-1) that can be selected, around the ends. Invalid if there is none.
    QModelIndex nextItem(const QModelIndex& from, int step) const;

    QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
    QModelIndex parent(const QModelIndex& child) const override;
    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& /*parent*/ = {}) const override { return 1; }
    QVariant data(const QModelIndex& index, int role) const override;

private:
    QModelIndex indexOfEntry(int id) const;

    std::shared_ptr<const Outline> outline_ = std::make_shared<Outline>();
};

}  // namespace tensorscope::ui
