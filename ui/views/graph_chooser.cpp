#include "ui/views/graph_chooser.h"

#include "ui/models/ops_table.h"
#include "ui/models/table_model.h"
#include "ui/widgets/parts.h"

#include <QListView>

namespace tensorscope::ui {
namespace {

/// The signatures, the raw graph, and the functions, of which there may be thousands.
class GraphsTable final : public Table {
public:
    explicit GraphsTable(NetworkPointer network)
        : Table({{"Graph", Column::Kind::Name}}),
          network_(std::move(network)),
          signatures_(static_cast<int>(network_->entryPoints().size())) {}

    int rowCount() const override { return signatures_ + 1 + static_cast<int>(network_->library().names().size()); }

    Cell cell(int row, int /*column*/) const override {
        return {.text = graphTitle(*network_, choiceAt(row)),
                .icon = row < signatures_    ? "signature"
                        : row == signatures_ ? "graph"
                                             : "function"};
    }

    std::optional<Item> itemAt(int row) const override { return Item::ofGraph(choiceAt(row)); }

private:
    GraphChoice choiceAt(int row) const {
        return row < signatures_    ? GraphChoice{GraphChoice::Kind::Signature, row}
               : row == signatures_ ? GraphChoice{GraphChoice::Kind::Raw}
                                    : GraphChoice{GraphChoice::Kind::Function, row - signatures_ - 1};
    }

    NetworkPointer network_;
    int signatures_;
};

}  // namespace

QComboBox* makeGraphChooser(Document& document) {
    QComboBox* box = makeComboBox("Graph");
    auto* graphs = new TableModel(document.workers());
    graphs->setParent(box);
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->setMinimumContentsLength(18);
    // Else every change of style measures all the names.
    static_cast<QListView*>(box->view())->setUniformItemSizes(true);
    box->view()->setMinimumWidth(420);
    box->setModel(graphs);

    const auto list = [graphs, &document] {
        graphs->setTable(std::make_shared<GraphsTable>(document.contents().network));
    };
    const auto follow = [box, graphs, &document] {
        box->setCurrentIndex(graphs->rowOf(Item::ofGraph(document.scene().shown->choice)));
    };
    QObject::connect(box, &QComboBox::activated, box,
                     [graphs, &document](int row) { document.select(*graphs->itemAt(row)); });
    QObject::connect(&document, &Document::contentsChanged, box, list);
    QObject::connect(&document, &Document::sceneChanged, box, follow);
    list();
    follow();
    return box;
}

}  // namespace tensorscope::ui
