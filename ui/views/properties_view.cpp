#include "ui/views/properties_view.h"

#include "ui/models/properties.h"
#include "ui/state/edit_targets.h"
#include "ui/style/wording.h"
#include "ui/views/variable_def_form.h"
#include "ui/widgets/parts.h"

#include <QGridLayout>
#include <QHeaderView>

namespace tensorscope::ui {

ValueCard::ValueCard()
    : message_(makeParagraph({}, "muted")),
      preview_(new ElidedLabel("", Qt::ElideRight)),
      histogram_(new HistogramPlot) {
    constexpr std::array labels{"Min", "Max", "Mean", "Std dev", "Zeros", "NaN, inf"};
    auto* grid = new QGridLayout;
    grid->setContentsMargins({});
    grid->setHorizontalSpacing(14);
    grid->setVerticalSpacing(4);
    for (int index = 0; index < std::ssize(labels); ++index) {
        values_[index] = makeLabel();
        values_[index]->setFont(numberFont());
        values_[index]->setAccessibleName(labels[index]);
        grid->addLayout(makeRow({makeLabel(labels[index], "muted"), nullptr, values_[index]}, 0), index / 2, index % 2);
        grid->setColumnStretch(index % 2, 1);
    }
    figures_ = makeFrame("", grid);
    figures_->setMinimumWidth(1);
    preview_->setFont(numberFont());
    preview_->setAccessibleName("First values");
    setProperty("look", "inset");
    setLayout(makeColumn({message_, preview_, histogram_, figures_}, 8, {10, 9, 10, 9}));
}

void ValueCard::setReading(const Reading& reading) {
    setHidden(reading.name.empty());
    message_->setText(reading.message);
    message_->setHidden(reading.message.isEmpty());
    setLook(*message_, reading.isError ? "error" : "muted");
    preview_->setText(reading.measurements ? reading.measurements->preview : "…");
    preview_->setVisible(reading.source != nullptr);

    // The room is kept while the figures are on their way, so that nothing jumps.
    const bool hasFigures = reading.source && isPlain(reading.source->dtype()) && reading.source->shape().count() > 1;
    histogram_->setVisible(hasFigures);
    figures_->setVisible(hasFigures);
    histogram_->setHistogram(reading.measurements ? reading.measurements->histogram : Histogram{});
    std::array<QString, 6> texts;
    Index nonFinite = 0;
    if (hasFigures && reading.measurements) {
        const Statistics& all = reading.measurements->statistics;
        nonFinite = all.nans + all.infinities;
        texts = {numberText(all.min),
                 numberText(all.max),
                 numberText(all.mean),
                 numberText(all.deviation),
                 percentText(static_cast<double>(all.zeros) / static_cast<double>(reading.source->shape().count())),
                 nonFinite == 0 ? "none"
                                : roughCountText(static_cast<double>(all.nans)) + ", " +
                                      roughCountText(static_cast<double>(all.infinities))};
    }
    for (std::size_t index = 0; index < texts.size(); ++index) {
        values_[index]->setText(texts[index]);
    }
    setLook(*values_.back(), nonFinite > 0 ? "error" : "");
}

PropertiesView::PropertiesView(Document& document, Editor& editor, Probe& probe)
    : document_(document),
      editor_(editor),
      probe_(probe),
      title_(new ElidedLabel("heading")),
      subtitle_(makeParagraph({}, "muted")),
      tabs_(new QTabBar),
      details_(new QWidget),
      card_(new ValueCard),
      table_(new DataTable(document.workers(), "Properties")),
      describing_(document.workers()) {
    title_->setAccessibleName("Selection");
    table_->horizontalHeader()->hide();
    table_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    table_->onFollowed([this](const Item& item) { document_.select(item); });
    tabs_->setAccessibleName("Kinds of properties");
    tabs_->setProperty("look", "displays");
    tabs_->setDrawBase(false);
    tabs_->setExpanding(false);
    tabs_->addTab("Details");
    tabs_->addTab("VariableDef");
    tabs_->setCurrentIndex(document.contents().model->variableDef ? 1 : 0);
    QVBoxLayout* details = makeColumn({makeFrame("", makeRow({card_}, 0, {10, 0, 10, 4}))});
    details->addWidget(makeFrame("", makeRow({table_}, 0, {4, 0, 2, 0})), 1);
    details_->setLayout(details);
    QVBoxLayout* column = makeColumn({makeFrame("", makeColumn({title_, subtitle_, tabs_}, 3, {12, 10, 12, 10}))});
    column->addWidget(details_, 1);
    setLayout(column);

    connect(tabs_, &QTabBar::currentChanged, this, &PropertiesView::showChosenTab);
    connect(&document, &Document::selectionChanged, this, &PropertiesView::showChosenTab);
    connect(&document, &Document::contentsChanged, this, [this] { table_->rows().clear(); });
    connect(&document, &Document::selectionChanged, this, &PropertiesView::refresh);
    connect(&probe, &Probe::changed, this, [this] {
        card_->setReading(probe_.reading());
        if (document_.selected().kind == Item::Kind::Model) {
            refresh();
        }
    });
    card_->setReading(probe.reading());
    refresh();
    showChosenTab();
}

void PropertiesView::showVariableDef() {
    tabs_->setCurrentIndex(1);
    tabs_->setFocus();
}

void PropertiesView::showChosenTab() {
    const bool offersForm = offersVariableDef(document_);
    const bool showsForm = offersForm && tabs_->currentIndex() == 1;
    if (showsForm && form_ == nullptr) {
        form_ = new VariableDefForm(document_, editor_);
        static_cast<QBoxLayout*>(layout())->addWidget(form_, 1);
    }
    tabs_->setVisible(offersForm);
    details_->setHidden(showsForm);
    if (form_ != nullptr) {
        form_->setVisible(showsForm);
    }
}

void PropertiesView::refresh() {
    // With nothing selected, a value is that of a watched expression.
    if (const Reading& reading = probe_.reading();
        document_.selected().kind == Item::Kind::Model && !reading.name.empty()) {
        describing_.abandon();
        title_->setText(shown(reading.name));
        subtitle_->setText("Expression" +
                           (reading.source ? " · " + shown(reading.source->dtype(), reading.source->shape()) : ""));
        return table_->rows().clear();
    }
    describing_.start(
        [scene = document_.scene(), item = document_.selected()](Progress&) { return propertiesOf(scene, item); },
        [this](const Result<Properties>& properties) {
            title_->setText(properties ? properties->title : QString());
            subtitle_->setText(properties ? properties->subtitle : sentence(properties.error().message));
            table_->rows().clear();
            if (properties) {
                table_->rows().setTable(properties->rows);
            }
        });
}

}  // namespace tensorscope::ui
