#include "core/formats/graphs/message_kind.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/text_encoding.h"
#include "core/graph/wire.h"
#include "proto/model.pb.h"

#include <google/protobuf/descriptor.h>

namespace tensorscope {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

/// Text may begin with a long comment.
constexpr Index textSampleSize = 1 << 16;
constexpr std::size_t binarySampleSize = 1 << 11;
constexpr int deepestSampledLevel = 8;

/// A field that fits its declaration scores 1, an unknown one 0.
constexpr int misfitScore = -3;
constexpr int convincingScore = 3;

template <class Lazy, class Full = Lazy>
MessageKind kindOf(Format format, std::string_view name) {
    return {format, name, Lazy::default_instance(), Full::default_instance()};
}

/// Of two that fit equally well, the earlier one is taken.
std::span<const MessageKind> messageKinds() {
    static const std::array kinds{
        kindOf<tensorflow::VariableDef>(Format::VariableDef, "VariableDef"),
        kindOf<tensorflow::TensorProto>(Format::Tensors, "TensorProto"),
        kindOf<tensorflow::LazyGraph, tensorflow::GraphDef>(Format::Graph, "GraphDef"),
        kindOf<tensorflow::LazyMetaGraph, tensorflow::MetaGraphDef>(Format::MetaGraph, "MetaGraphDef"),
        kindOf<tensorflow::LazySavedModel, tensorflow::SavedModel>(Format::SavedModel, "SavedModel"),
    };
    return kinds;
}

bool hasControlBytes(std::string_view bytes) {
    return std::ranges::any_of(bytes, [](unsigned char c) { return c < ' ' && c != '\t' && c != '\n' && c != '\r'; });
}

WireType wireTypeOf(const FieldDescriptor& field) {
    switch (field.cpp_type()) {
        case FieldDescriptor::CPPTYPE_FLOAT:
            return WireType::Fixed32;
        case FieldDescriptor::CPPTYPE_DOUBLE:
            return WireType::Fixed64;
        case FieldDescriptor::CPPTYPE_STRING:
        case FieldDescriptor::CPPTYPE_MESSAGE:
            return WireType::Bytes;
        default:
            return WireType::Varint;
    }
}

/// How well the bytes fit a message type. With `isCut` they are only its beginning.
int fitScore(std::string_view bytes, bool isCut, const Descriptor& type, int level = 0) {
    int score = 0;
    WireReader reader(bytes);
    while (const auto field = reader.next()) {
        if (field->isCut() && !isCut) {
            return score + misfitScore;
        }
        const FieldDescriptor* declared = type.FindFieldByNumber(field->number);
        if (declared == nullptr) {
            continue;
        }
        const bool isPacked = declared->is_packable() && field->type == WireType::Bytes;
        const bool isGarbled = declared->type() == FieldDescriptor::TYPE_STRING && hasControlBytes(field->bytes);
        if ((field->type != wireTypeOf(*declared) && !isPacked) || isGarbled) {
            score += misfitScore;
        } else if (declared->message_type() != nullptr && level < deepestSampledLevel) {
            score += 1 + fitScore(field->bytes, field->isCut(), *declared->message_type(), level + 1);
        } else {
            score += 1;
        }
    }
    constexpr std::size_t longestCutHeader = 6;
    return reader.rest().size() <= (isCut ? longestCutHeader : 0) ? score : score + misfitScore;
}

MessageGuess guessBinary(std::string_view sample) {
    // The only message that can pass for text is a VariableDef with just a name.
    const bool looksLikeText = !hasControlBytes(sample);
    const MessageKind* best = nullptr;
    int bestScore = 0;
    for (const MessageKind& kind : messageKinds().first(looksLikeText ? 1 : messageKinds().size())) {
        if (const int score = fitScore(sample, true, *kind.lazy.GetDescriptor()); score > bestScore) {
            best = &kind;
            bestScore = score;
        }
    }
    if (bestScore >= convincingScore && !looksLikeText) {
        // A tensor's few fields also fit other programs' messages, such as an ONNX model.
        return {best->format == Format::Tensors ? Match::Plausible : Match::Certain, best->format};
    }
    const bool fitsExactly = best != nullptr && fitScore(sample, false, *best->lazy.GetDescriptor()) == bestScore;
    return fitsExactly ? MessageGuess{Match::Plausible, best->format} : MessageGuess{};
}

std::string_view skipComments(std::string_view text) {
    for (text = trimmed(text); text.starts_with('#');) {
        text = trimmed(text.substr(std::min(text.find('\n'), text.size())));
    }
    return text;
}

/// No two kinds share the name of a field, so the first name decides.
MessageGuess guessText(std::string_view sample) {
    const std::string_view text = skipComments(withoutByteOrderMark(sample));
    const std::string name(text.substr(0, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_")));
    if (skipComments(text.substr(name.size())).find_first_of(":{<") != 0) {
        return {};
    }
    for (const MessageKind& kind : messageKinds()) {
        if (kind.lazy.GetDescriptor()->FindFieldByName(name) != nullptr) {
            return {Match::Certain, kind.format, Encoding::Text};
        }
    }
    return {};
}

}  // namespace

const MessageKind& messageKind(Format format) {
    const auto kind = std::ranges::find(messageKinds(), format, &MessageKind::format);
    require(kind != messageKinds().end(), "a checkpoint is not one message");
    return *kind;
}

MessageGuess guessMessage(const InputFile& file) {
    const std::string sample = headOf(file, textSampleSize);
    const MessageGuess binary = guessBinary(std::string_view(sample).substr(0, binarySampleSize));
    const MessageGuess text = guessText(sample);
    return text.match > binary.match ? text : binary;
}

}  // namespace tensorscope
