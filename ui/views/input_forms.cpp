#include "ui/views/input_forms.h"

#include "core/base/input_file.h"
#include "core/ops/audio/wav.h"
#include "core/ops/image/codecs.h"
#include "ui/style/wording.h"
#include "ui/widgets/parts.h"

#include <QGridLayout>

#include <algorithm>

namespace tensorscope::ui {
namespace {

constexpr int thumbnailSide = 28;
/// Each is several widgets, so thousands of them would stall the window.
constexpr std::size_t mostFields = 200;

struct Preview {
    /// Empty for a file that is neither a picture nor a sound.
    QString summary = {};
    QImage thumbnail = {};
};

Preview previewFile(const std::string& path, const Endpoint& input) {
    const InputFile file(path);
    const Medium medium = mediumOf(file);
    if (medium == Medium::Sound) {
        const std::string bytes = file.readAll();
        const Audio audio = decodeWav(bytes);
        return {countText(audio.samples.dim(0), "sample") + " at " + countText(audio.sampleRate) + " Hz as " +
                shown(audioValue(bytes, input).shape())};
    }
    if (medium != Medium::Picture) {
        return {};
    }
    const std::string bytes = file.readAll();
    const Tensor pixels = decodeImage(bytes, 3);
    const QImage image(pixels.data<std::uint8_t>(), static_cast<int>(pixels.dim(1)), static_cast<int>(pixels.dim(0)),
                       3 * pixels.dim(1), QImage::Format_RGB888);
    return {QString("%1 × %2 as ").arg(image.width()).arg(image.height()) + shown(imageValue(bytes, input, {}).shape()),
            image.scaled(4 * thumbnailSide, 4 * thumbnailSide, Qt::IgnoreAspectRatio, Qt::SmoothTransformation).copy()};
}

QString hintFor(const ExampleFeature& feature) {
    const QString values = feature.count == unknownSize ? "Values with commas"
                           : feature.count == 1         ? QString()
                                                        : countText(feature.count, "value");
    const QString otherwise = !feature.isRequired ? "left out" : feature.dtype == DType::String ? "empty" : "0";
    return values.isEmpty() ? otherwise : values + ", or " + otherwise;
}

}  // namespace

FileForm::FileForm(Workers& workers, const QString& inputName, const std::function<void(const PixelOptions&)>& chosen)
    : thumbnail_(makeLabel()),
      summary_(new ElidedLabel("muted")),
      scale_(makeComboBox("Scaling of " + inputName)),
      order_(makeComboBox("Channel order of " + inputName)),
      previewing_(workers) {
    thumbnail_->setFixedSize(thumbnailSide, thumbnailSide);
    thumbnail_->setScaledContents(true);
    summary_->setAccessibleName("File of " + inputName);
    scale_->addItems({"0 to 255", "0 to 1", "−1 to 1", "ImageNet", "Caffe"});
    scale_->setToolTip("ImageNet standardizes each colour. Caffe only takes ImageNet's means from 0 to 255.");
    order_->addItems({"RGB", "BGR"});
    QHBoxLayout* row = makeRow({thumbnail_, scale_, order_}, 8, {16, 0, 0, 2});
    row->addWidget(summary_, 1);
    setLayout(row);
    hide();
    for (QComboBox* box : {scale_, order_}) {
        connect(box, &QComboBox::activated, this, [this, chosen] {
            chosen({static_cast<PixelScale>(scale_->currentIndex()), order_->currentIndex() == 1});
        });
    }
}

void FileForm::setFile(const std::string& path, const Endpoint& input, const PixelOptions& pixels) {
    scale_->setCurrentIndex(static_cast<int>(pixels.scaleFor(input)));
    order_->setCurrentIndex(pixels.isBgr ? 1 : 0);
    if (const std::pair wanted(path, input.shape); std::exchange(previewed_, wanted) == wanted) {
        return;
    }
    if (path.empty() || input.dtype == DType::String) {
        previewing_.abandon();
        return hide();
    }
    previewing_.start([path, input](Progress&) { return previewFile(path, input); },
                      [this](const Result<Preview>& result) {
                          const Preview preview = result ? *result : Preview{sentence(result.error().message)};
                          summary_->setText(preview.summary);
                          setLook(*summary_, result ? "muted" : "error");
                          thumbnail_->setPixmap(QPixmap::fromImage(preview.thumbnail));
                          for (QWidget* part : std::initializer_list<QWidget*>{thumbnail_, scale_, order_}) {
                              part->setHidden(preview.thumbnail.isNull());
                          }
                          setHidden(preview.summary.isEmpty());
                      });
}

QWidget* makeFeatureForm(const ExampleForm& form, const FeatureTexts& texts,
                         const std::function<void(const std::string&, const QString&)>& edited) {
    auto* grid = new QGridLayout;
    grid->setContentsMargins(16, 0, 0, 2);
    grid->setVerticalSpacing(3);
    grid->setColumnStretch(2, 1);
    const int count = static_cast<int>(std::min(form.features.size(), mostFields));
    for (int row = 0; row < count; ++row) {
        const ExampleFeature& feature = form.features[row];
        auto* name = new ElidedLabel;
        name->setText(shown(feature.name));
        name->setMaximumWidth(240);
        auto* field = new QLineEdit(texts.contains(feature.name) ? QString::fromStdString(texts.at(feature.name)) : "");
        field->setAccessibleName("Feature " + name->text());
        field->setPlaceholderText(hintFor(feature));
        QObject::connect(field, &QLineEdit::textEdited, field,
                         [edited, key = feature.name](const QString& text) { edited(key, text); });
        grid->addWidget(name, row, 0);
        grid->addWidget(makeLabel(shown(feature.dtype), "muted"), row, 1);
        grid->addWidget(field, row, 2);
    }
    if (const Index more = std::ssize(form.features) - count; more > 0) {
        grid->addWidget(makeLabel(countText(more, "more feature") + " will be left blank.", "muted"), count, 0, 1, -1);
    }
    return makeFrame("", grid);
}

}  // namespace tensorscope::ui
