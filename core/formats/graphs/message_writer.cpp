#include "core/formats/graphs/message_writer.h"

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/graph/tensor_proto.h"
#include "proto/graph.pb.h"

#include <google/protobuf/text_format.h>

#include <bit>

namespace tensorscope {
namespace {

namespace pb = google::protobuf;
using tensorflow::LazyMetaGraph;
using tensorflow::LazySavedModel;

void requireFits(Index size) {
    require(size <= largestMessage, "one message cannot hold more than 2 GiB, and this one needs {}",
            byteCountText(size));
    requireMemory(size);
}

std::string binaryOf(const pb::Message& message) {
    requireFits(static_cast<Index>(message.ByteSizeLong()));
    return message.SerializeAsString();
}

/// Text spells a NaN's sign, but none of its other bits.
template <class Bits, class Real>
bool survivesText(Real value) {
    return !std::isnan(value) ||
           std::bit_cast<Bits>(std::abs(value)) == std::bit_cast<Bits>(std::numeric_limits<Real>::quiet_NaN());
}

void requireSpellable(const pb::Message& message);

void requireSpellable(const pb::Message& message, const pb::FieldDescriptor& field) {
    const pb::Reflection& access = *message.GetReflection();
    const bool isList = field.is_repeated();
    bool isExact = true;
    for (int i = 0, count = isList ? access.FieldSize(message, &field) : 1; i < count && isExact; ++i) {
        switch (field.cpp_type()) {
            case pb::FieldDescriptor::CPPTYPE_MESSAGE:
                requireSpellable(isList ? access.GetRepeatedMessage(message, &field, i)
                                        : access.GetMessage(message, &field));
                break;
            case pb::FieldDescriptor::CPPTYPE_FLOAT:
                isExact = survivesText<std::uint32_t>(isList ? access.GetRepeatedFloat(message, &field, i)
                                                             : access.GetFloat(message, &field));
                break;
            case pb::FieldDescriptor::CPPTYPE_DOUBLE:
                isExact = survivesText<std::uint64_t>(isList ? access.GetRepeatedDouble(message, &field, i)
                                                             : access.GetDouble(message, &field));
                break;
            default:
                return;
        }
    }
    require(isExact, "text cannot hold the exact bits of a NaN in {}; save it as binary", field.name());
}

void requireSpellable(const pb::Message& message) {
    const pb::Reflection& access = *message.GetReflection();
    if (const pb::UnknownFieldSet& unknown = access.GetUnknownFields(message); !unknown.empty()) {
        fail("text cannot hold the unknown field {} of a {}; save it as binary", unknown.field(0).number(),
             message.GetDescriptor()->name());
    }
    std::vector<const pb::FieldDescriptor*> fields;
    access.ListFields(message, &fields);
    for (const pb::FieldDescriptor* field : fields) {
        requireSpellable(message, *field);
    }
}

class SignedNanPrinter final : public pb::TextFormat::FastFieldValuePrinter {
public:
    void PrintFloat(float value, pb::TextFormat::BaseTextGenerator* text) const override {
        printSignOfNan(value, *text);
        FastFieldValuePrinter::PrintFloat(value, text);
    }
    void PrintDouble(double value, pb::TextFormat::BaseTextGenerator* text) const override {
        printSignOfNan(value, *text);
        FastFieldValuePrinter::PrintDouble(value, text);
    }

private:
    static void printSignOfNan(double value, pb::TextFormat::BaseTextGenerator& text) {
        if (std::isnan(value) && std::signbit(value)) {
            text.PrintLiteral("-");
        }
    }
};

std::string textOf(const pb::Message& message, const MessageKind& kind) {
    pb::Arena arena;
    pb::Message& full = *kind.full.New(&arena);
    const bool isParsed = parseQuietly(binaryOf(message), full);
    require(isParsed, "a part of the {} is damaged, so that it cannot be turned into text", kind.name);
    requireSpellable(full);
    constexpr Index longestEscape = 4;
    requireMemory(static_cast<Index>(full.ByteSizeLong()) * longestEscape);

    pb::TextFormat::Printer printer;
    printer.SetDefaultFieldValuePrinter(new SignedNanPrinter);  // the printer owns it
    std::string text;
    const bool isPrinted = printer.PrintToString(full, &text) && std::ssize(text) <= largestMessage;
    require(isPrinted, "one message cannot hold more than 2 GiB, which its text would pass");
    return text;
}

std::string encode(const pb::Message& message, Format format, Encoding encoding) {
    const bool isBinary = encoding == Encoding::Binary;
    std::string contents = isBinary ? binaryOf(message) : textOf(message, messageKind(format));
    if (!contents.empty()) {
        return contents;
    }
    // An empty file is of no format. Spelling out an empty name changes nothing, but says what it is.
    require(format == Format::VariableDef, "nothing is left of the {}", messageKind(format).name);
    return isBinary ? std::string{'\n', '\0'} : std::string("variable_name: \"\"\n");
}

LazyMetaGraph asMetaGraph(const FileMessage& source) {
    if (source.kind().format == Format::MetaGraph) {
        return source.as<LazyMetaGraph>();
    }
    if (source.kind().format == Format::Graph) {
        LazyMetaGraph metaGraph;
        *metaGraph.mutable_graph_def() = source.as<tensorflow::LazyGraph>();
        return metaGraph;
    }
    const auto& savedModel = source.as<LazySavedModel>();
    require(savedModel.meta_graphs_size() == 1, "a MetaGraphDef cannot hold the {} graphs of this SavedModel",
            savedModel.meta_graphs_size());
    require(LazySavedModel::GetReflection()->GetUnknownFields(savedModel).empty(),
            "a MetaGraphDef cannot hold the unknown fields of this SavedModel");
    return savedModel.meta_graphs(0);
}

LazySavedModel asSavedModel(LazyMetaGraph metaGraph) {
    if (metaGraph.meta_info_def().tags().empty()) {
        metaGraph.mutable_meta_info_def()->add_tags("serve");
    }
    LazySavedModel savedModel;
    savedModel.set_saved_model_schema_version(1);
    *savedModel.add_meta_graphs() = std::move(metaGraph);
    return savedModel;
}

}  // namespace

std::string encodeMessage(const FileMessage& source, Format format, Encoding encoding) {
    const bool isSameKind = format == source.kind().format;
    if (const auto& unknown = source.unknownText()) {
        require(isSameKind && encoding == Encoding::Text, "only a text {} can hold the unknown field {}",
                source.kind().name, unknown->firstField);
        return unknown->contents;
    }
    if (isSameKind) {
        return encode(source.root(), format, encoding);
    }
    return format == Format::MetaGraph ? encode(asMetaGraph(source), format, encoding)
                                       : encode(asSavedModel(asMetaGraph(source)), format, encoding);
}

std::string encodeTensor(const TensorSource& tensor, Encoding encoding) {
    if (isPlain(tensor.dtype())) {
        requireFits(multiplySizes(tensor.shape().count(), sizeOf(tensor.dtype())));
    }
    tensorflow::TensorProto proto;
    writeTensor(tensor.read(), proto);
    return encode(proto, Format::Tensors, encoding);
}

}  // namespace tensorscope
