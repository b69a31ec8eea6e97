#include "core/kernels/letter_case.h"
#include "core/ops/arguments.h"
#include "core/ops/sparse/ragged_tensor.h"
#include "core/ops/text/strings.h"

#include <unicode/ucasemap.h>
#include <unicode/ucnv.h>
#include <unicode/uscript.h>

namespace tensorscope {
namespace {

using CodePoint = std::int32_t;
using CaseMapping = decltype(&ucasemap_utf8ToLower);

/// ICU counts in int32, and a change of case can triple a string.
constexpr Index longestString = std::numeric_limits<std::int32_t>::max() / 3;

std::int32_t checkedLength(std::string_view text) {
    require(std::ssize(text) <= longestString, "a string of {} bytes is too long", text.size());
    return static_cast<std::int32_t>(text.size());
}

/// Without an encoding, only the 26 letters from `firstLetter` on change.
void changeCase(KernelContext& c, char firstLetter, CaseMapping mapping) {
    if (choiceOf(c.node(), "encoding", {"", "utf-8"}) == 0) {
        mapStrings(c, [&](std::string text) {
            kernels::flipCase(text, firstLetter);
            return text;
        });
        return;
    }
    UErrorCode opening = U_ZERO_ERROR;
    const icu::LocalUCaseMapPointer rules(ucasemap_open("", 0, &opening));
    require(U_SUCCESS(opening), "Unicode's case rules are not available: {}", u_errorName(opening));
    mapStrings(c, [&](const std::string& text) {
        const std::int32_t length = checkedLength(text);
        std::string result(3 * text.size(), '\0');
        UErrorCode status = U_ZERO_ERROR;
        result.resize(mapping(rules.getAlias(), result.data(), 3 * length, text.data(), length, &status));
        return result;
    });
}

/// What the attributes say to do with a character that is not valid.
class ErrorPolicy {
public:
    explicit ErrorPolicy(const Node& node)
        : action_(static_cast<Action>(choiceOf(node, "errors", {"strict", "replace", "ignore"}))),
          replacement_(node.integer("replacement_char")) {
        require(replacement_ >= 0 && replacement_ <= 0x10FFFF, "its replacement_char {} is no code point",
                replacement_);
    }

    bool isStrict() const { return action_ == Action::Strict; }
    std::optional<CodePoint> substitute() const {
        return action_ == Action::Ignore ? std::nullopt : std::optional(static_cast<CodePoint>(replacement_));
    }

private:
    enum class Action { Strict, Replace, Ignore };

    Action action_;
    Index replacement_;
};

class Decoder {
public:
    explicit Decoder(const Node& node)
        : policy_(node),
          replacesControls_(node.flag("replace_control_characters")),
          refusesControls_(node.opName == "UnicodeTranscode") {
        UErrorCode status = U_ZERO_ERROR;
        const std::string& encoding = node.text("input_encoding");
        // ICU takes a name that it does not know for that of a file.
        if (ucnv_countAliases(encoding.c_str(), &status) > 0) {
            converter_.adoptInstead(ucnv_open(encoding.c_str(), &status));
        }
        require(converter_.isValid(), "its input_encoding {} is not known", quotedText(encoding));
        ucnv_setToUCallBack(converter_.getAlias(), noteError, this, nullptr, nullptr, &status);
    }

    /// Gives each character with the position of its first byte.
    void decode(std::string_view text, Callback<void(CodePoint, Index)> visit) {
        ucnv_reset(converter_.getAlias());
        const char* const end = text.data() + checkedLength(text);
        for (const char* next = text.data(); next < end;) {
            const Index position = next - text.data();
            UErrorCode status = U_ZERO_ERROR;
            isMalformed_ = false;
            const CodePoint code = ucnv_getNextUChar(converter_.getAlias(), &next, end, &status);
            if (status == U_INDEX_OUTOFBOUNDS_ERROR) {
                return;  // what was left only marked the byte order or a state
            }
            const bool isReplaced = isMalformed_ || (replacesControls_ && code < ' ');
            if (U_FAILURE(status) || (policy_.isStrict() && (refusesControls_ ? isReplaced : isMalformed_))) {
                fail("the string {} is invalid in its encoding at byte {}", quotedText(text), position);
            }
            if (const std::optional<CodePoint> result = isReplaced ? policy_.substitute() : code) {
                visit(*result, position);
            }
        }
    }

private:
    static void noteError(const void* decoder, UConverterToUnicodeArgs* arguments, const char* bytes,
                          std::int32_t length, UConverterCallbackReason reason, UErrorCode* status) {
        if (reason <= UCNV_IRREGULAR) {
            static_cast<const Decoder*>(decoder)->isMalformed_ = true;
        }
        UCNV_TO_U_CALLBACK_SUBSTITUTE(nullptr, arguments, bytes, length, reason, status);
    }

    ErrorPolicy policy_;
    bool replacesControls_;
    bool refusesControls_;
    mutable bool isMalformed_ = false;
    icu::LocalUConverterPointer converter_;
};

class Encoder {
public:
    explicit Encoder(const Node& node)
        : encoding_(static_cast<Encoding>(choiceOf(node, "output_encoding", {"UTF-8", "UTF-16-BE", "UTF-32-BE"}))) {}

