#include "app/cases/case_checks.h"

#include "app/cases/case_file.h"
#include "app/dumped_tensors.h"
#include "app/info_report.h"
#include "core/base/result.h"
#include "core/formats/open.h"
#include "core/kernels/cast.h"

#include <isa-l/crc.h>

#include <algorithm>

namespace tensorscope {
namespace {

/// As an .npz holds it: without bfloat16, quantized types, or zero bytes at the end of a string.
Tensor asArchived(const Tensor& tensor) {
    if (tensor.dtype() == DType::String) {
        Tensor texts = tensor.clone();
        for (std::string& text : texts.mutableValues<std::string>()) {
            text.erase(text.find_last_not_of('\0') + 1);
        }
        return texts;
    }
    if (isQuantized(tensor.dtype())) {
        return tensor.reinterpreted(storageOf(tensor.dtype()), tensor.shape());
    }
    return tensor.dtype() == DType::BFloat16 ? kernels::cast(tensor, DType::Float32) : tensor;
}

std::string digestOf(const Tensor& tensor) {
    std::string joined;
    std::span<const std::byte> bytes(tensor.bytes(), tensor.byteCount());
    if (tensor.dtype() == DType::String) {
        joined = fmt::to_string(fmt::join(tensor.values<std::string>(), std::string_view("\0", 1)));
        bytes = std::as_bytes(std::span(joined));
    }
    const auto checksum = crc32_gzip_refl(0, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    return fmt::format("{}[{}]:{:08x}", tensor.dtype(), fmt::join(tensor.shape(), ","), checksum);
}

std::string lowerCase(std::string text) {
    std::ranges::transform(text, text.begin(), [](unsigned char letter) { return std::tolower(letter); });
    return text;
}

/// Each check throws an Error that says what is wrong.
class Checks {
public:
    Checks(const Case& described, Progress& progress) : case_(described), progress_(progress) {}

    void checkOpens() const { openAsRun(); }

    void checkExpected() const {
        const std::vector<NamedTensor> expected = expectedTensors();
        RunDescription description = case_.run;
        description.fetches.clear();
        std::ranges::transform(expected, std::back_inserter(description.fetches), &NamedTensor::name);
        const std::vector<NamedTensor> actual = run(description);
        for (std::size_t i = 0; i < expected.size(); ++i) {
            const std::string mismatch =
                describeMismatch(asArchived(actual[i].tensor), asArchived(expected[i].tensor), case_.tolerance);
            require(mismatch.empty(), "{}: {}", expected[i].name, mismatch);
        }
    }

    void checkError() const {
        const Result<void> outcome = attempt([&] {
            if (!case_.run.fetches.empty()) {
                run(case_.run);
                return;
            }
            for (const StoredTensor& stored : dumpedTensors(openAlone(), {})) {
                stored.source->read();
            }
        });
        require(!outcome, "it succeeded, but should have failed");
        // The folder's name often tells what is wrong with a case, and must not pass for the message doing so.
        std::string message = outcome.error().message;
        for (std::size_t at = 0; (at = message.find(case_.folder, at)) != std::string::npos;) {
            message.erase(at, case_.folder.size());
        }
        const auto isMentioned = [&](const std::string& text) {
            return lowerCase(message).find(lowerCase(text)) != std::string::npos;
        };
        require(std::ranges::any_of(*case_.errorTexts, isMentioned), "the message holds none of '{}': {}",
                fmt::to_string(fmt::join(*case_.errorTexts, "', '")), outcome.error().message);
    }

    void checkVariables() const {
        const TensorStore dumped(case_.model, dumpedTensors(openAlone(), {}));
        for (const auto& [name, expected] : case_.digests) {
            const StoredTensor* stored = dumped.find(name);
            require(stored != nullptr, "'{}' is not stored", name);
            const std::string actual = digestOf(asArchived(stored->source->read()));
            require(actual == expected, "{}: {}, expected {}", name, actual, expected);
        }
    }

    void checkShapes() const {
        const OpenedModel opened = openAlone();
        const Network& network = *requireNetwork(opened);
        std::map<std::string, Shape> actual;
        for (const NamedTensor& result : expectedTensors()) {
            actual[result.name] = result.tensor.shape();
        }
        for (const auto& [name, expected] : case_.shapes) {
            const Output tensor = network.findTensor(name);
            const Facts& outputs = network.facts()[tensor.node].outputs;
            const Shape inferred = tensor.index < std::ssize(outputs) ? outputs[tensor.index].shape : Shape::unknown();
            if (const auto real = actual.find(name); real != actual.end()) {
                require(compatible(inferred, real->second), "{}: inferred {}, but a run gives {}", name, inferred,
                        real->second);
            }
            require(compatible(inferred, expected) && merge(inferred, expected) == inferred,
                    "{}: inferred {}, expected {}", name, inferred, expected);
        }
    }

    void checkInfo() const {
        const OpenedModel opened = openAlone();
        const std::string mismatch = describeJsonMismatch(infoJson(infoReport(opened, {})).text(), case_.info);
        require(mismatch.empty(), "{}", mismatch);
    }

private:
    OpenedModel openAlone() const { return openWithNetwork(case_.model, "", {}, progress_); }
    OpenedModel openAsRun() const { return openWithNetwork(case_.model, case_.checkpoint, case_.tags, progress_); }

    std::vector<NamedTensor> run(const RunDescription& description) const {
        RunSetup setup(requireNetwork(openAsRun()), description, progress_);
        return setup.named(setup.run(progress_));
    }

    std::vector<NamedTensor> expectedTensors() const {
        std::vector<NamedTensor> tensors;
        if (!case_.expected.empty()) {
            for (const StoredTensor& stored : dumpedTensors({openModel(case_.expected, progress_), nullptr}, {})) {
                tensors.push_back({stored.name, stored.source->read()});
            }
        }
        return tensors;
    }

    const Case& case_;
    Progress& progress_;
};

}  // namespace

std::vector<std::string> failuresOfCase(const std::string& path, Progress& progress) {
    const Result<Case> described = attempt([&] { return readCase(path); });
    if (!described) {
        return {described.error().message};
    }
    const Checks checks(*described, progress);
    std::vector<std::string> failures;
    bool hasChecked = false;
    const auto check = [&](std::string_view kind, bool isAsked, void (Checks::*perform)() const) {
        hasChecked |= isAsked;
        if (const Result<void> outcome = isAsked ? attempt([&] { (checks.*perform)(); }) : Result<void>(); !outcome) {
            failures.push_back(fmt::format("[{}] {}", kind, outcome.error().message));
        }
    };
    check("expected", !described->expected.empty(), &Checks::checkExpected);
    check("error", described->errorTexts.has_value(), &Checks::checkError);
    check("variables", !described->digests.empty(), &Checks::checkVariables);
    check("shapes", !described->shapes.empty(), &Checks::checkShapes);
    check("info", !described->info.empty(), &Checks::checkInfo);
    check("model", !hasChecked, &Checks::checkOpens);
    return failures;
}

}  // namespace tensorscope
