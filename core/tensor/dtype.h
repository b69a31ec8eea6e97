#pragma once

#include <fmt/format.h>

#include <complex>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace tensorscope {

/// The numbers are TensorFlow's. A value outside this list is kept and shown, but no Tensor can have it.
enum class DType : int {
    Invalid = 0,
    Float32 = 1,
    Float64 = 2,
    Int32 = 3,
    UInt8 = 4,
    Int16 = 5,
    Int8 = 6,
    String = 7,
    Complex64 = 8,
    Int64 = 9,
    Bool = 10,
    QInt8 = 11,
    QUInt8 = 12,
    QInt32 = 13,
    BFloat16 = 14,
    QInt16 = 15,
    QUInt16 = 16,
    UInt16 = 17,
    Complex128 = 18,
    Float16 = 19,
    Resource = 20,
    Variant = 21,
    UInt32 = 22,
    UInt64 = 23,
};

/// The 16-bit floats are only stored; arithmetic goes through float.
struct Float16 {
    std::uint16_t bits;
};
struct BFloat16 {
    std::uint16_t bits;
};

/// What an element of a resource or variant tensor points to: a handle, a list, a tensor array.
class Object {
public:
    virtual ~Object() = default;
    /// A few words for the user, such as "list of 3 tensors".
    virtual std::string describe() const = 0;
};
using ObjectPointer = std::shared_ptr<Object>;

/// TensorFlow's Python name, such as "float32".
std::string nameOf(DType dtype);
std::optional<DType> dtypeNamed(std::string_view name);
/// Bytes per element in memory; 0 for a dtype that we cannot hold.
int sizeOf(DType dtype);
/// The dtype whose C++ type holds this one's elements: qint8 is held as int8, a resource as a variant.
DType storageOf(DType dtype);
/// The dtype in which arithmetic is done: float32 for the 16-bit floats, int32 for 8- and 16-bit integers,
/// int64 for uint32, else the same.
DType widened(DType dtype);

bool isFloating(DType dtype);
bool isComplex(DType dtype);
/// Signed or unsigned, but neither quantized nor bool.
bool isInteger(DType dtype);
bool isQuantized(DType dtype);
/// Elements are plain bytes: numbers and bool, but not strings or objects.
bool isPlain(DType dtype);

template <class T>
inline constexpr DType dtypeOf = DType::Invalid;
// clang-format off
template <> inline constexpr DType dtypeOf<float> = DType::Float32;
template <> inline constexpr DType dtypeOf<double> = DType::Float64;
template <> inline constexpr DType dtypeOf<Float16> = DType::Float16;
template <> inline constexpr DType dtypeOf<BFloat16> = DType::BFloat16;
template <> inline constexpr DType dtypeOf<std::int8_t> = DType::Int8;
template <> inline constexpr DType dtypeOf<std::int16_t> = DType::Int16;
template <> inline constexpr DType dtypeOf<std::int32_t> = DType::Int32;
template <> inline constexpr DType dtypeOf<std::int64_t> = DType::Int64;
template <> inline constexpr DType dtypeOf<std::uint8_t> = DType::UInt8;
template <> inline constexpr DType dtypeOf<std::uint16_t> = DType::UInt16;
template <> inline constexpr DType dtypeOf<std::uint32_t> = DType::UInt32;
template <> inline constexpr DType dtypeOf<std::uint64_t> = DType::UInt64;
template <> inline constexpr DType dtypeOf<bool> = DType::Bool;
template <> inline constexpr DType dtypeOf<std::complex<float>> = DType::Complex64;
template <> inline constexpr DType dtypeOf<std::complex<double>> = DType::Complex128;
template <> inline constexpr DType dtypeOf<std::string> = DType::String;
template <> inline constexpr DType dtypeOf<ObjectPointer> = DType::Variant;
// clang-format on

}  // namespace tensorscope

template <>
struct fmt::formatter<tensorscope::DType> : formatter<string_view> {
    format_context::iterator format(tensorscope::DType dtype, format_context& context) const;
};
