#include "core/analysis/case_recording.h"

#include "core/analysis/comparison.h"
#include "core/base/atomic_files.h"
#include "core/formats/json_string.h"
#include "core/formats/tensors/tensor_files.h"

#include <filesystem>

namespace tensorscope {
namespace {

namespace fs = std::filesystem;

/// Leaves room for the rounding of another processor.
constexpr double tolerance = 1e-4;

Tensors freshResults(const NetworkPointer& network, const CaseRecipe& recipe, Progress& progress) {
    Session session(network);
    if (recipe.initializes) {
        session.initialize(progress, recipe.job.inputs);
        if (!recipe.checkpoint.empty()) {
            session.restore();
        }
    }
    return session.run(recipe.job, progress);
}

std::vector<StoredTensor> expectedTensors(const NetworkPointer& network, const CaseRecipe& recipe, Progress& progress) {
    const Tensors results = freshResults(network, recipe, progress);
    const Tensors again = freshResults(network, recipe, progress);
    std::vector<StoredTensor> expected;
    for (std::size_t i = 0; i < results.size(); ++i) {
        if (isPlain(results[i].dtype()) || results[i].dtype() == DType::String) {
            require(again[i] && describeMismatch(again[i], results[i], {tolerance, tolerance}).empty(),
                    "'{}' cannot be recorded, as it differs from run to run: it depends on a random op without a seed",
                    recipe.fetchNames[i]);
            expected.push_back({recipe.fetchNames[i], sourceOf(results[i])});
        }
    }
    require(!expected.empty(), "the run fetches no numbers or strings, so there is nothing to record");
    return expected;
}

std::vector<StoredTensor> inputTensors(const Job& job) {
    std::vector<StoredTensor> inputs;
    for (const auto& [endpoint, value] : job.inputs) {
        const auto endsInZero = [](const std::string& text) { return text.ends_with('\0'); };
        require(value.dtype() != DType::String || std::ranges::none_of(value.values<std::string>(), endsInZero),
                "input '{}' cannot be recorded, as an .npz drops the zero bytes that it ends with", endpoint.name);
        inputs.push_back({endpoint.name, sourceOf(value)});
    }
    return inputs;
}

std::string jsonList(std::vector<std::string> texts) {
    std::ranges::transform(texts, texts.begin(), jsonString);
    return fmt::format("[{}]", fmt::join(texts, ", "));
}

/// Its paths are relative, so that the case and its model can move together.
std::string caseText(const fs::path& folder, const Network& network, const CaseRecipe& recipe) {
    const auto pathText = [&](const std::string& path) {
        return jsonString(fs::proximate(fs::absolute(path), fs::absolute(folder)).string());
    };
    std::vector<std::string> targets;
    for (const NodeId target : recipe.job.targets) {
        targets.push_back(network.graph()[target].name);
    }
    std::vector<std::string> members;
    const auto add = [&](bool isWanted, std::string_view key, const std::string& value) {
        if (isWanted) {
            members.push_back(fmt::format("  \"{}\": {}", key, value));
        }
    };
    add(true, "model", pathText(network.model()->path));
    add(network.model()->metaGraphs.size() > 1, "tags", jsonList(network.metaGraph().tags));
    add(!recipe.signature.empty(), "signature", jsonString(recipe.signature));
    add(!recipe.checkpoint.empty(), "checkpoint", recipe.checkpoint.empty() ? "" : pathText(recipe.checkpoint));
    add(recipe.initializes, "init", "true");
    add(!targets.empty(), "targets", jsonList(targets));
    add(!recipe.job.inputs.empty(), "inputs", jsonString("inputs.npz"));
    add(true, "expected", jsonString("expected.npz"));
    add(true, "rtol", fmt::to_string(tolerance));
    add(true, "atol", fmt::to_string(tolerance));
    return fmt::format("{{\n{}\n}}\n", fmt::join(members, ",\n"));
}

}  // namespace

std::vector<std::string> recordCase(const std::string& folder, const NetworkPointer& network, const CaseRecipe& recipe,
                                    Progress& progress) {
    require(!folder.empty(), "a case needs the name of a folder");
    const std::vector<StoredTensor> inputs = inputTensors(recipe.job);
    const std::vector<StoredTensor> expected = expectedTensors(network, recipe, progress);
    const fs::path root(folder);
    AtomicFiles files(root / "case.json", AtomicFiles::MissingFolder::Make);
    std::vector<std::string> notices;
    const auto writeArchive = [&](const std::string& path, std::span<const StoredTensor> tensors) {
        files.write(path, [&](OutputFile& file) {
            std::ranges::move(writeTensors(file, path, tensors, OnLoss::Notify, progress), std::back_inserter(notices));
        });
    };
    writeArchive(root / "expected.npz", expected);
    if (!inputs.empty()) {
        writeArchive(root / "inputs.npz", inputs);
    }
    files.write(root / "case.json", std::string_view(caseText(root, *network, recipe)));
    files.commit();
    return notices;
}

}  // namespace tensorscope
