#include "app/commands.h"
#include "app/dumped_tensors.h"
#include "app/output/wording.h"
#include "core/formats/tensors/tensor_files.h"

namespace tensorscope {
namespace {

constexpr Option namesOption{
    .name = "NAME", .help = "Keys, variables or constants, as 'vars' lists them (default: all)", .repeats = true};
constexpr Option outputOption{"-o,--output", "OUT",
                              "Write .npz or .safetensors; one tensor also .npy, .csv, .png, .t1d"};

Json withValues(const StoredTensor& stored) {
    const Tensor tensor = stored.source->read();
    return Json::object({{"name", stored.name},
                         {"dtype", tensor.dtype()},
                         {"shape", tensor.shape()},
                         {"values", Json::valuesOf(tensor)}});
}

ExitStatus dump(const Arguments& arguments, Console& console) {
    const std::vector<StoredTensor> tensors =
        dumpedTensors(openNamedModel(arguments, console), arguments.all(namesOption));
    if (arguments.has(outputOption)) {
        const std::string path = arguments.text(outputOption);
        console.notices(writeTensors(path, tensors, OnLoss::Notify, console.progress()));
        console.print(writtenReport(path, arguments.has(jsonOption)));
    } else if (arguments.has(jsonOption)) {
        console.print(Json::object({{"tensors", Json::array(tensors, withValues)}}).line());
    } else {
        for (const StoredTensor& stored : tensors) {
            console.print((&stored == tensors.data() ? "" : "\n") + tensorListing(stored.name, stored.source->read()));
        }
    }
    return ExitStatus::Fine;
}

}  // namespace

Command dumpCommand() {
    return {"dump",
            "Print or export stored tensors",
            {fileOption, namesOption, outputOption, checkpointOption, tagsOption, jsonOption},
            "  tensorscope dump model.ckpt dense/kernel\n"
            "  tensorscope dump saved_model -o weights.safetensors",
            dump};
}

}  // namespace tensorscope
