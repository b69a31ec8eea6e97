#include "core/ops/text/hashes.h"

#include "core/base/error.h"

#include <farmhash.h>

#include <bit>

namespace tensorscope {
namespace {

constexpr std::uint64_t murmurFactor = 0xc6a4a7935bd1e995;
constexpr std::size_t wordSize = 8;

std::uint64_t shiftMix(std::uint64_t value) {
    return value ^ (value >> 47);
}

std::uint64_t murmurStep(std::uint64_t hash, std::uint64_t word) {
    return (hash ^ (shiftMix(word * murmurFactor) * murmurFactor)) * murmurFactor;
}

std::uint64_t murmurFinish(std::uint64_t hash) {
    return shiftMix(shiftMix(hash) * murmurFactor);
}

/// The first eight bytes, or as many as there are.
std::uint64_t wordAt(std::string_view bytes) {
    std::uint64_t word = 0;
    bytes.copy(reinterpret_cast<char*>(&word), wordSize);
    return word;
}

class SipState {
public:
    explicit SipState(const HashKey& key)
        : a_(key[0] ^ 0x736f6d6570736575),
          b_(key[1] ^ 0x646f72616e646f6d),
          c_(key[0] ^ 0x6c7967656e657261),
          d_(key[1] ^ 0x7465646279746573) {}

    void absorb(std::uint64_t word) {
        d_ ^= word;
        mix(2);
        a_ ^= word;
    }

    std::uint64_t finish() {
        c_ ^= 0xff;
        mix(4);
        return a_ ^ b_ ^ c_ ^ d_;
    }

private:
    void mix(int rounds) {
        const auto addRotate = [](std::uint64_t& sum, std::uint64_t& term, int bits) {
            sum += term;
            term = std::rotl(term, bits) ^ sum;
        };
        for (; rounds > 0; --rounds) {
            addRotate(a_, b_, 13);
            addRotate(c_, d_, 16);
            a_ = std::rotl(a_, 32);
            addRotate(c_, b_, 17);
            addRotate(a_, d_, 21);
            c_ = std::rotl(c_, 32);
        }
    }

    std::uint64_t a_, b_, c_, d_;
};

}  // namespace

std::uint64_t fingerprint64(std::string_view bytes) {
    return util::Fingerprint64(bytes.data(), bytes.size());
}

std::uint64_t combineFingerprints(std::uint64_t first, std::uint64_t second) {
    return murmurFinish(murmurStep(first ^ murmurFactor, second));
}

std::uint64_t legacyHash64(std::string_view bytes) {
    constexpr std::uint64_t seed = 0xdecafcaffe;
    std::uint64_t hash = seed ^ (bytes.size() * murmurFactor);
    for (; bytes.size() >= wordSize; bytes.remove_prefix(wordSize)) {
        hash = murmurStep(hash, wordAt(bytes));
    }
    return murmurFinish(bytes.empty() ? hash : (hash ^ wordAt(bytes)) * murmurFactor);
}

HashKey hashKeyOf(std::span<const std::int64_t> numbers) {
    require(numbers.size() == 2, "its key must have 2 numbers, but has {}", numbers.size());
    return {static_cast<std::uint64_t>(numbers[0]), static_cast<std::uint64_t>(numbers[1])};
}

std::uint64_t keyedHash64(const HashKey& key, std::string_view bytes) {
    const std::uint64_t lengthByte = std::uint64_t{bytes.size()} << 56;
    SipState state(key);
    for (; bytes.size() >= wordSize; bytes.remove_prefix(wordSize)) {
        state.absorb(wordAt(bytes));
    }
    state.absorb(wordAt(bytes) | lengthByte);
    return state.finish();
}

}  // namespace tensorscope
