#pragma once

#include "ui/views/tensor_pages.h"
#include "ui/widgets/slice_chooser.h"

#include <QStackedWidget>
#include <QTabBar>

#include <map>

namespace tensorscope::ui {

/// One tensor, in any of the displays that fit it. It remembers how each tensor was last looked at.
class TensorPane : public QWidget {
public:
    /// The buttons go beside the tensor's name.
    TensorPane(Workers& workers, std::initializer_list<QWidget*> buttons);

    /// The reading must have values.
    void present(const Reading& reading);
    /// Shows what `other` does, in the same way.
    void copy(const TensorPane& other);

    ValueGrid& grid() { return table_->grid(); }

private:
    TensorLook lookFor(const Reading& reading) const;
    void change(const TensorLook& look);
    void showDisplays();
    void goTo(const QString& text);
    TensorPage& page() const { return *static_cast<TensorPage*>(pages_.currentWidget()); }

    PaneState state_;
    std::map<std::string, TensorLook> looks_;
    /// One for each tab.
    std::vector<Display> displays_;
    QLabel* name_;
    QLabel* type_;
    QTabBar* tabs_;
    QLineEdit* index_;
    SliceChooser* chooser_;
    TablePage* table_;
    TopPage* top_;
    /// A member, so that the pages go before the state that they use.
    QStackedWidget pages_;
};

}  // namespace tensorscope::ui
