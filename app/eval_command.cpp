#include "app/commands.h"
#include "app/model_options.h"
#include "app/output/wording.h"
#include "app/run_options.h"
#include "core/expression/expression.h"
#include "core/expression/tensor_names.h"
#include "core/formats/tensors/tensor_files.h"

namespace tensorscope {
namespace {

constexpr Option expressionOption{.name = "EXPR",
                                  .help = "An expression, in which @name is a tensor of FILE",
                                  .isRequired = true,
                                  .isFreeText = true};
constexpr Option optionalFileOption{.name = fileOption.name, .help = fileOption.help};
constexpr Option outputOption{"-o,--output", "OUT", "Write the value: .npy, .npz, .safetensors, .csv, .png or .t1d"};

/// The tensors of the run that the options describe.
class RunNames final : public TensorNames {
public:
    RunNames(const OpenedModel& opened, std::unique_ptr<RunSetup> setup)
        : TensorNames(opened.model, opened.network, &setup->entry()), setup_(std::move(setup)) {}

    Tensors compute(const std::vector<Output>& tensors, Progress& progress) override {
        return setup_->fetch(tensors, progress);
    }

private:
    TensorSourcePointer valueOf(const Variable& variable) const override { return setup_->session().valueOf(variable); }

    std::unique_ptr<RunSetup> setup_;
};

/// Null without a FILE.
std::shared_ptr<TensorNames> namesFor(const Arguments& arguments, Console& console) {
    const OpenedModel opened = arguments.has(fileOption) ? openNamedModel(arguments, console) : OpenedModel{};
    if (!opened.network) {
        for (const Option& option :
             {signatureOption, inputOption, inputsOption, featureOption, targetOption, initOption}) {
            require(!arguments.has(option), "{} needs a FILE that has a graph", option.name);
        }
        return opened.model ? std::make_shared<TensorNames>(opened.model, nullptr) : nullptr;
    }
    RunDescription description = describeInputs(arguments);
    description.fetchesLater = true;
    auto setup = std::make_unique<RunSetup>(opened.network, description, console.progress());
    console.notices(setup->notices());
    return std::make_shared<RunNames>(opened, std::move(setup));
}

ExitStatus eval(const Arguments& arguments, Console& console) {
    applyThreadsOption(arguments);
    const std::string path = tensorOutputPath(arguments, outputOption);
    const std::string text = arguments.text(expressionOption);
    const std::shared_ptr<TensorNames> names = namesFor(arguments, console);
    keepUntilExit(names);
    const NamedTensor result{text, evaluate(text, {.names = names.get()}, console.progress())};
    if (!path.empty()) {
        console.notices(writeTensors(path, std::span(&result, 1), OnLoss::Notify, console.progress()));
    }
    if (arguments.has(jsonOption)) {
        console.print(tensorSummary(result).line());
    } else {
        console.print(path.empty() ? tensorListing(text, result.tensor) : writtenText(path));
    }
    return ExitStatus::Fine;
}

}  // namespace

Command evalCommand() {
    return {"eval",
            "Evaluate an expression over a file's tensors",
            {expressionOption, optionalFileOption, signatureOption, tagsOption, inputOption, inputsOption, shapeOption,
             pixelsOption, bgrOption, rateOption, featureOption, targetOption, initOption, checkpointOption,
             threadsOption, outputOption, jsonOption},
            "  tensorscope eval 'std(@dense/kernel)' model.ckpt\n"
            "  tensorscope eval 'mean(@conv1/Relu == 0)' frozen.pb --input image=cat.npy\n"
            "  tensorscope eval 'he_normal([3, 4], seed=1)' -o kernel.npy",
            eval};
}

}  // namespace tensorscope
