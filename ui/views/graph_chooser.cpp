#include "ui/views/graph_chooser.h"

#include "ui/models/ops_table.h"
#include "ui/style/icons.h"
#include "ui/widgets/parts.h"

#include <QListView>

#include <algorithm>

namespace tensorscope::ui {

QComboBox* makeGraphChooser(Document& document) {
    QComboBox* box = makeComboBox("Graph");
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->setMinimumContentsLength(18);
    // Else every change of style measures the names of hundreds of functions.
    static_cast<QListView*>(box->view())->setUniformItemSizes(true);
    const auto choices = std::make_shared<std::vector<GraphChoice>>();

    const auto list = [box, choices, &document] {
        const Network& network = *document.contents().network;
        const auto add = [&](GraphChoice::Kind kind, std::size_t count, const char* icon) {
            const QIcon picture = themedIcon(icon);
            for (int index = 0; index < static_cast<int>(count); ++index) {
                box->addItem(picture, graphTitle(network, choices->emplace_back(GraphChoice{kind, index})));
            }
        };
        box->clear();
        choices->clear();
        add(GraphChoice::Kind::Signature, network.entryPoints().size(), "signature");
        add(GraphChoice::Kind::Raw, 1, "graph");
        add(GraphChoice::Kind::Function, network.library().names().size(), "function");
    };
    const auto follow = [box, choices, &document] {
        const auto shown = std::ranges::find(*choices, document.scene().shown->choice);
        box->setCurrentIndex(static_cast<int>(shown - choices->begin()));
    };
    QObject::connect(box, &QComboBox::activated, box,
                     [choices, &document](int index) { document.select(Item::ofGraph((*choices)[index])); });
    QObject::connect(&document, &Document::contentsChanged, box, list);
    QObject::connect(&document, &Document::sceneChanged, box, follow);
    list();
    follow();
    return box;
}

}  // namespace tensorscope::ui
