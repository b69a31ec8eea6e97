#include "ui/views/ops_view.h"

#include "ui/models/ops_table.h"
#include "ui/views/graph_chooser.h"

namespace tensorscope::ui {

OpsView::OpsView(Document& document) : TableView(document, "ops") {
    addToBar(makeGraphChooser(document));
    connect(&document, &Document::sceneChanged, this, &OpsView::refresh);
    refresh();
}

void OpsView::refresh() {
    const Scene& scene = document().scene();
    const bool isSignature = scene.shown->choice.kind == GraphChoice::Kind::Signature;
    setRows(opsTable(scene),
            isSignature ? "No op leads to an output here. The raw graph lists them all." : "This graph is empty.");
}

}  // namespace tensorscope::ui
