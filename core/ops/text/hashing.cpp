#include "core/ops/arguments.h"
#include "core/ops/text/hashes.h"
#include "core/ops/text/strings.h"

namespace tensorscope {
namespace {

void hashIntoBuckets(KernelContext& c, const auto& hash) {
    const Index count = c.node().integer("num_buckets");
    require(count > 0, "its num_buckets must be positive, but is {}", count);
    mapStrings(c, [&hash, buckets = Buckets(count)](const std::string& text) { return buckets.of(hash(text)); });
}

void runKeyedBuckets(KernelContext& c) {
    const HashKey key = hashKeyOf(c.node().integers("key"));
    hashIntoBuckets(c, [&](std::string_view text) { return keyedHash64(key, text); });
}

void inferFingerprint(InferContext& c) {
    expectRank(c, 1, 0);
    c.setShape(0, {c.shape(0).withRankAtLeast(1)[0], sizeof(std::uint64_t)});
}

/// One for each of `count` equal parts of a plain tensor, or for each string.
Tensor fingerprintsOf(const Tensor& data, Index count) {
    const bool areStrings = data.dtype() == DType::String;
    require(areStrings || isPlain(data.dtype()), "{} values have no fingerprint", data.dtype());
    Tensor result(DType::UInt64, {count});
    for (Index i = 0; i < count; ++i) {
        const Index size = data.byteCount() / count;
        result.mutableData<std::uint64_t>()[i] =
            fingerprint64(areStrings ? data.data<std::string>()[i]
                                     : std::string_view(reinterpret_cast<const char*>(data.bytes()) + i * size, size));
    }
    return result;
}

void runFingerprint(KernelContext& c) {
    const std::string& method = c.input(1).only<std::string>();
    require(method == "farmhash64", "its method must be farmhash64, but is {}", quotedText(method));
    Tensor data = c.input(0);
    const Index rows = data.dim(0);
    if (data.dtype() == DType::String && data.count() != rows) {
        data = fingerprintsOf(data, data.count());
    }
    c.setOutput(0, fingerprintsOf(data, rows).reinterpreted(DType::UInt8, c.outputShape(0)));
}

}  // namespace

void registerHashingOps(OpRegistry& ops) {
    ops.add(perStringRow("StringToHashBucketFast", "output: int64", "num_buckets: int",
                         "Each string's FarmHash fingerprint, modulo a number of buckets.", [](KernelContext& c) {
                             hashIntoBuckets(c, [](std::string_view text) { return fingerprint64(text); });
                         }));
    ops.add(perStringRow("StringToHashBucketStrong", "output: int64", "num_buckets: int, key: list(int)",
                         "Each string's keyed SipHash, modulo a number of buckets.", runKeyedBuckets));
    ops.add({.name = "StringToHashBucket",
             .inputs = "string_tensor: string",
             .outputs = "output: int64",
             .attributes = "num_buckets: int",
             .summary = "Each string's MurmurHash, modulo a number of buckets.",
             .infer = inferSameShape,
             .kernel = [](KernelContext& c) {
                 hashIntoBuckets(c, [](std::string_view text) { return legacyHash64(text); });
             }});
    ops.add({.name = "Fingerprint",
             .inputs = "data: T, method: string",
             .outputs = "fingerprint: uint8",
             .attributes = "T: type",
             .summary = "Eight bytes of FarmHash for each row.",
             .infer = inferFingerprint,
             .kernel = runFingerprint});
}

}  // namespace tensorscope
