#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace tensorscope {

inline constexpr std::string_view binarySavedModelName = "saved_model.pb";
inline constexpr std::string_view textSavedModelName = "saved_model.pbtxt";
/// Hashes of the message and the checkpoint. TensorFlow does without it.
inline constexpr std::string_view fingerprintName = "fingerprint.pb";

/// The files and folders of a SavedModel besides its message and its checkpoint.
inline constexpr std::array<std::string_view, 6> savedModelCompanions = {
    "assets", "assets.extra", "debug", fingerprintName, "keras_metadata.pb", "tfhub_module.pb"};

bool hasSavedModelName(const std::filesystem::path& file);

/// The message file of the SavedModel that `path` is, or is a part of.
std::optional<std::filesystem::path> findSavedModelFile(const std::filesystem::path& path);

/// Where the checkpoint of a graph file lies: in `variables` for a SavedModel folder's message, else beside the file
/// and under its name.
std::string checkpointPrefixFor(const std::filesystem::path& graphFile);

std::string assetPath(const std::string& folder, const std::string& fileName);

}  // namespace tensorscope
