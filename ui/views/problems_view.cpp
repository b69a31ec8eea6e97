#include "ui/views/problems_view.h"

#include "core/analysis/problems.h"
#include "ui/models/subject_finder.h"
#include "ui/style/wording.h"

namespace tensorscope::ui {
namespace {

TablePointer problemsTable(const Scene& scene, Progress& progress) {
    const Contents& contents = *scene.contents;
    const SubjectFinder subjects(scene);
    const auto table = std::make_shared<PlainTable>(
        std::vector<Column>{{"Subject", Column::Kind::Name}, {"Problem", Column::Kind::LongText}});
    for (const Problem& problem : findProblems(*contents.model, contents.network.get(), progress)) {
        const std::optional<Item> item = subjects.find(problem.tensor, problem.node, problem.function);
        const QString message = sentence(problem.message);
        table->add(
            {{.text = subjects.labelOf(problem.name, item), .icon = "warning"}, {.text = message, .detail = message}},
            item);
    }
    return table;
}

}  // namespace

ProblemsView::ProblemsView(Document& document, const Handler& opened)
    : DataTable(document.workers(), "Problems"), document_(document), checking_(document.workers()) {
    makeSortable();
    onFollowed([this, opened](const Item& item) {
        document_.select(item);
        opened(item);
    });
    connect(&document, &Document::contentsChanged, this, &ProblemsView::check);
    check();
}

void ProblemsView::check() {
    rows().clear();
    setWindowTitle("Problems");
    setEmptyText("Checking the graph and every weight…");
    checking_.start([scene = document_.scene()](Progress& progress) { return problemsTable(scene, progress); },
                    [this](const Result<TablePointer>& table) {
                        const int count = table ? (*table)->rowCount() : 0;
                        setWindowTitle(count > 0 ? "Problems (" + countText(count) + ')' : "Problems");
                        setEmptyText(table ? "No problems were found." : sentence(table.error().message));
                        if (count > 0) {
                            rows().setTable(*table);
                        }
                    });
}

}  // namespace tensorscope::ui
