#pragma once

#include <array>
#include <cstdint>

namespace tensorscope::kernels {

/// A position in a stream of Philox-4x32 with 10 rounds, whose every counter value gives a block of four words.
struct Philox {
    using Block = std::array<std::uint32_t, 4>;

    std::uint64_t key = 0;
    std::uint64_t counterLow = 0;
    std::uint64_t counterHigh = 0;

    Philox skipped(std::uint64_t blocks) const {
        const std::uint64_t low = counterLow + blocks;
        return {key, low, counterHigh + (low < blocks ? 1 : 0)};
    }

    Block block() const {
        const auto words = mixed<std::uint64_t>(
            counterLow, counterHigh, [](std::uint64_t word, std::uint64_t factor) { return lowHalf(word) * factor; });
        return {lowHalf(words[0]), lowHalf(words[1]), lowHalf(words[2]), lowHalf(words[3])};
    }

    /// The rounds, for a 64-bit `Wide` or a vector of them. Each word is in the low half of one, and `multiply`
    /// ignores the other half.
    template <class Wide, class Multiply>
    std::array<Wide, 4> mixed(Wide low, Wide high, Multiply multiply) const {
        std::array<Wide, 4> words{low, low >> 32, high, high >> 32};
#pragma GCC unroll 10
        for (std::uint64_t round = 0; round < 10; ++round) {
            const Wide p = multiply(words[0], 0xD2511F53);
            const Wide q = multiply(words[2], 0xCD9E8D57);
            words = {(q >> 32) ^ (words[1] ^ (key + round * 0x9E3779B9)), q,
                     (p >> 32) ^ (words[3] ^ ((key >> 32) + round * 0xBB67AE85)), p};
        }
        return words;
    }

    static std::uint32_t lowHalf(std::uint64_t bits) { return static_cast<std::uint32_t>(bits); }
    static std::uint64_t joined(std::uint32_t low, std::uint32_t high) { return std::uint64_t{high} << 32 | low; }
};

/// A number in [0, 1) from the low 52 bits of two words.
inline double unitDouble(std::uint32_t first, std::uint32_t second) {
    return static_cast<double>(static_cast<std::int64_t>(Philox::joined(second, first & 0xfffff))) * 0x1p-52;
}

/// A stream's words one at a time, for samplers that use a varying number of them.
class WordStream {
public:
    explicit WordStream(const Philox& start) : next_(start) {}

    std::uint32_t word() {
        if (used_ == block_.size()) {
            block_ = next_.block();
            next_ = next_.skipped(1);
            used_ = 0;
        }
        return block_[used_++];
    }
    std::uint64_t doubleWord() {
        const std::uint32_t low = word();
        return Philox::joined(low, word());
    }
    double uniform() {
        const std::uint32_t first = word();
        return unitDouble(first, word());
    }

private:
    Philox next_;
    Philox::Block block_{};
    std::size_t used_ = block_.size();
};

}  // namespace tensorscope::kernels
