#include "app/model_options.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/expression/typed_value.h"
#include "core/formats/open.h"

#include <algorithm>

namespace tensorscope {

OpenedModel openWithNetwork(const std::string& path, const std::string& checkpoint, std::span<const std::string> tags,
                            Progress& progress) {
    Snapshot model = openModel(path, progress);
    if (!checkpoint.empty()) {
        model = withCheckpoint(model, checkpoint, progress);
    }
    if (!tags.empty()) {
        return {model, std::make_shared<const Network>(model, tags)};
    }
    const MetaGraph* metaGraph = defaultMetaGraph(*model);
    return {model, metaGraph != nullptr ? std::make_shared<const Network>(model, *metaGraph) : nullptr};
}

OpenedModel openNamedModel(const Arguments& arguments, Console& console) {
    std::vector<std::string> tags;
    for (const std::string& list : arguments.all(tagsOption)) {
        for (const std::string_view tag : split(list, ',')) {
            tags.emplace_back(trimmed(tag));
        }
    }
    std::erase(tags, "");
    const OpenedModel opened =
        openWithNetwork(arguments.text(fileOption), arguments.text(checkpointOption), tags, console.progress());
    console.notices(opened.model->notices);
    if (const Model& model = *opened.model; tags.empty() && model.metaGraphs.size() > 1 &&
                                            opened.network->metaGraph().tags != std::vector<std::string>{"serve"}) {
        console.notice(fmt::format("of its {} graphs, this is the one tagged '{}'; --tags chooses another",
                                   model.metaGraphs.size(), fmt::join(opened.network->metaGraph().tags, ",")));
    }
    keepUntilExit(std::make_shared<OpenedModel>(opened));
    return opened;
}

const NetworkPointer& requireNetwork(const OpenedModel& opened) {
    requireGraph(*opened.model);
    return opened.network;
}

void keepUntilExit(std::shared_ptr<const void> structure) {
    static auto* const kept = new std::vector<std::shared_ptr<const void>>;
    kept->push_back(std::move(structure));
}

Endpoint findInput(const Network& network, std::string_view name, const EntryPoint& entry) {
    if (const auto named = std::ranges::find(entry.inputs, name, &Endpoint::name); named != entry.inputs.end()) {
        return *named;
    }
    std::vector<Endpoint> endpoints = entry.inputs;
    endpoints.insert(endpoints.end(), entry.outputs.begin(), entry.outputs.end());
    return network.asInput(network.findTensor(name, endpoints));
}

std::vector<Endpoint> withGivenShapes(const Network& network, const EntryPoint& entry, const Arguments& arguments) {
    std::vector<Endpoint> inputs = entry.inputs;
    for (const std::string& given : arguments.all(shapeOption)) {
        withSubject("--shape " + given, [&] {
            const std::size_t equals = given.rfind('=');
            require(equals != std::string::npos, "expected NAME=SIZES, such as image=1,224,224,3");
            const Endpoint input = findInput(network, given.substr(0, equals), entry);
            const std::string sizes = given.substr(equals + 1);
            const Shape shape = parseShape(sizes.starts_with('[') ? sizes : "[" + sizes + "]");
            const auto listed = std::ranges::find(inputs, input.tensor, &Endpoint::tensor);
            (listed != inputs.end() ? *listed : inputs.emplace_back(input)).shape = merge(input.shape, shape);
        });
    }
    return inputs;
}

}  // namespace tensorscope
