#include "core/formats/json_string.h"

#include <nlohmann/json.hpp>

namespace tensorscope {

std::string jsonString(std::string_view text) {
    return nlohmann::json(text).dump(-1, ' ', /*ensure_ascii=*/true, nlohmann::json::error_handler_t::replace);
}

}  // namespace tensorscope
