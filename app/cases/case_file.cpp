#include "app/cases/case_file.h"

#include "core/base/input_file.h"

#include <nlohmann/json.hpp>

#include <filesystem>

namespace tensorscope {
namespace {

using Document = nlohmann::json;

/// Printing and comparing recurse, so the depth has a limit.
Document parse(const std::string& text) {
    constexpr int deepest = 32;
    return Document::parse(text, [](int depth, Document::parse_event_t /*event*/, Document& /*parsed*/) {
        require(depth <= deepest, "it is nested more than {} deep", int{deepest});
        return true;
    });
}

Shape shapeOf(const Document& sizes) {
    Shape shape;
    for (const Document& size : sizes) {
        shape.append(size.is_null() ? unknownSize : size.get<Index>());
    }
    return shape;
}

Case caseOf(const Document& document, const std::filesystem::path& folder) {
    const auto path = [&](const char* key) {
        return document.contains(key) ? (folder / document[key].get<std::string>()).string() : std::string();
    };
    const auto texts = [&](const char* key) { return document.value(key, std::vector<std::string>()); };
    require(document.contains("model"), "it has no key 'model'");
    Case read;
    read.folder = folder;
    read.model = path("model");
    read.checkpoint = path("checkpoint");
    read.tags = texts("tags");
    read.run = {.signature = document.value("signature", ""),
                .inputsFile = path("inputs"),
                .fetches = texts("fetch"),
                .targets = texts("targets"),
                .initializes = document.value("init", false),
                .restores = document.contains("checkpoint")};
    read.expected = path("expected");
    read.tolerance = {document.value("rtol", Tolerance().relative), document.value("atol", Tolerance().absolute)};
    if (document.contains("error")) {
        read.errorTexts = texts("error");
    }
    read.digests = document.value("variables", read.digests);
    const Document shapes = document.value("shapes", Document::object());
    for (const auto& [name, sizes] : shapes.items()) {
        read.shapes[name] = shapeOf(sizes);
    }
    read.info = document.contains("info") ? document["info"].dump() : "";
    return read;
}

}  // namespace

Case readCase(const std::string& path) {
    const std::string text = InputFile(path).readAll();
    try {
        return withSubject(path, [&] { return caseOf(parse(text), std::filesystem::path(path).parent_path()); });
    } catch (const Document::exception& error) {
        fail("{}: {}", path, error.what());
    }
}

std::string describeJsonMismatch(const std::string& actual, const std::string& expected) {
    const Document found = parse(actual);
    const Document wanted = parse(expected);
    for (const auto& [key, value] : wanted.items()) {
        if (!found.contains(key) || found[key] != value) {
            return fmt::format("{}: {}, expected {}", key, found.contains(key) ? found[key].dump() : "missing",
                               value.dump());
        }
    }
    return {};
}

}  // namespace tensorscope
