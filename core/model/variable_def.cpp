#include "core/model/variable_def.h"

#include <array>

namespace tensorscope {
namespace {

std::optional<std::string> enumName(std::string_view prefix, std::span<const char* const> names, int number) {
    if (number < 0 || number >= std::ssize(names)) {
        return std::nullopt;
    }
    return std::string(prefix) + names[number];
}

}  // namespace

std::optional<std::string> synchronizationName(int number) {
    return enumName("VARIABLE_SYNCHRONIZATION_", std::array{"AUTO", "NONE", "ON_WRITE", "ON_READ"}, number);
}

std::optional<std::string> aggregationName(int number) {
    return enumName("VARIABLE_AGGREGATION_", std::array{"NONE", "SUM", "MEAN", "ONLY_FIRST_REPLICA"}, number);
}

}  // namespace tensorscope
