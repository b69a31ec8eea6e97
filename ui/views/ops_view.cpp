#include "ui/views/ops_view.h"

#include "ui/models/ops_table.h"
#include "ui/style/icons.h"
#include "ui/widgets/parts.h"

#include <algorithm>

namespace tensorscope::ui {

OpsView::OpsView(Document& document) : TableView(document, "ops"), graphs_(makeComboBox("Graph")) {
    graphs_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    graphs_->setMinimumContentsLength(22);
    addToBar(graphs_);
    connect(graphs_, &QComboBox::activated, this,
            [this, &document](int index) { document.select(Item::ofGraph(choices_[index])); });
    connect(&document, &Document::contentsChanged, this, &OpsView::listGraphs);
    connect(&document, &Document::sceneChanged, this, &OpsView::refresh);
    listGraphs();
    refresh();
}

void OpsView::listGraphs() {
    const Network& network = *document().contents().network;
    const auto add = [&](GraphChoice::Kind kind, std::size_t count, const char* icon) {
        const QIcon picture = themedIcon(icon);
        for (int index = 0; index < static_cast<int>(count); ++index) {
            graphs_->addItem(picture, graphTitle(network, choices_.emplace_back(GraphChoice{kind, index})));
        }
    };
    graphs_->clear();
    choices_.clear();
    add(GraphChoice::Kind::Signature, network.entryPoints().size(), "signature");
    add(GraphChoice::Kind::Raw, 1, "graph");
    add(GraphChoice::Kind::Function, network.library().names().size(), "function");
}

void OpsView::refresh() {
    const Scene& scene = document().scene();
    graphs_->setCurrentIndex(static_cast<int>(std::ranges::find(choices_, scene.shown->choice) - choices_.begin()));
    const bool isSignature = scene.shown->choice.kind == GraphChoice::Kind::Signature;
    setRows(opsTable(scene),
            isSignature ? "No op leads to an output here. The raw graph lists them all." : "This graph is empty.");
}

}  // namespace tensorscope::ui
