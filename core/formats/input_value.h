#pragma once

#include "core/formats/media_input.h"
#include "core/model/model.h"

#include <string>

namespace tensorscope {

class Progress;

/// The value for `input` in a tensor file: its only tensor, or the one of the input's name. A string input takes
/// any other file as its bytes, and a numeric one takes a picture or a WAV file too.
Tensor fileValue(const std::string& path, const Endpoint& input, Progress& progress, const MediaOptions& media = {});

/// The same for many inputs, with a tensor file opened once.
class ValueFile {
public:
    explicit ValueFile(std::string path) : path_(std::move(path)) {}
    Tensor valueFor(const Endpoint& input, Progress& progress, const MediaOptions& media = {});

private:
    std::string path_;
    Snapshot model_;
};

}  // namespace tensorscope
