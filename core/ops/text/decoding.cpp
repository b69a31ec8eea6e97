// Ops that read binary data from strings.
#include "core/base/memory.h"
#include "core/graph/tensor_proto.h"
#include "core/ops/arguments.h"
#include "core/ops/text/strings.h"
#include "core/ops/text/tensor_bytes.h"
#include "proto/tensor.pb.h"

#include <zlib.h>

#include <cstring>

namespace tensorscope {
namespace {

Index rawElementSize(const Node& node) {
    require(isPlain(node.type("out_type")), "bytes cannot be read as {}", node.type("out_type"));
    return sizeOf(node.type("out_type"));
}

Index rawElementCount(const Node& node, Index bytes) {
    require(bytes % rawElementSize(node) == 0, "a length of {} bytes is no multiple of {}, the size of {}", bytes,
            rawElementSize(node), node.type("out_type"));
    return bytes / rawElementSize(node);
}

/// Each string becomes `length` bytes, cut or filled with zeros.
void decodeRaw(KernelContext& c, Index length) {
    const DType dtype = c.outputType(0);
    Tensor result = Tensor::zeros(dtype, c.input(0).shape() + Shape{rawElementCount(c.node(), length)});
    const std::span bytes(result.mutableBytes(), result.byteCount());
    for (Index row = 0; const std::string& text : c.input(0).values<std::string>()) {
        std::memcpy(bytes.data() + length * row++, text.data(), std::min(length, std::ssize(text)));
    }
    if (!c.node().flag("little_endian")) {
        const Index numberSize = sizeOf(dtype) / (isComplex(dtype) ? 2 : 1);
        for (Index start = 0; start < std::ssize(bytes); start += numberSize) {
            std::ranges::reverse(bytes.subspan(start, numberSize));
        }
    }
    if (dtype == DType::Bool) {
        std::ranges::transform(bytes, bytes.begin(), [](std::byte value) { return std::min(value, std::byte{1}); });
    }
    c.setOutput(0, std::move(result));
}

void runDecodeRaw(KernelContext& c) {
    const std::span<const std::string> texts = c.input(0).values<std::string>();
    for (const std::string& text : texts) {
        require(text.size() == texts[0].size(), "its strings must have the same size, but have {} and {} bytes",
                texts[0].size(), text.size());
    }
    decodeRaw(c, texts.empty() ? 0 : std::ssize(texts[0]));
}

void inferPaddedRaw(InferContext& c) {
    expectRank(c, 1, 0);
    const std::optional<Index> length = c.index(1);
    require(length.value_or(1) > 0, "its fixed_length must be positive, but is {}", length.value_or(1));
    c.setShape(0, c.shape(0) + Shape{length ? rawElementCount(c.node(), *length) : unknownSize});
}

/// A gzip file may have several members, one after the other.
std::string inflated(const std::string& bytes, bool isGzip) {
    constexpr int gzipWindow = MAX_WBITS + 16;
    require(std::in_range<uInt>(bytes.size()), "a string of {} bytes is too long", bytes.size());
    z_stream stream{};
    require(inflateInit2(&stream, isGzip ? gzipWindow : MAX_WBITS) == Z_OK, "there is too little memory");
    const std::unique_ptr<z_stream, int (*)(z_stream*)> closer(&stream, inflateEnd);
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
    stream.avail_in = bytes.size();
    std::string result;
    std::array<char, 1 << 14> piece;
    for (bool isOver = bytes.empty(); !isOver;) {
        checkCancelled();
        stream.next_out = reinterpret_cast<Bytef*>(piece.data());
        stream.avail_out = piece.size();
        const int status = inflate(&stream, Z_NO_FLUSH);
        if (status != Z_OK && status != Z_STREAM_END) {
            fail("the string {} cannot be decompressed: {}", quotedText(bytes),
                 stream.msg != nullptr ? stream.msg : "it is cut short");
        }
        if (result.size() + piece.size() > result.capacity()) {
            requireMemory(2 * std::ssize(result));
        }
        result.append(piece.data(), piece.size() - stream.avail_out);
        if (status == Z_STREAM_END) {
            isOver = !isGzip || stream.avail_in == 0;
            inflateReset(&stream);
        }
    }
    return result;
}

void runDecompress(KernelContext& c) {
    const int kind = choiceOf(c.node(), "compression_type", {"", "ZLIB", "GZIP"});
    mapStrings(c, [&](const std::string& bytes) { return kind == 0 ? bytes : inflated(bytes, kind == 2); });
}

void runParseTensor(KernelContext& c) {
    c.setOutput(0, parseTensor(c.input(0).only<std::string>()));
}

void runSerializeTensor(KernelContext& c) {
    c.setOutput(0, Tensor::scalar(serializeTensor(c.input(0))));
}

}  // namespace

Tensor parseTensor(const std::string& bytes) {
    const google::protobuf::LogSilencer silencer;
    tensorflow::TensorProto proto;
    require(proto.ParseFromString(bytes), "its input cannot be parsed as a TensorProto");
    return tensorFromProto(proto);
}

std::string serializeTensor(const Tensor& tensor) {
    require(tensor.byteCount() <= std::numeric_limits<std::int32_t>::max(), "a TensorProto holds at most 2 GiB");
    tensorflow::TensorProto proto;
    writeTensor(tensor, proto);
    return proto.SerializeAsString();
}

void registerDecodingOps(OpRegistry& ops) {
    ops.add({.name = "DecodeRaw",
             .inputs = "bytes: string",
             .outputs = "output: out_type",
             .attributes = "out_type: type, little_endian: bool = true",
             .summary = "Reads the bytes of each string as numbers.",
             .infer = [](InferContext& c) { c.setShape(0, c.shape(0) + Shape{unknownSize}); },
             .kernel = runDecodeRaw});
    ops.add({.name = "DecodePaddedRaw",
             .inputs = "input_bytes: string, fixed_length: int32",
             .outputs = "output: out_type",
             .attributes = "out_type: type, little_endian: bool = true",
             .summary = "Reads the bytes of each string, cut or padded to one length, as numbers.",
             .infer = inferPaddedRaw,
             .kernel = [](KernelContext& c) { decodeRaw(c, c.input(1).toIndex()); }});
    ops.add({.name = "DecodeCompressed",
             .inputs = "bytes: string",
             .outputs = "output: string",
             .attributes = "compression_type: string = ''",
             .summary = "Decompresses each string, from zlib's or gzip's format.",
             .infer = inferSameShape,
             .kernel = runDecompress});
    ops.add({.name = "ParseTensor",
             .inputs = "serialized: string",
             .outputs = "output: out_type",
             .attributes = "out_type: type",
             .summary = "The tensor in a serialized TensorProto.",
             .infer = [](InferContext& c) { expectRank(c, 0, 0); },
             .kernel = runParseTensor});
    ops.add({.name = "SerializeTensor",
             .inputs = "tensor: T",
             .outputs = "serialized: string",
             .attributes = "T: type",
             .summary = "A tensor as a serialized TensorProto.",
             .infer = inferScalars,
             .kernel = runSerializeTensor});
}

}  // namespace tensorscope
