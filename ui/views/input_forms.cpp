#include "ui/views/input_forms.h"

#include "core/base/input_file.h"
#include "core/base/paths.h"
#include "core/kernels/cast.h"
#include "ui/style/wording.h"
#include "ui/widgets/parts.h"

#include <QGridLayout>

#include <algorithm>

namespace tensorscope::ui {
namespace {

constexpr int thumbnailSide = 28;
/// Each is several widgets, so thousands of them would stall the window.
constexpr std::size_t mostFields = 200;

QImage thumbnailOf(const InputFile& file) {
    constexpr int side = 4 * thumbnailSide;
    const Tensor pixels =
        kernels::cast(fitMedium(file, {"", {}, DType::UInt8, {side, side, 3}}, {})->value, DType::UInt8);
    return QImage(pixels.data<std::uint8_t>(), side, side, qsizetype{3} * side, QImage::Format_RGB888).copy();
}

QString hintFor(const ExampleFeature& feature) {
    const QString values = feature.count == unknownSize ? "Values with commas"
                           : feature.count == 1         ? QString()
                                                        : countText(feature.count, "value");
    const QString otherwise = !feature.isRequired ? "left out" : feature.dtype == DType::String ? "empty" : "0";
    return values.isEmpty() ? otherwise : values + ", or " + otherwise;
}

}  // namespace

struct FileForm::Preview {
    static Preview of(const std::string& path, const Endpoint& input, const MediaOptions& options) {
        if (!isFile(path)) {
            return {};
        }
        const InputFile file(path);
        const std::optional<FittedMedium> fitted = fitMedium(file, input, options);
        if (!fitted) {
            return {};
        }
        Preview preview{shown(fitted->summary), fitted->sampleRate};
        if (fitted->scale) {
            preview.thumbnail = thumbnailOf(file);
            preview.scale = isFloating(input.dtype) ? fitted->scale : std::nullopt;
        }
        return preview;
    }

    /// Empty for a file that is neither a picture nor a sound.
    QString summary = {};
    std::optional<int> sampleRate = {};
    /// Nothing where there is no choice.
    std::optional<PixelScale> scale = {};
    QImage thumbnail = {};
};

FileForm::FileForm(Workers& workers, const QString& inputName, const std::function<void(const MediaOptions&)>& chosen)
    : thumbnail_(makeLabel()),
      summary_(new ElidedLabel("muted", Qt::ElideRight)),
      scale_(makeComboBox("Scaling of " + inputName)),
      order_(makeComboBox("Channel order of " + inputName)),
      rate_(makeComboBox("Sample rate of " + inputName)),
      previewing_(workers) {
    thumbnail_->setFixedSize(thumbnailSide, thumbnailSide);
    thumbnail_->setScaledContents(true);
    summary_->setAccessibleName("File of " + inputName);
    scale_->addItems({"0 to 255", "0 to 1", "−1 to 1", "ImageNet", "Caffe"});
    scale_->setToolTip("ImageNet standardizes each colour. Caffe only takes ImageNet's means from 0 to 255.");
    order_->addItems({"RGB", "BGR"});
    rate_->setToolTip("The rate that the model was trained on. The sound is resampled to it.");
    for (const int rate : usualSampleRates) {
        rate_->addItem(countText(rate) + " Hz", rate);
    }
    QHBoxLayout* row = makeRow({thumbnail_, scale_, order_, rate_}, 8, {16, 0, 0, 2});
    row->addWidget(summary_, 1);
    setLayout(row);
    hide();
    connect(scale_, &QComboBox::activated, this, [this, chosen](int index) {
        options_.scale = static_cast<PixelScale>(index);
        chosen(options_);
    });
    connect(order_, &QComboBox::activated, this, [this, chosen](int index) {
        options_.isBgr = index == 1;
        chosen(options_);
    });
    connect(rate_, &QComboBox::activated, this, [this, chosen] {
        options_.sampleRate = rate_->currentData().toInt();
        chosen(options_);
    });
}

void FileForm::setFile(const std::string& path, const Endpoint& input, const MediaOptions& options) {
    // Without the graph, which a widget must not be the last to hold: freeing a large one would stall the window.
    options_ = {options.scale, options.isBgr, options.sampleRate};
    if (const std::tuple wanted(path, input.shape, options.sampleRate); std::exchange(previewed_, wanted) == wanted) {
        return;
    }
    if (path.empty()) {
        previewing_.abandon();
        return hide();
    }
    previewing_.start([path, input, options](Progress&) { return Preview::of(path, input, options); },
                      [this](const Result<Preview>& preview) {
                          setLook(*summary_, preview ? "muted" : "error");
                          present(preview ? *preview : Preview{sentence(preview.error().message), options_.sampleRate});
                      });
}

void FileForm::present(const Preview& preview) {
    summary_->setText(preview.summary);
    thumbnail_->setPixmap(QPixmap::fromImage(preview.thumbnail));
    thumbnail_->setHidden(preview.thumbnail.isNull());
    order_->setHidden(preview.thumbnail.isNull());
    order_->setCurrentIndex(options_.isBgr ? 1 : 0);
    scale_->setVisible(preview.scale.has_value());
    scale_->setCurrentIndex(static_cast<int>(options_.scale.value_or(preview.scale.value_or(PixelScale::Bytes))));
    rate_->setVisible(preview.sampleRate.has_value());
    if (const std::optional<int> rate = preview.sampleRate) {
        if (rate_->findData(*rate) < 0) {
            rate_->addItem(countText(*rate) + " Hz", *rate);
        }
        rate_->setCurrentIndex(rate_->findData(*rate));
    }
    setHidden(preview.summary.isEmpty());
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
