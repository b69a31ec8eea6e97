#pragma once

#include <QWidget>

#include <memory>

namespace tensorscope::ui {

/// Stands in for a view, which joins the window only when it is first shown. Styling and laying out widgets costs far
/// more than making them, and most tabs of most models are never looked at.
class DeferredView : public QWidget {
public:
    /// It takes over the view, which has no parent.
    explicit DeferredView(QWidget* view);

    const QWidget* view() const { return view_; }

protected:
    void showEvent(QShowEvent* event) override;

private:
    QWidget* view_;
    std::unique_ptr<QWidget> waiting_;
};

}  // namespace tensorscope::ui
