#include "app/commands.h"
#include "app/model_options.h"
#include "app/output/wording.h"
#include "app/run_findings.h"
#include "app/run_options.h"
#include "core/analysis/case_recording.h"
#include "core/base/atomic_files.h"
#include "core/base/paths.h"
#include "core/formats/tensors/tensor_files.h"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <set>

namespace tensorscope {
namespace {

namespace fs = std::filesystem;

constexpr Option fetchOption{.name = "--fetch",
                             .value = "NAME",
                             .help = "A signature output, a tensor, or a unique ending of a tensor's name",
                             .repeats = true};
constexpr Option allOption{"--all", "", "Fetch every tensor on the way to the outputs"};
constexpr Option repeatOption{"--repeat", "N", "Run N times, and time each"};
constexpr Option stopOnNanOption{"--stop-on-nan", "", "Find the first op whose NaN or infinity reaches a fetch"};
constexpr Option activationsOption{"--activations", "",
                                   "List the range, mean, zeros and NaNs of every computed tensor"};
constexpr Option profileOption{"--profile", "", "List the time, FLOPs and memory of each op, scope and op type"};
constexpr Option traceOption{"--trace", "OUT", "Profile, and write the time line as JSON that Perfetto opens"};
constexpr Option saveCaseOption{"--save-case", "FOLDER", "Record the run as a case for 'tensorscope test'"};
constexpr Option outputOption{"-o,--output", "OUT", "Write the fetched tensors: .npz, .safetensors, .npy, .csv, ..."};

constexpr int mostRepeats = 100'000'000;
constexpr int mostProfiledRuns = 20;
/// Beyond this, a report has statistics only.
constexpr std::size_t mostListedTensors = 8;

RunDescription describe(const Arguments& arguments) {
    RunDescription description = describeInputs(arguments);
    description.fetches = arguments.all(fetchOption);
    description.fetchesAll = arguments.has(allOption);
    return description;
}

Json jsonReport(const std::vector<NamedTensor>& outputs, const std::vector<double>& seconds,
                const RunFindings& findings) {
    Json report = Json::object({{"outputs", Json::array(outputs, tensorSummary)}, {"seconds", Json::array(seconds)}});
    addFindings(report, findings);
    return report;
}

std::string timingText(std::vector<double> seconds) {
    if (seconds.size() == 1) {
        return fmt::format("Ran in {:.3f} ms\n", seconds.front() * 1e3);
    }
    const double first = seconds.front();
    std::ranges::sort(seconds);
    return fmt::format("Ran {} times: first {:.3f} ms, median {:.3f} ms, fastest {:.3f} ms\n", seconds.size(),
                       first * 1e3, seconds[(seconds.size() - 1) / 2] * 1e3, seconds.front() * 1e3);
}

std::string textReport(const std::vector<NamedTensor>& outputs, bool listsValues) {
    std::string listings;
    Table table(withStatisticsColumns({{"Output"}, {"Dtype"}, {"Shape"}}));
    for (const auto& [name, tensor] : outputs) {
        listings += listsValues ? tensorListing(name, tensor) + "\n" : "";
        std::vector<std::string> cells{name, nameOf(tensor.dtype()), tensor.shape().text()};
        addStatistics(cells, statisticsOf(tensor));
        table.add(std::move(cells));
    }
    return outputs.empty() ? "" : listings + table.text() + "\n";
}

struct Repeats {
    /// Of the last one.
    std::vector<NamedTensor> outputs;
    std::vector<double> seconds;
};

/// Stops at the first repeat with a fault, if the findings seek one.
Repeats runRepeatedly(RunSetup& setup, int count, RunFindings& findings, Progress& progress) {
    std::optional<NonFiniteTracer> tracer;
    if (findings.seeksNonFinite) {
        tracer.emplace(setup.session().network(), setup.job());
    }
    Repeats repeats;
    for (int i = 0; i < count && !findings.fault; ++i) {
        const auto start = std::chrono::steady_clock::now();
        repeats.outputs.clear();
        const auto run = [&] {
            repeats.outputs = setup.named(setup.run(progress));
            return repeats.outputs;
        };
        if (tracer) {
            findings.fault = tracer->faultIn(run);
        } else {
            run();
        }
        repeats.seconds.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    findings.lostNan = tracer && !findings.fault ? tracer->lostNan() : std::nullopt;
    return repeats;
}

/// Throws before the work, rather than after.
void requirePlacesForFiles(const Arguments& arguments) {
    const auto placeOf = [](const fs::path& path) { return fs::weakly_canonical(fs::absolute(path)); };
    std::set<fs::path> taken;
    if (const fs::path folder = arguments.text(saveCaseOption); !folder.empty()) {
        for (const char* name : {"case.json", "inputs.npz", "expected.npz"}) {
            taken.insert({placeOf(folder / name), placeOf(folder / name).parent_path()});
        }
    }
    for (const std::string& path : {arguments.text(outputOption), arguments.text(traceOption)}) {
        if (!path.empty()) {
            require(isFolder(folderOf(path)), "cannot write {}: its folder does not exist", path);
            require(!isFolder(path), "cannot write {}: it is a folder", path);
            require(taken.insert(placeOf(path)).second, "cannot write {}: another option writes it too", path);
        }
    }
}

std::unique_ptr<AtomicFiles> stageTensors(const std::string& path, std::span<const NamedTensor> tensors,
                                          Console& console) {
    std::vector<StoredTensor> stored;
    for (const auto& [name, tensor] : tensors) {
        stored.push_back({name, sourceOf(tensor)});
    }
    return stageFile(path, [&](OutputFile& file) {
        console.notices(writeTensors(file, path, stored, OnLoss::Notify, console.progress()));
    });
}

ExitStatus run(const Arguments& arguments, Console& console) {
    const int repeats = arguments.count(repeatOption, 1, mostRepeats);
    applyThreadsOption(arguments);
    const std::string outputPath = tensorOutputPath(arguments, outputOption);
    requirePlacesForFiles(arguments);
    Progress& progress = console.progress();
    const NetworkPointer network = requireNetwork(openNamedModel(arguments, console));
    const auto setup = std::make_shared<RunSetup>(network, describe(arguments), progress);
    keepUntilExit(setup);
    console.notices(setup->notices());
    require(outputPath.empty() || setup->hasFetches(), "there is nothing to write to {}: add a --fetch", outputPath);

    const CaseRecipe recipe{setup->job(), setup->fetchNames(), arguments.text(signatureOption),
                            arguments.text(checkpointOption), arguments.has(initOption)};
    RunFindings findings{.seeksNonFinite = arguments.has(stopOnNanOption)};
    if (arguments.has(activationsOption)) {
        findings.activations = activationsOf(setup->session(), setup->job(), progress);
    }
    if (arguments.has(profileOption) || arguments.has(traceOption)) {
        findings.profile = profileOf(setup->session(), setup->job(), std::min(repeats, mostProfiledRuns), progress);
    }
    const auto [outputs, seconds] = runRepeatedly(*setup, repeats, findings, progress);

    // The case commits itself, so it comes after all else that may fail, and before the other commits.
    std::vector<std::unique_ptr<AtomicFiles>> staged;
    std::string written;
    if (!outputPath.empty() && !(findings.fault && outputs.empty())) {
        staged.push_back(stageTensors(outputPath, outputs, console));
        written += writtenText(outputPath);
    }
    if (const std::string path = arguments.text(traceOption); arguments.has(traceOption)) {
        staged.push_back(stageFile(path, [&](OutputFile& file) { file.write(traceText(*findings.profile)); }));
        written += writtenText(path);
    }
    if (const std::string folder = arguments.text(saveCaseOption); arguments.has(saveCaseOption)) {
        console.notices(recordCase(folder, network, recipe, progress));
        written += writtenText(folder);
    }
    std::ranges::for_each(staged, &AtomicFiles::commit);
    const bool listsValues = outputPath.empty() && outputs.size() <= mostListedTensors && !findings.fault &&
                             !findings.profile && !findings.activations;
    console.print(arguments.has(jsonOption)
                      ? jsonReport(outputs, seconds, findings).line()
                      : textReport(outputs, listsValues) + findingsText(findings) + timingText(seconds) + written);
    return findings.fault ? ExitStatus::Finding : ExitStatus::Fine;
}

}  // namespace

Command runCommand() {
    return {"run",
            "Run a model, and print or save any of its tensors",
            {fileOption,        signatureOption, tagsOption,       inputOption,    inputsOption,  shapeOption,
             pixelsOption,      bgrOption,       rateOption,       featureOption,  fetchOption,   allOption,
             targetOption,      initOption,      checkpointOption, repeatOption,   threadsOption, stopOnNanOption,
             activationsOption, profileOption,   traceOption,      saveCaseOption, outputOption,  jsonOption},
            "  tensorscope run saved_model --input cat.jpg --pixels imagenet\n"
            "  tensorscope run frozen.pb --input x=random --fetch conv1/Relu -o relu.npy\n"
            "  tensorscope run model.meta --init --inputs batch.npz --target train --fetch loss",
            run};
}

}  // namespace tensorscope
