#include "ui/views/tensor_pane.h"

#include "ui/style/wording.h"

#include <QSignalBlocker>

#include <algorithm>

namespace tensorscope::ui {

TensorPane::TensorPane(Workers& workers, std::initializer_list<QWidget*> buttons)
    : state_{workers, [this](const TensorLook& look) { change(look); }},
      name_(new ElidedLabel("heading")),
      type_(new ElidedLabel("muted", Qt::ElideRight)),
      tabs_(new QTabBar),
      index_(new QLineEdit),
      chooser_(new SliceChooser([this](const TensorSlice& slice) {
          change({state_.look.display, slice, state_.look.range, state_.look.isChosen});
      })),
      table_(new TablePage(state_)),
      top_(new TopPage(state_)) {
    for (QWidget* each : std::initializer_list<QWidget*>{table_, new MosaicPage(state_), new PlotPage(state_), top_}) {
        pages_.addWidget(each);
    }
    pages_.setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    tabs_->setAccessibleName("Display");
    tabs_->setProperty("look", "displays");
    tabs_->setDrawBase(false);
    tabs_->setExpanding(false);
    index_->setAccessibleName("Go to index");
    index_->setPlaceholderText("Go to index");
    index_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    index_->setMinimumWidth(56);
    index_->setMaximumWidth(120);

    QHBoxLayout* title = makeRow({name_, type_, nullptr}, 8, {12, 8, 8, 4});
    for (QWidget* button : buttons) {
        title->addWidget(button);
    }
    QHBoxLayout* displays = makeRow({tabs_, index_}, 4, {8, 0, 8, 6});
    displays->setStretch(0, 5);
    displays->setStretch(1, 1);
    QVBoxLayout* column = makeColumn({makeFrame("", title), makeFrame("", displays), chooser_});
    column->addWidget(&pages_, 1);
    setLayout(column);

    connect(tabs_, &QTabBar::currentChanged, this,
            [this](int tab) { change({displays_[tab], state_.look.slice, state_.look.range, true}); });
    connect(index_, &QLineEdit::returnPressed, this, [this] { goTo(index_->text()); });
}

TensorLook TensorPane::lookFor(const Reading& reading) const {
    const Shape& shape = reading.source->shape();
    TensorLook look{.slice = TensorSlice(shape, reading.isWeight)};
    if (const auto known = looks_.find(reading.name); known != looks_.end() && known->second.slice.shape == shape) {
        look = known->second;
    } else if (state_.look.slice.shape == shape) {
        // So that a feature can be followed from op to op.
        look = {state_.look.display, state_.look.slice, {}, state_.look.isChosen};
    }
    if (!look.isChosen) {
        look.display = suitedDisplay(reading, look.slice);
    }
    return look;
}

void TensorPane::present(const Reading& reading) {
    const TensorLook look = lookFor(reading);
    state_.workers.discard(std::exchange(state_.reading, reading).source);
    change(look);
}

void TensorPane::copy(const TensorPane& other) {
    state_.reading = other.state_.reading;
    top_->setLabels(other.top_->labels());
    change(other.state_.look);
}

void TensorPane::change(const TensorLook& look) {
    const Reading& reading = state_.reading;
    state_.look = look;
    name_->setText(shown(reading.name));
    type_->setText(shown(reading.source->dtype(), reading.source->shape()));
    showDisplays();
    looks_[reading.name] = state_.look;
    for (int index = 0; index < pages_.count(); ++index) {
        auto* each = static_cast<TensorPage*>(pages_.widget(index));
        if (each->offers(state_.look.display)) {
            pages_.setCurrentWidget(each);
            setFocusProxy(each);
        }
        each->refresh();
    }
    const std::optional<std::vector<int>> shownAxes = page().shownAxes();
    chooser_->setSlice(state_.look.slice, shownAxes, &page() != top_);
}

void TensorPane::showDisplays() {
    const QSignalBlocker blocker(tabs_);
    if (const auto offered = displaysFor(state_.reading.source->dtype(), state_.look.slice); offered != displays_) {
        displays_ = offered;
        while (tabs_->count() > 0) {
            tabs_->removeTab(0);
        }
        for (const Display display : displays_) {
            tabs_->addTab(titleOf(display));
        }
    }
    if (std::ranges::count(displays_, state_.look.display) == 0) {
        state_.look.display = suitedDisplay(state_.reading, state_.look.slice);
    }
    tabs_->setCurrentIndex(static_cast<int>(std::ranges::find(displays_, state_.look.display) - displays_.begin()));
}

void TensorPane::goTo(const QString& text) {
    TensorLook look = state_.look;
    const Result<Indices> index = attempt([&] { return typedIndex(text, look.slice.shape); });
    if (!index) {
        return page().say(sentence(index.error().message));
    }
    look.slice.fixed = *index;
    look.display = look.mosaic() ? look.display : Display::Table;
    look.isChosen = true;
    change(look);
    page().revealCursor();
    page().setFocus();
}

}  // namespace tensorscope::ui
