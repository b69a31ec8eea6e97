#include "core/base/text.h"
#include "core/kernels/broadcast_blocks.h"
#include "core/kernels/cast.h"
#include "core/kernels/strided.h"
#include "core/ops/arguments.h"
#include "core/ops/text/strings.h"

#include <google/protobuf/stubs/strutil.h>
#include <re2/re2.h>
#include <thread>

namespace tensorscope {
namespace {

bool countsCharacters(const Node& node) {
    return choiceOf(node, "unit", {"BYTE", "UTF8_CHAR"}) == 1;
}

bool beginsCharacter(char byte) {
    return (byte & 0xC0) != 0x80;
}

void runLength(KernelContext& c) {
    const bool inCharacters = countsCharacters(c.node());
    mapStrings(c, [&](const std::string& text) {
        return static_cast<std::int32_t>(inCharacters ? std::ranges::count_if(text, beginsCharacter)
                                                      : std::ssize(text));
    });
}

/// The bytes that the first `count` characters take, or all of them.
std::size_t bytesOfCharacters(std::string_view text, Index count) {
    std::size_t size = 0;
    for (; count > 0 && size < text.size(); --count) {
        size = std::find_if(text.begin() + size + 1, text.end(), beginsCharacter) - text.begin();
    }
    return size;
}

std::string_view substring(std::string_view text, Index position, Index length, bool inCharacters) {
    const Index size = inCharacters ? std::ranges::count_if(text, beginsCharacter) : std::ssize(text);
    if (position < -size || position > size) {
        fail("position {} is out of range for the string {}", position, quotedText(text));
    }
    require(!inCharacters || position >= 0 || length >= 0, "position {} and length {} cannot both be negative",
            position, length);
    position += position < 0 ? size : 0;
    if (!inCharacters) {
        return text.substr(position, length < 0 ? text.size() : length);
    }
    text.remove_prefix(bytesOfCharacters(text, position));
    return text.substr(0, bytesOfCharacters(text, length));
}

void inferSubstr(InferContext& c) {
    c.setShape(0, broadcast(c.shape(0), merge(c.shape(1), c.shape(2))));
}

void runSubstr(KernelContext& c) {
    const bool inCharacters = countsCharacters(c.node());
    const Tensor texts = kernels::broadcastTo(c.input(0), c.outputShape(0));
    const Tensor positions = kernels::cast(c.input(1), DType::Int64);
    const Tensor lengths = kernels::cast(c.input(2), DType::Int64);
    std::string* parts = c.makeOutput(0).mutableData<std::string>();
    kernels::forEachBlock(texts.shape(), {&texts, &positions, &lengths}, stringCost, [&](const kernels::Block& block) {
        for (Index i = 0; i < block.count; ++i) {
            parts[block.start + i] += substring(block.values<std::string>(0)[i], block.values<Index>(1)[i],
                                                block.values<Index>(2)[i], inCharacters);
        }
    });
}

void runEncodeBase64(KernelContext& c) {
    const bool pads = c.node().flag("pad");
    mapStrings(c, [&](const std::string& bytes) {
        std::string text;
        pads ? google::protobuf::WebSafeBase64EscapeWithPadding(bytes, &text)
             : google::protobuf::WebSafeBase64Escape(bytes, &text);
        return text;
    });
}

std::string decodeBase64(const std::string& text) {
    std::string bytes;
    if (!google::protobuf::WebSafeBase64Unescape(text, &bytes)) {
        fail("the string {} is not web-safe base64", quotedText(text));
    }
    return bytes;
}

/// The static ops have as attributes what the others have as further inputs.
const std::string& regexArgument(const KernelContext& c, int input, std::string_view attribute) {
    return c.inputCount() > input ? c.input(input).only<std::string>() : c.node().text(attribute);
}

void inferRegex(InferContext& c) {
    for (int input = 1; input < c.inputCount(); ++input) {
        expectRank(c, input, 0);
        c.value(input);  // so that a new pattern is compiled anew
    }
    inferSameShape(c);
}

/// Threads that share an RE2 slow each other down through its lock, so each worker compiles its own.
class Pattern {
public:
    explicit Pattern(KernelContext& c)
        : regex_(c.prepared([&] { return RE2(regexArgument(c, 1, "pattern"), RE2::Quiet); })) {
        if (!regex_.ok()) {
            fail("the pattern {} is invalid: {}", quotedText(regex_.pattern()), printable(regex_.error()));
        }
    }

    const RE2& regex() const {
        if (std::this_thread::get_id() == owner_) {
            return regex_;
        }
        thread_local std::optional<RE2> own;
        return own && own->pattern() == regex_.pattern() ? *own : own.emplace(regex_.pattern(), RE2::Quiet);
    }

private:
    const RE2& regex_;
    std::thread::id owner_ = std::this_thread::get_id();
};

void runFullMatch(KernelContext& c) {
    const Pattern pattern(c);
    mapStrings(c, [&](const std::string& text) { return RE2::FullMatch(text, pattern.regex()); });
}

void runReplace(KernelContext& c) {
    const Pattern pattern(c);
    const std::string& rewrite = regexArgument(c, 2, "rewrite");
    const bool replacesAll = c.node().flag("replace_global");
    mapStrings(c, [&](std::string text) {
        replacesAll ? RE2::GlobalReplace(&text, pattern.regex(), rewrite)
                    : RE2::Replace(&text, pattern.regex(), rewrite);
        return text;
    });
}

}  // namespace

void registerStringEditingOps(OpRegistry& ops) {
    ops.add(perStringRow("StringLength", "output: int32", "unit: string = 'BYTE'",
                         "The length of each string, in bytes or characters.", runLength));
    ops.add(perStringRow(
        "StringStrip", "output: string", "", "Removes white space from both ends of each string.",
        [](KernelContext& c) { mapStrings(c, [](const std::string& text) { return std::string(trimmed(text)); }); }));
    ops.add(perStringRow("EncodeBase64", "output: string", "pad: bool = false", "Spells bytes in web-safe base64.",
                         runEncodeBase64));
    ops.add(perStringRow("DecodeBase64", "output: string", "", "The bytes that web-safe base64 spells.",
                         [](KernelContext& c) { mapStrings(c, decodeBase64); }));
    ops.add(perStringRow("StaticRegexFullMatch", "output: bool", "pattern: string",
                         "Whether each whole string matches a fixed RE2 pattern.", runFullMatch));
    ops.add(perStringRow("StaticRegexReplace", "output: string",
                         "pattern: string, rewrite: string, replace_global: bool = true",
                         "Rewrites the matches of a fixed RE2 pattern.", runReplace));
    ops.add({.name = "RegexFullMatch",
             .inputs = "input: string, pattern: string",
             .outputs = "output: bool",
             .summary = "Whether each whole string matches an RE2 pattern.",
             .infer = inferRegex,
             .kernel = runFullMatch});
    ops.add({.name = "RegexReplace",
             .inputs = "input: string, pattern: string, rewrite: string",
             .outputs = "output: string",
             .attributes = "replace_global: bool = true",
             .summary = "Rewrites the matches of an RE2 pattern.",
             .infer = inferRegex,
             .kernel = runReplace});
    ops.add({.name = "Substr",
             .inputs = "input: string, pos: T, len: T",
             .outputs = "output: string",
             .attributes = "T: type, unit: string = 'BYTE'",
             .summary = "A part of each string, by position and length.",
             .infer = inferSubstr,
             .kernel = runSubstr});
}

}  // namespace tensorscope
