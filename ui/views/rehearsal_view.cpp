#include "ui/views/rehearsal_view.h"

#include "ui/style/icons.h"
#include "ui/style/wording.h"
#include "ui/widgets/parts.h"

#include <algorithm>

namespace tensorscope::ui {

RehearsalView::RehearsalView(const RehearsalServices& services, const QString& plural)
    : TableView(services.document, plural),
      services_(services),
      banner_(new Banner(Banner::Closing::ByUser)),
      state_(services.runner.state()),
      task_(services.document.workers(), "Running") {
    setMinimumWidth(1);
    banner_->setAccessibleName("Message about " + plural);
    static_cast<QBoxLayout*>(layout())->insertLayout(1, makeRow({banner_}, 0, {8, 0, 8, 0}));
    connect(&document(), &Document::contentsChanged, this, &RehearsalView::outdate);
    connect(&runner(), &Runner::stateChanged, this, [this] {
        if (std::exchange(state_, runner().state())->changed != runner().state()->changed) {
            outdate();
        }
    });
}

QAction* RehearsalView::addCommand(const QString& text, const char* icon, const QKeySequence& keys, const QString& hint,
                                   const std::function<void()>& act) {
    auto* action = new QAction(themedIcon(icon), text, this);
    action->setShortcut(keys);
    action->setToolTip(keys.isEmpty() ? hint : QString("%1 (%2)").arg(hint, keys.toString()));
    connect(action, &QAction::triggered, this, [this, act] {
        services_.reveal(this);
        act();
    });
    const auto enable = [this, action] { action->setEnabled(runner().can(Runner::Command::Run)); };
    connect(&runner(), &Runner::started, action, enable);
    connect(&runner(), &Runner::stateChanged, action, enable);
    connect(&document(), &Document::sceneChanged, action, enable);
    enable();
    addAction(action);
    return action;
}

void RehearsalView::offer(std::vector<NodeMeasure> measures) {
    for (const QString& title : std::exchange(offered_, {})) {
        // One that is only replaced goes on colouring the graph.
        if (std::ranges::count(measures, title, &NodeMeasure::title) == 0) {
            services_.measures.withdraw(title);
        }
    }
    for (NodeMeasure& measure : measures) {
        offered_ << measure.title;
        services_.measures.offer(std::move(measure));
    }
}

void RehearsalView::showFailure(const Failure& failure) {
    if (!failure.cancelled) {
        banner_->say(Tone::Danger, sentence(failure.message));
    }
}

void RehearsalView::outdate() {
    task_.abandon();
    banner_->hide();
    offer({});
    forget();
}

}  // namespace tensorscope::ui
