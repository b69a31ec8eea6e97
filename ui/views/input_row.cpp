#include "ui/views/input_row.h"

#include "core/model/input_values.h"
#include "ui/style/icons.h"
#include "ui/style/wording.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/parts.h"

namespace tensorscope::ui {

using Source = InputChoice::Source;

InputRow::InputRow(Document& document, Runner& runner, Endpoint input, QGridLayout& grid,
                   std::function<void(const QString&)> refused)
    : QObject(grid.parentWidget()),
      document_(document),
      runner_(runner),
      input_(std::move(input)),
      refused_(std::move(refused)),
      shape_(new QLineEdit),
      source_(makeComboBox("Source of " + shown(input_.name))),
      detail_(new QStackedWidget),
      hint_(new ElidedLabel("muted")),
      typed_(new QLineEdit(QString::fromStdString(runner.choices().of(input_).typed))),
      fileName_(new ElidedLabel) {
    auto* name = new ElidedLabel;
    name->setText(shown(withoutWrappers(input_.name)));
    name->setMaximumWidth(240);
    shape_->setAccessibleName("Shape of " + shown(input_.name));
    shape_->setFixedWidth(140);
    shape_->setReadOnly(input_.shape.isComplete());
    shape_->setToolTip(shape_->isReadOnly() ? "The model fixes this shape"
                                            : "Type sizes here, and all other shapes follow");
    source_->addItems({"Random", "Zeros", "Ones", "Typed", "File"});
    if (input_.hasDefault) {
        source_->addItem("Default");
    }
    typed_->setAccessibleName("Value of " + shown(input_.name));
    typed_->setPlaceholderText(input_.dtype == DType::String ? R"(Text, or ["a", "b"])"
                                                             : "Such as 0.5 or [[1, 2], [3, 4]]");
    auto* browseButton = new QToolButton;
    browseButton->setIcon(themedIcon("open"));
    browseButton->setToolTip("Choose another file");
    detail_->addWidget(hint_);
    detail_->addWidget(typed_);
    detail_->addWidget(makeFrame("", makeRow({browseButton, fileName_, nullptr}, 2)));
    detail_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);

    const int row = grid.rowCount();
    int column = 0;
    for (QWidget* part :
         std::initializer_list<QWidget*>{name, makeLabel(shown(input_.dtype), "muted"), shape_, source_, detail_}) {
        grid.addWidget(part, row, column++);
    }
    grid.setColumnStretch(column - 1, 1);

    connect(shape_, &QLineEdit::editingFinished, this, &InputRow::commitShape);
    connect(source_, &QComboBox::activated, this, [this](int index) { chooseSource(static_cast<Source>(index)); });
    connect(browseButton, &QToolButton::clicked, this, &InputRow::browse);
    connect(typed_, &QLineEdit::textEdited, this,
            [this](const QString& text) { runner_.choices().choose(input_, {Source::Typed, text.toStdString()}); });
    connect(&document, &Document::sceneChanged, this, &InputRow::refresh);
    refresh();
}

bool InputRow::commitShape() {
    if (!shape_->isModified()) {
        return true;
    }
    const QString text = shape_->text().trimmed();
    const Result<Shape> shape = attempt(
        [&] { return text.isEmpty() || text == shown(input_.shape) ? input_.shape : typedShape(text, input_); });
    refused_(shape ? QString() : sentence(shape.error().message));
    if (shape) {
        shape_->setModified(false);
        document_.giveShape(input_.tensor, *shape == input_.shape ? std::nullopt : std::optional(*shape));
        refresh();
    }
    return shape.has_value();
}

void InputRow::chooseSource(Source source) {
    InputChoice choice = runner_.choices().of(input_);
    if (source == Source::File && choice.path.empty()) {
        browse();
    } else {
        choice.source = source;
        runner_.choices().choose(input_, choice);
    }
    refresh();
    if (source == Source::Typed) {
        typed_->setFocus();
    }
}

void InputRow::browse() {
    askForFile(detail_, "Choose the Input's File", [this](const std::string& path) {
        runner_.choices().choose(input_, {.source = Source::File, .path = path});
        refresh();
    });
}

void InputRow::refresh() {
    const InputChoice choice = runner_.choices().of(input_);
    const Endpoint shaped = withGivenShape(input_, document_.givenShapes());
    if (!shape_->isModified()) {
        shape_->setText(shown(shaped.shape));
        shape_->setCursorPosition(0);
    }
    QStringList hints;
    if (choice.source != Source::Default && !shaped.shape.isComplete()) {
        hints << "as " + shown(suggestedShape(shaped));
    }
    if (input_.replacesPipeline) {
        hints << "in place of the input pipeline";
    }
    hint_->setText(hints.join(", "));
    fileName_->setText(fileNameOf(choice.path));
    source_->setCurrentIndex(static_cast<int>(choice.source));
    detail_->setCurrentIndex(choice.source == Source::Typed ? 1 : choice.source == Source::File ? 2 : 0);
}

}  // namespace tensorscope::ui
