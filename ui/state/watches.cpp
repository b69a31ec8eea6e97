#include "ui/state/watches.h"

#include "core/expression/expression.h"
#include "core/expression/syntax.h"
#include "core/expression/tensor_names.h"
#include "ui/style/wording.h"

#include <algorithm>

namespace tensorscope::ui {
namespace {

constexpr int mostCompletions = 50;

/// Variables as they are now, and computed tensors as the last run had them.
class LastRunNames final : public TensorNames {
public:
    /// Thrown for a computed tensor before the first run, which is no fault of the expression.
    struct AwaitsRun {};

    LastRunNames(const Scene& scene, std::shared_ptr<const RunState> state, Runner::Lookups lookups)
        : TensorNames(scene.contents->model, scene.contents->network,
                      scene.analysis ? &scene.analysis->entry : nullptr),
          state_(std::move(state)),
          lookups_(std::move(lookups)) {}

    Tensors compute(const std::vector<Output>& tensors, Progress& progress) override {
        Tensors values;
        for (const Output tensor : tensors) {
            if (!state_->canLook) {
                throw AwaitsRun();
            }
            const TensorSourcePointer value = lookups_(tensor, progress);
            values.push_back(value ? value->read() : Tensor());
        }
        return values;
    }

private:
    TensorSourcePointer valueOf(const Variable& variable) const override { return state_->valueOf(variable); }

    std::shared_ptr<const RunState> state_;
    Runner::Lookups lookups_;
};

Reading readingOf(const std::string& expression, TensorNames& names, Progress& progress) {
    try {
        const TensorSourcePointer value = sourceOf(evaluate(expression, {.names = &names}, progress));
        return {expression, value, Measurements{statisticsOf(*value, progress), {}, previewOf(*value)}};
    } catch (const LastRunNames::AwaitsRun&) {
        return {.name = expression, .message = "Run the model to see this value."};
    }
}

QStringList functionsStartingWith(const QString& word) {
    QStringList found;
    for (const std::string& function : functionNames()) {
        if (const QString name = QString::fromStdString(function); name.startsWith(word, Qt::CaseInsensitive)) {
            found << name + '(';
        }
    }
    return found.mid(0, mostCompletions);
}

QStringList referencesContaining(const Scene& scene, const QString& part) {
    QStringList found;
    const auto isWanted = [&](std::string_view name) {
        return found.size() < mostCompletions &&
               QString::fromUtf8(name.data(), std::ssize(name)).contains(part, Qt::CaseInsensitive);
    };
    const auto offer = [&](std::string_view name) {
        if (isWanted(name)) {
            found << QString::fromStdString(expression::referenceTo(name));
        }
    };
    for (const Weight& weight : scene.contents->weights) {
        offer(weight.label);
    }
    if (scene.shown && !scene.shown->isFunction()) {
        const EntryPoint& entry = scene.analysis->entry;
        for (const std::vector<Endpoint>* endpoints : {&entry.outputs, &entry.inputs}) {
            std::ranges::for_each(*endpoints, offer, &Endpoint::name);
        }
        for (const NodeId id : scene.shown->listed) {
            if (const std::string_view name = scene.shown->nodeName(id); isWanted(name)) {
                const auto means = attempt([&] { return scene.contents->network->findNode(name, entry.outputs); });
                offer(means && *means == id ? name : (*scene.shown->graph)[id].name);
            }
        }
    }
    found.removeDuplicates();
    return found;
}

}  // namespace

Watches::Watches(Document& document, Runner& runner, Probe& probe)
    : document_(document), runner_(runner), probe_(probe) {
    // An edit resets the Runner, so this covers edits too.
    connect(&runner, &Runner::stateChanged, this, [this] {
        for (const std::unique_ptr<Watch>& watch : watches_) {
            evaluate(*watch);
        }
    });
    // A replay would hold up the run, which outdates it anyway.
    connect(&runner, &Runner::started, this, [this] {
        for (const std::unique_ptr<Watch>& watch : watches_) {
            watch->task.abandon();
        }
    });
    connect(&document, &Document::selectionChanged, this, [this] {
        if (document_.selected() != Item{}) {
            opened_ = nullptr;
        } else if (opened_ != nullptr) {
            publish(*opened_);
        }
    });
}

void Watches::add(const std::string& expression) {
    Watch& watch = *watches_.emplace_back(std::make_unique<Watch>(document_.workers()));
    watch.reading = {.name = expression, .message = "Computing…"};
    evaluate(watch);
}

void Watches::remove(int index) {
    if (watches_.at(index).get() == opened_) {
        opened_ = nullptr;
        probe_.present({}, nullptr, "Select an op, a variable or an expression to see its values.");
    }
    document_.workers().discard(watches_[index]->reading.source);
    watches_.erase(watches_.begin() + index);
    emit changed();
}

void Watches::open(int index) {
    // With a tensor still selected, the values would pass for that tensor's.
    document_.select({});
    opened_ = watches_.at(index).get();
    publish(*opened_);
}

void Watches::evaluate(Watch& watch) {
    const std::string expression = watch.reading.name;
    watch.task.start(
        [expression, scene = document_.scene(), state = runner_.state(),
         lookups = runner_.lookups()](Progress& progress) {
            LastRunNames names(scene, state, lookups);
            return readingOf(expression, names, progress);
        },
        [this, &watch, expression](const Result<Reading>& reading) {
            watch.reading =
                reading ? *reading
                        : Reading{.name = expression, .message = sentence(reading.error().message), .isError = true};
            publish(watch);
        });
    publish(watch);
}

void Watches::publish(const Watch& watch) {
    if (&watch == opened_) {
        probe_.present(watch.reading.name, watch.reading.source, watch.reading.message);
    }
    emit changed();
}

QStringList completionsOf(const Scene& scene, const QString& word) {
    return word.startsWith('@') ? referencesContaining(scene, word.mid(1).remove('"')) : functionsStartingWith(word);
}

}  // namespace tensorscope::ui
