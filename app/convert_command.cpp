#include "app/commands.h"
#include "app/model_options.h"
#include "app/output/wording.h"
#include "core/base/text.h"
#include "core/edit/packaging.h"
#include "core/formats/save.h"

namespace tensorscope {
namespace {

constexpr Option targetOption{
    .name = "OUT",
    .help = ".pb, .pbtxt, .meta, .ckpt, a tensor file such as .npz, or a folder for a SavedModel",
    .isRequired = true};
constexpr Option freezeOption{"--freeze", "", "Write one graph, with the variables as constants"};
constexpr Option outputsOption{
    .name = "--outputs", .value = "A,B", .help = "Keep only what these tensors need", .repeats = true};
constexpr Option cutOption{
    .name = "--inputs", .value = "A,B", .help = "Cut the graph at these tensors, which become inputs", .repeats = true};
constexpr Option initOption{"--init", "", "Freeze the values that the variables' initializers give"};

/// Gives the inputs and outputs of a graph that is frozen or cut out.
Signature writeModel(const Arguments& arguments, const std::string& path, Console& console) {
    const OpenedModel opened = openNamedModel(arguments, console);
    if (std::ranges::none_of(std::array{freezeOption, signatureOption, outputsOption, cutOption, initOption},
                             [&](const Option& option) { return arguments.has(option); })) {
        saveModel(*opened.model, path, console.progress());
        return {};
    }
    const Network& network = *requireNetwork(opened);
    const EntryPoint entry = chooseEndpoints(network, arguments.text(signatureOption), arguments.items(cutOption),
                                             arguments.items(outputsOption));
    const ExtractedGraph part =
        extract(network, {entry, arguments.has(freezeOption), arguments.has(initOption)}, console.progress());
    savePart(part, path, console.progress());
    return part.signature;
}

ExitStatus convert(const Arguments& arguments, Console& console) {
    const std::string path = arguments.text(targetOption);
    const Signature ends = writeModel(arguments, path, console);
    std::string text = writtenText(path);
    Json report = Json::object({{"written", path}});
    for (const auto& [role, tensors] : {std::pair("input", &ends.inputs), std::pair("output", &ends.outputs)}) {
        for (const SignatureTensor& tensor : *tensors) {
            text += fmt::format("  {:6}  {}  {} {}\n", role, printable(tensor.tensorName), tensor.dtype, tensor.shape);
        }
        if (!ends.outputs.empty()) {
            report.add(fmt::format("{}s", role),
                       Json::array(*tensors, [](const auto& each) { return each.tensorName; }));
        }
    }
    console.print(arguments.has(jsonOption) ? report.line() : text);
    return ExitStatus::Fine;
}

}  // namespace

Command convertCommand() {
    return {"convert",
            "Write a model in the format that OUT's extension names; freeze it, or cut out a part",
            {fileOption, targetOption, freezeOption, signatureOption, outputsOption, cutOption, initOption,
             checkpointOption, tagsOption, jsonOption},
            "  tensorscope convert graph.pb graph.pbtxt\n"
            "  tensorscope convert weights.npz weights.ckpt\n"
            "  tensorscope convert saved_model frozen.pb --freeze\n"
            "  tensorscope convert model.ckpt.meta frozen.pb --freeze --outputs logits",
            convert};
}

}  // namespace tensorscope
