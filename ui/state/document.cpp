#include "ui/state/document.h"

#include "core/formats/open.h"
#include "ui/style/wording.h"

#include <algorithm>

namespace tensorscope::ui {

namespace {

Item counterpartOfWeight(const Item& item, const Contents& old, const Contents& next) {
    const std::string& name = old.weights[item.index].name;
    if (item.index < std::ssize(next.weights) && next.weights[item.index].name == name) {
        return item;
    }
    const bool mayBeRenamed = next.weights.size() == old.weights.size();
    return next.weightNamed(name).value_or(mayBeRenamed ? item : Item{});
}

/// What is selected stays so through an edit, a reload or another checkpoint. Of the graphs, only the raw one and the
/// one that is shown are known to be the same.
Item counterpartOf(const Item& item, const Scene& old, const Scene& next) {
    if (item.kind == Item::Kind::Weight) {
        return counterpartOfWeight(item, *old.contents, *next.contents);
    }
    if (!next.shown || !item.graph) {
        return {};
    }
    const bool isRaw = item.graph->kind == GraphChoice::Kind::Raw;
    if (!isRaw && (item.graph != old.shown->choice || item.graph->kind != next.shown->choice.kind)) {
        return {};
    }
    const GraphChoice choice = isRaw ? *item.graph : next.shown->choice;
    if (item.kind == Item::Kind::Graph) {
        return Item::ofGraph(choice);
    }
    const auto graphOf = [&](const Scene& scene) -> const Graph& {
        return isRaw ? *scene.contents->network->metaGraph().graph : *scene.shown->graph;
    };
    NodeId id = graphOf(next).find(graphOf(old)[item.index].name);
    if (id == noNode && next.contents->sharesNodeIdsWith(*old.contents) && item.index < graphOf(next).size()) {
        id = item.index;  // renamed
    }
    return id != noNode ? Item::ofOp(choice, {id, item.output}) : Item{};
}

/// `next` with the choice of steps that `old` has, if its checkpoint is one of them.
Snapshot withStepsOf(const Model& old, const Snapshot& next) {
    if (!next->stored || std::ranges::count(old.checkpointChoices, next->stored->path()) == 0) {
        return next;
    }
    const auto model = std::make_shared<Model>(*next);
    model->checkpointChoices = old.checkpointChoices;
    return model;
}

}  // namespace

Document::Document(Workers& workers, Scene scene)
    : workers_(workers),
      scene_(std::move(scene)),
      givenShapes_(scene_.viewpoint.givenShapes),
      viewing_(workers, "Inferring shapes"),
      loading_(workers, "Loading") {}

Document::~Document() {
    workers_.discard(std::make_shared<Scene>(std::move(scene_)));
}

void Document::select(const Item& item) {
    reveal(item, [this, item] { selection_.select(item); });
}

void Document::navigate(int step) {
    if (const auto item = selection_.neighbour(step)) {
        reveal(*item, [this, step] { selection_.move(step); });
    }
}

void Document::giveShape(Output input, const std::optional<Shape>& shape) {
    givenShapes_.erase(input);
    if (shape) {
        givenShapes_.emplace(input, *shape);
    }
    reveal(selected(), [] {});
}

void Document::chooseMetaGraph(int index) {
    const auto work = [model = contents().model, index](Progress&) {
        return Scene::of(std::make_shared<Contents>(model, &model->metaGraphs.at(index)));
    };
    change(loading_, work, [] {});
}

void Document::attachCheckpoint(const std::string& path) {
    const auto work = [old = scene_, path](Progress& progress) {
        const Snapshot& model = old.contents->model;
        return old.withModel(withStepsOf(
            *model, old.contents->network ? withCheckpoint(model, path, progress) : openModel(path, progress)));
    };
    change(loading_, work, [] {});
}

void Document::adopt(Scene scene) {
    loading_.abandon();
    Result<Scene> next = std::move(scene);
    present(next, [] {});
}

void Document::reveal(const Item& item, const std::function<void()>& moveSelection) {
    Viewpoint next{item.graph.value_or(scene_.viewpoint.graph), scene_.viewpoint.entry, givenShapes_};
    if (next.graph.kind == GraphChoice::Kind::Signature) {
        next.entry = next.graph.index;
    }
    if (next.graph == scene_.viewpoint.graph && next.givenShapes == scene_.viewpoint.givenShapes) {
        viewing_.abandon();
        moveSelection();
        emit selectionChanged();
    } else {
        change(viewing_, [scene = scene_, next](Progress&) { return scene.seenFrom(next); }, moveSelection);
    }
}

void Document::change(Task& task, std::function<Scene(Progress&)> work, std::function<void()> moveSelection) {
    task.start(std::move(work),
               [this, moveSelection = std::move(moveSelection)](Result<Scene>& next) { present(next, moveSelection); });
}

void Document::present(Result<Scene>& next, const std::function<void()>& moveSelection) {
    const bool hasNewContents = next && next->contents != scene_.contents;
    if (hasNewContents) {
        viewing_.abandon();
        selection_.translate([&](const Item& item) { return counterpartOf(item, scene_, *next); });
        if (selected().graph && selected().graph != next->viewpoint.graph) {
            selection_.select({});
        }
    }
    if (next) {
        std::swap(scene_, *next);
        moveSelection();
    } else if (!next.error().cancelled) {
        emit failed(sentence(next.error().message));
    }
    givenShapes_ = scene_.viewpoint.givenShapes;
    if (hasNewContents) {
        emit contentsChanged();
    }
    // After a failure too, so that the controls which asked for the change go back.
    emit sceneChanged();
    emit selectionChanged();
    // Only now, so that no view is left with the last reference to the old scene.
    if (next) {
        workers_.discard(std::make_shared<Scene>(std::move(*next)));
    }
}

}  // namespace tensorscope::ui
