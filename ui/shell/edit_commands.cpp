#include "ui/shell/edit_commands.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "ui/state/edit_targets.h"
#include "ui/style/wording.h"
#include "ui/widgets/data_table.h"

#include <algorithm>

namespace tensorscope::ui {
namespace {

/// The rows that are selected together with the document's selection, in a table that shows.
std::vector<Item> selectedItems(ModelPage& page) {
    const Item& current = page.document().selected();
    for (QTableView* view : page.findChildren<QTableView*>()) {
        auto* table = dynamic_cast<DataTable*>(view);
        if (table == nullptr || !table->isVisible()) {
            continue;
        }
        std::vector<Item> items;
        for (const QItemSelectionRange& range : table->selectionModel()->selection()) {
            for (int row = range.top(); range.left() == 0 && row <= range.bottom(); ++row) {
                items.push_back(table->rows().itemAt(row).value_or(Item{}));
            }
        }
        if (items.size() > 1 &&
            std::ranges::any_of(items, [&](const Item& item) { return item.sharesRowWith(current); })) {
            return items;
        }
    }
    return {current};
}

std::vector<std::string> selectedNames(ModelPage& page) {
    const Document& document = page.document();
    std::vector<std::string> names;
    for (const Item& item : selectedItems(page)) {
        if (item.kind == Item::Kind::Weight) {
            names.push_back(document.contents().weights[item.index].name);
        } else if (const Node* node = nodeOf(document, item)) {
            names.push_back(node->name);
        }
    }
    return names;
}

}  // namespace

std::vector<std::string> namesIn(const std::string& list) {
    std::vector<std::string> names;
    for (const std::string_view name : split(list, ',')) {
        names.emplace_back(trimmed(name));
    }
    std::erase(names, "");
    return names;
}

NameReader addNamesField(EditDialog& dialog, ModelPage& page, const QString& label) {
    const auto selected = std::make_shared<const std::vector<std::string>>(selectedNames(page));
    const Weight* weight = selectedWeight(page.document());
    std::string start;
    if (selected->size() > 1) {
        start = ("The " + countText(std::ssize(*selected), "selected row")).toStdString();
    } else if (selected->size() == 1) {
        start = weight != nullptr ? weight->label : selected->front();
    }
    dialog.addField(label, QString::fromStdString(start),
                    "Names with commas between; * stands for any text, as in dense/*");
    return [selected, start](const std::string& text) { return text == start ? *selected : namesIn(text); };
}

EditDialog& makeEditDialog(ModelPage& page, const QString& title, const QString& verb) {
    return *new EditDialog(&page, page.document().workers(), title, verb);
}

void askToEdit(ModelPage& page, EditDialog& dialog, EditDialog::Propose propose) {
    const Snapshot base = page.document().contents().model;
    dialog.ask(std::move(propose), [&page, base, title = dialog.windowTitle()](const Proposal& accepted) {
        page.editor().apply(title, [base, edited = accepted.model](const Snapshot& current, Progress&) {
            require(current == base, "the model changed while the dialog was open, so please try again");
            return edited;
        });
    });
}

}  // namespace tensorscope::ui
