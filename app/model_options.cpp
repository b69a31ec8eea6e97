#include "app/model_options.h"

#include "core/base/error.h"
#include "core/formats/open.h"
#include "core/model/input_search.h"
#include "core/model/input_values.h"

#include <algorithm>

namespace tensorscope {

OpenedModel openNamedModel(const Arguments& arguments, Console& console) {
    std::vector<std::string> tags = arguments.items(tagsOption);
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

TensorStorePointer openInputs(const std::string& path, Progress& progress) {
    const Snapshot archive = openModel(path, progress);
    require(archive->stored != nullptr, "{} holds no input tensors: its format is {}", archive->path,
            archive->description);
    return archive->stored;
}

const NetworkPointer& requireNetwork(const OpenedModel& opened) {
    requireGraph(*opened.model);
    return opened.network;
}

void keepUntilExit(std::shared_ptr<const void> structure) {
    static auto* const kept = new std::vector<std::shared_ptr<const void>>;
    kept->push_back(std::move(structure));
}

std::vector<Endpoint> withGivenShapes(const Network& network, const EntryPoint& entry,
                                      std::span<const std::string> shapes) {
    std::vector<Endpoint> inputs = entry.inputs;
    for (const std::string& given : shapes) {
        withSubject("--shape " + given, [&] {
            const std::size_t equals = given.rfind('=');
            require(equals != std::string::npos, "expected NAME=SIZES, such as image=1,224,224,3");
            const Endpoint input = findInput(network, given.substr(0, equals), entry);
            require(input.tensor.node != noNode, "only a tensor outside functions can be given a shape");
            const Shape shape = shapeFromText(given.substr(equals + 1));
            const auto listed = std::ranges::find(inputs, input.tensor, &Endpoint::tensor);
            (listed != inputs.end() ? *listed : inputs.emplace_back(input)).shape = merge(input.shape, shape);
        });
    }
    return inputs;
}

}  // namespace tensorscope
