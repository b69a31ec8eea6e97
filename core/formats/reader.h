#pragma once

#include "core/base/input_file.h"
#include "core/model/model.h"

#include <algorithm>
#include <memory>

namespace tensorscope {

class Progress;

enum class Match { No, Plausible, Certain };

/// Content decides the format: the reader with the best match reads a file, whatever it is called.
class FormatReader {
public:
    virtual ~FormatReader() = default;
    /// Cheap and bounded. It throws only if the file cannot be read at all.
    virtual Match sniff(const InputFile& file) const = 0;
    /// The Model may keep the file, to read values later.
    virtual Model read(const std::shared_ptr<const InputFile>& file, Progress& progress) const = 0;
};

/// The file's first bytes, as many as it has.
inline std::string headOf(const InputFile& file, Index size) {
    return file.read(0, std::min(size, file.size()));
}

}  // namespace tensorscope
