#pragma once

#include "core/tensor/shape.h"

#include <optional>
#include <string>

namespace tensorscope {

/// Where a part of a partitioned variable lies in the whole.
struct SaveSliceInfo {
    std::string fullName;
    Indices fullShape;
    Indices offset;
    Indices shape;
};

/// How a MetaGraph describes one variable.
struct VariableDef {
    std::string variableName;
    std::string initialValueName;
    std::string initializerName;
    std::string snapshotName;
    std::optional<SaveSliceInfo> saveSliceInfo;
    bool isResource = false;
    bool trainable = false;
    /// Enum numbers, so that unknown ones survive.
    int synchronization = 0;
    int aggregation = 0;
};

/// TensorFlow's names for the enum numbers; nothing for a number that we do not know.
std::optional<std::string> synchronizationName(int number);
std::optional<std::string> aggregationName(int number);

}  // namespace tensorscope
