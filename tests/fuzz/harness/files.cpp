#include "tests/fuzz/harness/files.h"

#include "core/analysis/statistics.h"
#include "core/base/input_file.h"
#include "core/base/paths.h"
#include "core/base/progress.h"
#include "core/formats/open.h"
#include "core/formats/save.h"
#include "core/formats/tensors/tensor_files.h"
#include "core/tensor/value_text.h"
#include "tests/fuzz/harness/targets.h"
#include "tests/support/checks.h"
#include "tests/support/tensors.h"

namespace tensorscope::fuzz {
namespace {

std::vector<std::string> tensorFileSeeds() {
    std::vector<std::string> seeds{"\xef\xbb\xbf# note\r\n;a;\"b;c\"\r\nx;1,5;-2e3\r\n\r\ny;nan;inf\r\n",
                                   "a b\n1 2\n3 4\n", "\"1\"|2\n3|4"};
    for (const std::string& path : pathsIn(dataPath("tensors"))) {
        seeds.push_back(InputFile(path).readAll());
    }
    Progress progress;
    for (const Tensor& tensor : {counting(DType::Float32, {3, 2}), counting(DType::Complex64, {2}),
                                 counting(DType::BFloat16, {}), Tensor::vector<std::string>({"a", "bc"})}) {
        for (const std::string_view name : {"t.npy", "t.npz", "t.safetensors", "t.csv", "t.tsv", "t.t1d"}) {
            const ScratchFolder& folder = emptyFolder();
            std::vector<NamedTensor> named(name == "t.npz" || name == "t.safetensors" ? 2 : 1, {"a", tensor});
            named.back().name = "b/c";
            tolerate([&] {
                writeTensors(folder.path(name), named, OnLoss::Notify, progress);
                seeds.push_back(folder.read(name));
            });
        }
    }
    return seeds;
}

void useTensorFile(std::string_view input, Progress& progress) {
    const ScratchFolder& folder = emptyFolder();
    const Snapshot model = openModel(folder.write("input", input), progress);
    if (model->stored) {
        for (const StoredTensor& tensor : model->stored->tensors()) {
            readEveryWay(*tensor.source, progress);
        }
        const std::vector<TensorFileType> types = tensorFileTypes();
        writeTensors(folder.path("output") + std::string(types[input.size() % types.size()].extension),
                     model->stored->tensors(), OnLoss::Notify, progress);
    }
}

}  // namespace

const ScratchFolder& emptyFolder() {
    static const ScratchFolder folder;
    for (const std::string& path : pathsIn(folder.path())) {
        std::filesystem::remove_all(path);
    }
    return folder;
}

std::string fixture(std::string_view relative) {
    return InputFile(dataPath(relative)).readAll();
}

std::string savedAs(const Model& model, std::string_view name) {
    const ScratchFolder folder;
    Progress progress;
    saveModel(model, folder.path(name), progress);
    return folder.read(name);
}

void readEveryWay(const TensorSource& source, Progress& progress) {
    source.knownDamage();
    tolerate([&] { tensorText(source.read(), 20); });
    tolerate([&] { source.readRange(source.shape().count() / 2, 1); });
    tolerate([&] {
        const Statistics statistics = statisticsOf(source, progress);
        histogramOf(source, statistics.min, statistics.max, 8, progress);
    });
}

Target tensorFilesTarget() {
    return {"tensor_files", tensorFileSeeds, useTensorFile};
}

}  // namespace tensorscope::fuzz
