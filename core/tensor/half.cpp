#include "core/tensor/half.h"

#include <Eigen/Core>

namespace tensorscope {

using Eigen::numext::bit_cast;

float toFloat(Float16 value) {
    return static_cast<float>(bit_cast<Eigen::half>(value.bits));
}

float toFloat(BFloat16 value) {
    return static_cast<float>(bit_cast<Eigen::bfloat16>(value.bits));
}

Float16 toFloat16(float value) {
    return {bit_cast<std::uint16_t>(Eigen::half(value))};
}

BFloat16 toBFloat16(float value) {
    return {bit_cast<std::uint16_t>(Eigen::bfloat16(value))};
}

}  // namespace tensorscope