    void append(std::string& text, CodePoint code) const {
        constexpr CodePoint replacementCharacter = 0xFFFD;
        code = U_IS_SURROGATE(code) && encoding_ == Encoding::Utf8 ? replacementCharacter : code;
        if (encoding_ == Encoding::Utf8) {
            std::array<char, U8_MAX_LENGTH> bytes{};
            int length = 0;
            U8_APPEND_UNSAFE(bytes, length, code);
            text.append(bytes.data(), length);
        } else if (encoding_ == Encoding::Utf32) {
            appendUnits(text, {code >> 16, code});
        } else if (U_IS_BMP(code)) {
            appendUnits(text, {code});
        } else {
            appendUnits(text, {U16_LEAD(code), U16_TRAIL(code)});
        }
    }

private:
    static void appendUnits(std::string& text, std::initializer_list<int> units) {
        for (const int unit : units) {
            text += {static_cast<char>(unit >> 8), static_cast<char>(unit)};
        }
    }

    enum class Encoding { Utf8, Utf16, Utf32 };

    Encoding encoding_;
};

void inferDecode(InferContext& c) {
    c.setShape(0, {addSizes(c.shape(0).count(), 1)});
    for (int output = 1; output < c.outputCount(); ++output) {
        c.setShape(output, {unknownSize});
    }
}

void runDecode(KernelContext& c) {
    Decoder decoder(c.node());
    Indices splits = {0};
    std::vector<CodePoint> codes;
    Indices starts;
    for (const std::string& text : c.input(0).values<std::string>()) {
        decoder.decode(text, [&](CodePoint code, Index position) {
            codes.push_back(code);
            starts.push_back(position);
        });
        splits.push_back(std::ssize(codes));
    }
    c.setOutput(0, Tensor::ofIndices(c.outputType(0), c.outputShape(0), splits));
    c.setOutput(1, Tensor::vector(codes));
    if (c.outputCount() > 2) {
        c.setOutput(2, Tensor::vector(starts));
    }
}

void inferEncode(InferContext& c) {
    expectRank(c, 0, 1);
    const Index splitCount = expectRank(c, 1, 1)[0];
    require(splitCount != 0, "its input_splits must not be empty");
    c.setShape(0, {splitCount == unknownSize ? unknownSize : splitCount - 1});
}

void runEncode(KernelContext& c) {
    const ErrorPolicy policy(c.node());
    const Encoder encoder(c.node());
    const std::span<const CodePoint> codes = c.input(0).values<CodePoint>();
    const Indices splits = checkedRowSplits(c.input(1), std::ssize(codes));
    generateStrings(c.makeOutput(0), [&](Index row) {
        std::string text;
        for (const CodePoint code : codes.subspan(splits[row], splits[row + 1] - splits[row])) {
            require(U_IS_UNICODE_CHAR(code) || !policy.isStrict(), "{} is not a valid code point", code);
            // TensorFlow ignores only what is no code point at all.
            const bool isKept = U_IS_UNICODE_CHAR(code) || (code > 0 && code <= 0x10FFFF && !policy.substitute());
            if (const std::optional<CodePoint> result = isKept ? code : policy.substitute()) {
                encoder.append(text, *result);
            }
        }
        return text;
    });
}

void runTranscode(KernelContext& c) {
    Decoder decoder(c.node());
    const Encoder encoder(c.node());
    std::string* result = c.makeOutput(0).mutableData<std::string>();
    for (const std::string& text : c.input(0).values<std::string>()) {
        decoder.decode(text, [&](CodePoint code, Index /*position*/) { encoder.append(*result, code); });
        ++result;
    }
}

void runScript(KernelContext& c) {
    std::ranges::transform(c.input(0).values<CodePoint>(), c.makeOutput(0).mutableData<std::int32_t>(),
                           [](CodePoint code) {
                               UErrorCode status = U_ZERO_ERROR;
                               return uscript_getScript(code, &status);
                           });
}

OpDef decodeRow(std::string_view name, std::string_view outputs, std::string_view summary) {
    return {.name = name,
            .inputs = "input: string",
            .outputs = outputs,
            .attributes =
                "input_encoding: string, errors: string = 'replace', replacement_char: int = 65533, "
                "replace_control_characters: bool = false, Tsplits: type = int64",
            .summary = summary,
            .infer = inferDecode,
            .kernel = runDecode};
}

}  // namespace

void registerUnicodeOps(OpRegistry& ops) {
    ops.add(perStringRow("StringLower", "output: string", "encoding: string = ''", "Each string in lower case.",
                         [](KernelContext& c) { changeCase(c, 'A', ucasemap_utf8ToLower); }));
    ops.add(perStringRow("StringUpper", "output: string", "encoding: string = ''", "Each string in upper case.",
                         [](KernelContext& c) { changeCase(c, 'a', ucasemap_utf8ToUpper); }));
    ops.add(perStringRow("UnicodeTranscode", "output: string",
                         "input_encoding: string, output_encoding: string, errors: string = 'replace', "
                         "replacement_char: int = 65533, replace_control_characters: bool = false",
                         "Each string in another encoding.", runTranscode));
    ops.add(decodeRow("UnicodeDecode", "row_splits: Tsplits, char_values: int32",
                      "The code points of each string, as ragged rows."));
    ops.add(decodeRow("UnicodeDecodeWithOffsets", "row_splits: Tsplits, char_values: int32, char_to_byte_starts: int64",
                      "The code points of each string and where each begins, as ragged rows."));
    ops.add({.name = "UnicodeEncode",
             .inputs = "input_values: int32, input_splits: Tsplits",
             .outputs = "output: string",
             .attributes = "errors: string = 'replace', output_encoding: string, replacement_char: int = 65533, "
                           "Tsplits: type = int64",
             .summary = "A string for each ragged row of code points.",
             .infer = inferEncode,
             .kernel = runEncode});
    ops.add({.name = "UnicodeScript",
             .inputs = "input: int32",
             .outputs = "output: int32",
             .summary = "ICU's number for the script of each code point.",
             .infer = inferSameShape,
             .kernel = runScript});
}

}  // namespace tensorscope
