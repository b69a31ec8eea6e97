#pragma once

#include "ui/state/runner.h"
#include "ui/views/input_forms.h"

#include <QComboBox>
#include <QGridLayout>
#include <QLineEdit>
#include <QStackedWidget>
#include <QToolButton>

namespace tensorscope::ui {

/// The controls for one input, as rows of a grid: its shape, and where its value comes from. It takes a dropped file.
class InputRow : public QObject {
public:
    /// It belongs to the grid's widget. `refused` gets the reason why a typed shape is not taken.
    InputRow(Document& document, Runner& runner, Endpoint input, QGridLayout& grid,
             std::function<void(const QString&)> refused);

    /// Hands a shape that is still being typed to the document. False if it is refused.
    bool commitShape();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void change(const std::function<void(InputChoice&)>& edit);
    void chooseFile(const std::string& path);
    void chooseSource(InputChoice::Source source);
    void browse();
    void refresh();

    Document& document_;
    Runner& runner_;
    Endpoint input_;
    std::function<void(const QString&)> refused_;
    QLineEdit* shape_;
    QComboBox* source_;
    QStackedWidget* detail_;
    QLabel* hint_;
    QLineEdit* typed_;
    QLabel* fileName_;
    FileForm* fileForm_;
    /// Null unless the input is a tf.Example.
    QWidget* featureForm_ = nullptr;
    bool isFirst_;
};

}  // namespace tensorscope::ui
