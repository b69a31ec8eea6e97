#include "core/base/checked_math.h"
#include "core/base/memory.h"
#include "core/graph/op_registry.h"
#include "core/kernels/cast.h"
#include "core/ops/text/strings.h"

#include <google/protobuf/stubs/strutil.h>

namespace tensorscope {
namespace {

bool isUnsigned(DType dtype) {
    return dtype == DType::UInt8 || dtype == DType::UInt16 || dtype == DType::UInt32 || dtype == DType::UInt64;
}

void inferAsString(InferContext& c) {
    const Node& node = c.node();
    const std::string& fill = node.text("fill");
    require(fill.size() <= 1 && fill.find_first_not_of(" +-0#") == std::string::npos,
            "its fill must be one of ' ', '+', '-', '0' and '#', but is {}", quotedText(fill));
    require(!node.flag("scientific") || !node.flag("shortest"), "it cannot be both scientific and shortest");
    const bool isForFloats = node.flag("scientific") || node.flag("shortest") || node.integer("precision") >= 0;
    require(!isForFloats || isFloating(c.dtype(0)) || isComplex(c.dtype(0)) || c.dtype(0) == DType::Invalid,
            "a precision, scientific and shortest are for floats, not for {}", c.dtype(0));
    constexpr Index mostDigits = 1 << 16;
    require(node.integer("width") <= mostDigits && node.integer("precision") <= mostDigits,
            "its width and its precision can be at most {}", mostDigits);
    inferSameShape(c);
}

/// What the attributes mean to printf, as a pattern for fmt, which no locale affects.
std::string asStringPattern(const Node& node, DType dtype, Index precision, char notation) {
    const std::string& fill = node.text("fill");
    const bool isReal = isFloating(dtype) || isComplex(dtype);
    const bool keepsFill = (fill == "0" && dtype != DType::String) || (fill == "#" && isReal) ||
                           ((fill == "+" || fill == " ") && dtype != DType::String && !isUnsigned(dtype));
    std::string pattern = fill == "-" ? "{:<" : fill == "0" && keepsFill ? "{:" : "{:>";
    pattern += keepsFill ? fill : "";
    if (const Index width = node.integer("width"); width > 0) {
        pattern += fmt::to_string(width);
    }
    if (isReal) {
        pattern += fmt::format(".{}{}", precision, notation);
    }
    return pattern + "}";
}

/// printf's "%#g" has exactly that many digits, where fmt's may have one more.
std::string significantPattern(const Node& node, double value, Index digits) {
    const std::string scientific = fmt::format("{:.{}e}", value, digits - 1);
    const Index exponent = std::stoi(scientific.substr(scientific.find('e') + 1));
    const bool isFixed = exponent >= -4 && exponent < digits;
    return asStringPattern(node, DType::Float64, digits - 1 - (isFixed ? exponent : 0), isFixed ? 'f' : 'e');
}

void runAsString(KernelContext& c) {
    const DType dtype = c.input(0).dtype();
    const Node& node = c.node();
    constexpr Index usualPrecision = 6;
    const Index precision = node.integer("precision") < 0 ? usualPrecision : node.integer("precision");
    const char notation = node.flag("shortest") ? 'g' : (node.flag("scientific") ? 'e' : 'f');
    const std::string pattern = asStringPattern(node, dtype, precision, notation);
    const bool keepsZeros = notation == 'g' && node.text("fill") == "#";
    const auto spell = [&]<class T>(const T& value) {
        if constexpr (std::is_same_v<T, double>) {
            if (keepsZeros && std::isfinite(value)) {
                return fmt::format(fmt::runtime(significantPattern(node, value, std::max<Index>(precision, 1))), value);
            }
        }
        return fmt::format(fmt::runtime(pattern), value);
    };
    const auto spellAll = [&]<class T>(const auto& spellOne) {
        const Tensor values = kernels::cast(c.input(0), dtypeOf<T>);
        generateStrings(c.makeOutput(0), [&](Index i) { return spellOne(values.data<T>()[i]); });
    };
    const Index width = std::max<Index>({c.node().integer("width"), c.node().integer("precision"), 0});
    requireMemory(checkedMultiply(c.input(0).count(), width));
    if (dtype == DType::String) {
        // The width counts bytes, where fmt would count columns.
        mapStrings(c, [&](const std::string& text) {
            const std::string padding(std::max<Index>(width - std::ssize(text), 0), ' ');
            return c.node().text("fill") == "-" ? text + padding : padding + text;
        });
    } else if (dtype == DType::Bool) {
        spellAll.operator()<bool>([](bool value) { return fmt::to_string(value); });
    } else if (isComplex(dtype)) {
        spellAll.operator()<std::complex<double>>([&](std::complex<double> value) {
            return fmt::format("({},{})", spell(value.real()), spell(value.imag()));
        });
    } else if (isFloating(dtype)) {
        spellAll.operator()<double>(spell);
    } else if (isUnsigned(dtype)) {
        spellAll.operator()<std::uint64_t>(spell);
    } else {
        spellAll.operator()<std::int64_t>(spell);
    }
}

/// Writes a tensor as tf.print does: nested brackets, with only the ends of long axes.
class Summarizer {
public:
    Summarizer(const Tensor& tensor, Index shownAtEnds, std::string& text)
        : tensor_(tensor),
          strides_(tensor.shape().strides()),
          shownAtEnds_(shownAtEnds < 0 ? tensor.count() : std::min(shownAtEnds, tensor.count())),
          text_(text) {}

