#include "ui/views/input_row.h"

#include "core/model/input_values.h"
#include "ui/style/icons.h"
#include "ui/style/wording.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/parts.h"

#include <QDropEvent>
#include <QMimeData>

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
      fileName_(new ElidedLabel),
      fileForm_(new FileForm(
          document.workers(), shown(input_.name),
          [this](const MediaOptions& media) { change([&](InputChoice& choice) { choice.media = media; }); })),
      isFirst_(grid.count() == 0) {
    auto* name = new ElidedLabel;
    name->setText(shown(withoutWrappers(input_.name)));
    name->setMaximumWidth(240);
    shape_->setAccessibleName("Shape of " + shown(input_.name));
    shape_->setFixedWidth(140);
    shape_->setReadOnly(input_.shape.isComplete());
    shape_->setToolTip(shape_->isReadOnly() ? "The model fixes this shape"
                                            : "Type sizes here, and all other shapes follow");
    const InputChoice first = runner.choices().of(input_);
    const QStringList titles{"Random", "Zeros", "Ones", "Typed", "File", "Features", "Default"};
    for (int index = 0; index < titles.size(); ++index) {
        const auto source = static_cast<Source>(index);
        if ((source != Source::Features || first.form) && (source != Source::Default || input_.hasDefault)) {
            source_->addItem(titles[index], index);
        }
    }
    typed_->setAccessibleName("Value of " + shown(input_.name));
    typed_->setPlaceholderText(input_.dtype == DType::String ? R"(Text, or ["a", "b"])"
                                                             : "Such as 0.5 or [[1, 2], [3, 4]]");
    auto* browseButton = new QToolButton;
    browseButton->setIcon(themedIcon("open"));
    browseButton->setToolTip("Choose another file");
    browseButton->setAccessibleName(browseButton->toolTip());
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
    grid.addWidget(fileForm_, row + 1, 0, 1, column);
    if (first.form) {
        featureForm_ =
            makeFeatureForm(*first.form, first.features, [this](const std::string& key, const QString& text) {
                change([&](InputChoice& choice) { choice.features[key] = text.toStdString(); });
            });
        grid.addWidget(featureForm_, row + 2, 0, 1, column);
    }
    shape_->setAcceptDrops(false);
    typed_->setAcceptDrops(false);
    grid.parentWidget()->setAcceptDrops(true);
    grid.parentWidget()->installEventFilter(this);

    connect(shape_, &QLineEdit::editingFinished, this, &InputRow::commitShape);
    connect(source_, &QComboBox::activated, this,
            [this] { chooseSource(static_cast<Source>(source_->currentData().toInt())); });
    connect(browseButton, &QToolButton::clicked, this, &InputRow::browse);
    connect(typed_, &QLineEdit::textEdited, this,
            [this](const QString& text) { change([&](InputChoice& choice) { choice.typed = text.toStdString(); }); });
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

bool InputRow::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() != QEvent::DragEnter && event->type() != QEvent::Drop) {
        return false;
    }
    auto& drop = *static_cast<QDropEvent*>(event);
    const QUrl url = drop.mimeData()->urls().value(0);
    // The rows are asked from the last to the first.
    if (!url.isLocalFile() || (!isFirst_ && drop.position().y() < source_->y())) {
        return false;
    }
    drop.setDropAction(Qt::CopyAction);
    drop.accept();
    if (event->type() == QEvent::Drop) {
        chooseFile(url.toLocalFile().toStdString());
    }
    return true;
}

void InputRow::change(const std::function<void(InputChoice&)>& edit) {
    InputChoice choice = runner_.choices().of(input_);
    edit(choice);
    runner_.choices().choose(input_, std::move(choice));
    refresh();
}

void InputRow::chooseFile(const std::string& path) {
    change([&](InputChoice& choice) {
        choice.source = Source::File;
        choice.path = path;
    });
}

void InputRow::chooseSource(Source source) {
    if (source == Source::File && runner_.choices().of(input_).path.empty()) {
        browse();
        return refresh();
    }
    change([&](InputChoice& choice) { choice.source = source; });
    if (source == Source::Typed) {
        typed_->setFocus();
    }
}

void InputRow::browse() {
    askForFile(detail_, "Choose the Input's File", [this](const std::string& path) { chooseFile(path); });
}

void InputRow::refresh() {
    const InputChoice choice = runner_.choices().of(input_);
    const Endpoint shaped = withGivenShape(input_, document_.givenShapes());
    if (!shape_->isModified()) {
        shape_->setText(shown(shaped.shape));
        shape_->setCursorPosition(0);
    }
    QStringList hints;
    if (choice.source == Source::Features) {
        hints << "one tf.Example";
    } else if (choice.source != Source::Default && !shaped.shape.isComplete()) {
        hints << "as " + shown(suggestedShape(shaped));
    }
    if (input_.replacesPipeline) {
        hints << "in place of the input pipeline";
    }
    hint_->setText(hints.join(", "));
    fileName_->setText(choice.path.empty() ? QString("Choose or drop a file") : fileNameOf(choice.path));
    source_->setCurrentIndex(source_->findData(static_cast<int>(choice.source)));
    fileForm_->setFile(choice.source == Source::File ? choice.path : std::string(), shaped, choice.media);
    if (featureForm_ != nullptr) {
        featureForm_->setVisible(choice.source == Source::Features);
    }
    detail_->setCurrentIndex(choice.source == Source::Typed ? 1 : choice.source == Source::File ? 2 : 0);
}

}  // namespace tensorscope::ui
