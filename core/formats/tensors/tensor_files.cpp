#include "core/formats/tensors/tensor_files.h"

#include "core/base/atomic_files.h"
#include "core/base/checked_math.h"
#include "core/base/progress.h"
#include "core/formats/stored_sources.h"
#include "core/formats/tensors/tensor_format.h"

#include <filesystem>
#include <unordered_set>

namespace tensorscope {
namespace {

std::span<const TensorWriter> writers() {
    static const std::array all{npzWriter(), safetensorsWriter(), npyWriter(),     csvWriter(),
                                tsvWriter(), pngWriter(),         tensor1dWriter()};
    return all;
}

const TensorWriter* writerFor(const std::string& path) {
    std::string extension = std::filesystem::path(path).extension();
    std::ranges::transform(extension, extension.begin(), [](unsigned char letter) { return std::tolower(letter); });
    const auto found =
        std::ranges::find(writers(), extension, [](const auto& writer) { return writer.type.extension; });
    return found == writers().end() ? nullptr : &*found;
}

std::string extensionsText() {
    std::vector<std::string_view> extensions;
    for (const TensorWriter& writer : writers()) {
        extensions.push_back(writer.type.extension);
    }
    return fmt::to_string(fmt::join(extensions, ", "));
}

Fit fitOf(const TensorWriter& writer, const StoredTensor& tensor) {
    requireIntact(*tensor.source);
    const DType dtype = tensor.source->dtype();
    return isPlain(dtype) || dtype == DType::String ? writer.fit(tensor) : Fit{};
}

}  // namespace

std::span<const FormatReader* const> tensorFileReaders() {
    static const std::array all{&npyReader(), &npzReader(), &safetensorsReader(), &tensor1dReader(), &csvReader()};
    return all;
}

std::vector<TensorFileType> tensorFileTypes() {
    std::vector<TensorFileType> types;
    std::ranges::transform(writers(), std::back_inserter(types), &TensorWriter::type);
    return types;
}

bool hasTensorFileExtension(const std::string& path) {
    return writerFor(path) != nullptr;
}

std::vector<std::string> writeTensors(const std::string& path, std::span<const StoredTensor> tensors, OnLoss onLoss,
                                      Progress& progress) {
    std::vector<std::string> notices;
    writeAtomically(path, [&](OutputFile& file) { notices = writeTensors(file, path, tensors, onLoss, progress); });
    return notices;
}

std::vector<std::string> writeTensors(OutputFile& file, const std::string& path, std::span<const StoredTensor> tensors,
                                      OnLoss onLoss, Progress& progress) {
    const TensorWriter* writer = writerFor(path);
    require(writer != nullptr, "{}: the extension must name a tensor format: {}", path, extensionsText());
    const TensorFileType& type = writer->type;
    require(type.holdsSeveral || tensors.size() == 1,
            "{}: a {} file holds one tensor, but there are {}; name one, or write .npz or .safetensors", path,
            type.extension, tensors.size());

    std::vector<OutgoingTensor> outgoing;
    std::vector<std::string> notices;
    std::unordered_set<std::string_view> names;
    Index total = 0;
    for (const StoredTensor& tensor : tensors) {
        require(names.insert(tensor.name).second, "{}: two tensors are named '{}'", path, tensor.name);
        const TensorSource& source = *tensor.source;
        const Fit fit = fitOf(*writer, tensor);
        const bool isWritten = fit.dtype != DType::Invalid;
        if (!isWritten || !fit.loss.empty()) {
            const std::string subject = fmt::format("tensor '{}' ({} {})", tensor.name, source.dtype(), source.shape());
            const std::string loss = fit.loss.empty() ? "cannot be stored" : fit.loss;
            require(onLoss == OnLoss::Notify && (isWritten || tensors.size() > 1),
                    "{}: nothing was written, because in {} {} {}", path, type.extension, subject, loss);
            notices.push_back(
                fmt::format("in {}, {} {}{}", type.extension, subject, loss, isWritten ? "" : ", and is left out"));
        }
        if (isWritten) {
            outgoing.push_back({tensor.name, source, fit.dtype});
            total = checkedAdd(total, source.shape().count());
        }
    }

    progress.begin("Writing tensors", total);
    file.requireRoomFor(total);
    writer->write(file, outgoing, progress);
    return notices;
}

std::vector<std::string> writeTensors(const std::string& path, std::span<const NamedTensor> tensors, OnLoss onLoss,
                                      Progress& progress) {
    std::vector<StoredTensor> stored;
    for (const NamedTensor& tensor : tensors) {
        stored.push_back({tensor.name, sourceOf(tensor.tensor)});
    }
    return writeTensors(path, stored, onLoss, progress);
}

}  // namespace tensorscope
