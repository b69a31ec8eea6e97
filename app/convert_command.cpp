#include "app/commands.h"
#include "app/model_options.h"
#include "app/output/json.h"
#include "core/base/text.h"
#include "core/formats/save.h"

namespace tensorscope {
namespace {

constexpr Option targetOption{
    .name = "OUT",
    .help = ".pb, .pbtxt, .meta, .ckpt, a tensor file such as .npz, or a folder for a SavedModel",
    .isRequired = true};

ExitStatus convert(const Arguments& arguments, Console& console) {
    const std::string path = arguments.text(targetOption);
    saveModel(*openNamedModel(arguments, console).model, path, console.progress());
    console.print(arguments.has(jsonOption) ? Json::object({{"written", path}}).line()
                                            : fmt::format("Wrote {}\n", printable(path)));
    return ExitStatus::Fine;
}

}  // namespace

Command convertCommand() {
    return {"convert",
            "Write a model in the format that OUT's extension names, or refuse if anything would be lost",
            {fileOption, targetOption, checkpointOption, jsonOption},
            "  tensorscope convert graph.pb graph.pbtxt\n"
            "  tensorscope convert weights.npz weights.ckpt",
            convert};
}

}  // namespace tensorscope