    void write(int axis = 0, Index offset = 0) {
        if (tensor_.dtype() == DType::Bool && shownAtEnds_ == 0) {
            return;  // TensorFlow prints not even brackets for these
        }
        if (tensor_.rank() > 0 && (isComplex(tensor_.dtype()) || storageOf(tensor_.dtype()) == DType::Variant)) {
            text_ += fmt::format("[{}{}]", fmt::join(std::string(shownAtEnds_, '?'), " "),
                                 shownAtEnds_ < tensor_.count() ? "..." : "");
            return;  // nor rows for what it cannot spell
        }
        if (axis == tensor_.rank()) {
            text_ += shownAtEnds_ > 0 ? element(offset) : "...";
            return;
        }
        checkCancelled();
        const Index size = tensor_.dim(axis);
        const bool isCut = size - shownAtEnds_ > shownAtEnds_;
        const std::string gap = axis + 1 == tensor_.rank()
                                    ? " "
                                    : std::string(tensor_.rank() - axis - 1, '\n') + std::string(axis + 1, ' ');
        text_ += '[';
        for (Index i = 0; i < size; ++i) {
            if (isCut && i == shownAtEnds_) {
                text_ += gap + "...";
                i = size - shownAtEnds_ - 1;
                continue;
            }
            text_ += i > 0 ? gap : "";
            write(axis + 1, offset + i * strides_[axis]);
        }
        text_ += ']';
    }

private:
    std::string element(Index position) const {
        const DType dtype = tensor_.dtype();
        if (dtype == DType::String) {
            return '"' + google::protobuf::strings::Utf8SafeCEscape(tensor_.data<std::string>()[position]) + '"';
        }
        if (dtype == DType::Float64) {
            return google::protobuf::SimpleDtoa(tensor_.toDouble(position));
        }
        if (isFloating(dtype)) {
            return google::protobuf::SimpleFtoa(static_cast<float>(tensor_.toDouble(position)));
        }
        if (dtype == DType::UInt64) {
            return fmt::to_string(tensor_.data<std::uint64_t>()[position]);
        }
        if (dtype == DType::Bool) {
            return tensor_.data<bool>()[position] ? "1" : "0";
        }
        return isInteger(dtype) || isQuantized(dtype) ? fmt::to_string(tensor_.part(position, {}).toIndex()) : "?";
    }

    const Tensor& tensor_;
    Indices strides_;
    Index shownAtEnds_;
    std::string& text_;
};

void runStringFormat(KernelContext& c) {
    const std::string& placeholder = c.node().text("placeholder");
    std::string_view rest = c.node().text("template");
    std::string text;
    int used = 0;
    for (std::size_t at = 0; !placeholder.empty() && (at = rest.find(placeholder)) != std::string_view::npos; ++used) {
        text += rest.substr(0, at);
        rest.remove_prefix(at + placeholder.size());
        if (used < c.inputCount()) {
            Summarizer(c.input(used), c.node().integer("summarize"), text).write();
        }
    }
    require(used == c.inputCount(), "its template has {} placeholders, but it has {} inputs", used, c.inputCount());
    c.setOutput(0, Tensor::scalar(text.append(rest)));
}

}  // namespace

void registerStringFormattingOps(OpRegistry& ops) {
    ops.add({.name = "AsString",
             .inputs = "input: T",
             .outputs = "output: string",
             .attributes = "T: type, precision: int = -1, scientific: bool = false, shortest: bool = false, "
                           "width: int = -1, fill: string = ''",
             .summary = "Spells each element, as printf does.",
             .infer = inferAsString,
             .kernel = runAsString});
    ops.add({.name = "StringFormat",
             .inputs = "inputs: T",
             .outputs = "output: string",
             .attributes = "T: list(type), template: string = '%s', placeholder: string = '%s', summarize: int = 3",
             .summary = "Puts a summary of each input into a template.",
             .infer = inferScalars,
             .kernel = runStringFormat});
}

}  // namespace tensorscope
