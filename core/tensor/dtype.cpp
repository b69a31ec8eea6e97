#include "core/tensor/dtype.h"

#include <array>

namespace tensorscope {
namespace {

enum class Kind { Unknown, Floating, Complex, Integer, Quantized, Bool, Indirect };

struct Traits {
    std::string_view name;
    int size;
    Kind kind;
    DType storage;
    DType wide;
};

/// In the order of the enum's numbers.
constexpr std::array<Traits, 24> table{{
    {"unknown", 0, Kind::Unknown, DType::Invalid, DType::Invalid},
    {"float32", 4, Kind::Floating, DType::Float32, DType::Float32},
    {"float64", 8, Kind::Floating, DType::Float64, DType::Float64},
    {"int32", 4, Kind::Integer, DType::Int32, DType::Int32},
    {"uint8", 1, Kind::Integer, DType::UInt8, DType::Int32},
    {"int16", 2, Kind::Integer, DType::Int16, DType::Int32},
    {"int8", 1, Kind::Integer, DType::Int8, DType::Int32},
    {"string", sizeof(std::string), Kind::Indirect, DType::String, DType::String},
    {"complex64", 8, Kind::Complex, DType::Complex64, DType::Complex64},
    {"int64", 8, Kind::Integer, DType::Int64, DType::Int64},
    {"bool", 1, Kind::Bool, DType::Bool, DType::Bool},
    {"qint8", 1, Kind::Quantized, DType::Int8, DType::Int32},
    {"quint8", 1, Kind::Quantized, DType::UInt8, DType::Int32},
    {"qint32", 4, Kind::Quantized, DType::Int32, DType::Int32},
    {"bfloat16", 2, Kind::Floating, DType::BFloat16, DType::Float32},
    {"qint16", 2, Kind::Quantized, DType::Int16, DType::Int32},
    {"quint16", 2, Kind::Quantized, DType::UInt16, DType::Int32},
    {"uint16", 2, Kind::Integer, DType::UInt16, DType::Int32},
    {"complex128", 16, Kind::Complex, DType::Complex128, DType::Complex128},
    {"float16", 2, Kind::Floating, DType::Float16, DType::Float32},
    {"resource", sizeof(ObjectPointer), Kind::Indirect, DType::Variant, DType::Resource},
    {"variant", sizeof(ObjectPointer), Kind::Indirect, DType::Variant, DType::Variant},
    {"uint32", 4, Kind::Integer, DType::UInt32, DType::Int64},
    {"uint64", 8, Kind::Integer, DType::UInt64, DType::UInt64},
}};

bool isListed(DType dtype) {
    return static_cast<std::size_t>(dtype) < table.size();
}

const Traits& traitsOf(DType dtype) {
    return table[isListed(dtype) ? static_cast<std::size_t>(dtype) : 0];
}

}  // namespace

std::string nameOf(DType dtype) {
    return isListed(dtype) ? std::string(traitsOf(dtype).name) : fmt::format("dtype({})", static_cast<int>(dtype));
}

std::optional<DType> dtypeNamed(std::string_view name) {
    for (std::size_t number = 1; number < table.size(); ++number) {
        if (table[number].name == name) {
            return static_cast<DType>(number);
        }
    }
    return std::nullopt;
}

int sizeOf(DType dtype) {
    return traitsOf(dtype).size;
}

DType storageOf(DType dtype) {
    return traitsOf(dtype).storage;
}

DType widened(DType dtype) {
    return traitsOf(dtype).wide;
}

bool isFloating(DType dtype) {
    return traitsOf(dtype).kind == Kind::Floating;
}

bool isComplex(DType dtype) {
    return traitsOf(dtype).kind == Kind::Complex;
}

bool isInteger(DType dtype) {
    return traitsOf(dtype).kind == Kind::Integer;
}

bool isQuantized(DType dtype) {
    return traitsOf(dtype).kind == Kind::Quantized;
}

bool isPlain(DType dtype) {
    const Kind kind = traitsOf(dtype).kind;
    return kind != Kind::Unknown && kind != Kind::Indirect;
}

}  // namespace tensorscope

fmt::format_context::iterator fmt::formatter<tensorscope::DType>::format(tensorscope::DType dtype,
                                                                         format_context& context) const {
    return formatter<string_view>::format(tensorscope::nameOf(dtype), context);
}
