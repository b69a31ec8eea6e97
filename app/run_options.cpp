#include "app/run_options.h"

#include "app/model_options.h"
#include "core/base/parallel.h"
#include "core/formats/tensors/tensor_files.h"

namespace tensorscope {
namespace {

constexpr int mostThreads = 1024;
constexpr int highestSampleRate = 1'000'000;

MediaOptions mediaOptions(const Arguments& arguments) {
    return {arguments.has(pixelsOption) ? std::optional(pixelScaleNamed(arguments.text(pixelsOption))) : std::nullopt,
            arguments.has(bgrOption),
            arguments.has(rateOption) ? std::optional<int>(arguments.count(rateOption, 1, highestSampleRate))
                                      : std::nullopt};
}

}  // namespace

RunDescription describeInputs(const Arguments& arguments) {
    return {.signature = arguments.text(signatureOption),
            .inputsFile = arguments.text(inputsOption),
            .inputs = arguments.all(inputOption),
            .shapes = arguments.all(shapeOption),
            .media = mediaOptions(arguments),
            .features = arguments.all(featureOption),
            .targets = arguments.all(targetOption),
            .initializes = arguments.has(initOption),
            .restores = arguments.has(checkpointOption)};
}

void applyThreadsOption(const Arguments& arguments) {
    if (arguments.has(threadsOption)) {
        setThreadCount(arguments.count(threadsOption, 1, mostThreads));
    }
}

std::string tensorOutputPath(const Arguments& arguments, const Option& option) {
    std::string path = arguments.text(option);
    require(!arguments.has(option) || hasTensorFileExtension(path),
            "cannot write '{}': its extension names no tensor format, as .npz, .npy or .csv do", path);
    return path;
}

}  // namespace tensorscope
