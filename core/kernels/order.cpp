#include "core/kernels/order.h"

#include "core/base/checked_math.h"
#include "core/base/memory.h"
#include "core/base/parallel.h"
#include "core/kernels/cast.h"
#include "core/tensor/dispatch.h"

#include <bit>
#include <limits>
#include <numeric>

namespace tensorscope::kernels {
namespace {

Tensor widen(const Tensor& tensor) {
    const DType dtype = tensor.dtype() == DType::Bool ? DType::Int32 : widened(tensor.dtype());
    return isPlain(dtype) ? cast(tensor, dtype) : tensor;
}

template <class T>
Index orderKey(T value) {
    if constexpr (std::is_floating_point_v<T>) {
        const Index magnitude = std::bit_cast<Index>(std::abs(static_cast<double>(value)));
        return value < 0 ? -magnitude : magnitude;
    } else if constexpr (std::is_unsigned_v<T>) {
        return static_cast<Index>(value) ^ std::numeric_limits<Index>::min();
    } else {
        return value;
    }
}

/// Sets keys[i] for the elements from `begin` on of a tensor of a wide real dtype.
void writeKeys(const Tensor& wide, Index begin, std::span<Index> keys) {
    dispatch(wideRealTypes, wide.dtype(), [&]<class T>() {
        const T* values = wide.data<T>() + begin;
        std::transform(values, values + keys.size(), keys.begin(), [](T value) { return orderKey(value); });
    });
}

void writeRanks(std::span<const std::string> texts, std::span<Index> ranks) {
    std::vector<std::string_view> sorted(texts.begin(), texts.end());
    std::sort(sorted.begin(), sorted.end());
    for (std::size_t i = 0; i < texts.size(); ++i) {
        ranks[i] = std::lower_bound(sorted.begin(), sorted.end(), texts[i]) - sorted.begin();
    }
}

/// A key above a position, so that the least of them is the wanted one and the earliest among equals.
__extension__ using Candidate = __int128;

/// Leaves the best `count` of a row in order. Only what beats the worst of the best so far is held.
void findExtremes(const Tensor& wide, Index rowStart, Index length, Index count, Extreme extreme,
                  std::vector<Candidate>& best) {
    constexpr Index batch = 256;
    const Index flip = extreme == Extreme::Largest ? ~Index{0} : 0;
    const auto trim = [&] {
        std::nth_element(best.begin(), best.begin() + count - 1, best.end());
        best.resize(count);
    };
    best.clear();
    Index bar = std::numeric_limits<Index>::max();
    std::array<Index, batch> keys;
    for (Index start = 0; start < length; start += batch) {
        const Index taken = std::min(batch, length - start);
        writeKeys(wide, rowStart + start, std::span(keys).first(taken));
        for (Index i = 0; i < taken; ++i) {
            if (const Index key = keys[i] ^ flip; key < bar || std::ssize(best) < count) {
                best.push_back(Candidate{key} << 64 | (start + i));
                if (std::ssize(best) > 2 * count + 8) {
                    trim();
                    bar = static_cast<Index>(best.back() >> 64);
                }
            }
        }
    }
    trim();
    std::sort(best.begin(), best.end());
}

/// Without a branch on the comparison, which no processor could predict.
template <class T, class GoesAfter>
Index partitionPoint(const T* sorted, Index length, GoesAfter goesAfter) {
    Index first = 0;
    for (; length > 1; length -= length / 2) {
        first += goesAfter(sorted[first + length / 2 - 1]) ? length / 2 : 0;
    }
    return first + (length == 1 && goesAfter(sorted[first]) ? 1 : 0);
}

template <class T>
std::uint64_t hashOf(const T& value) {
    if constexpr (std::is_same_v<T, std::string>) {
        return std::hash<T>()(value);
    } else if constexpr (isComplexType<T>) {
        return hashOf(value.real()) + std::rotl(hashOf(value.imag()), 17);
    } else {
        return orderKey(value);
    }
}

/// An open-addressed table of the first rows of groups. It grows with them, so that a few stay in cache.
template <class T>
class Grouper {
public:
    Grouper(const T* values, Index length) : values_(values), length_(length) {}

    void add(Index row, Groups& groups) {
        if (areEqual(row, row)) {
            if (2 * groups.count() >= std::ssize(slots_)) {
                rebuild(groups.firstRows);
            }
            Index& slot = slotFor(row);
            if (slot != unused) {
                groups.ofRow[row] = groups.ofRow[slot];
                return;
            }
            slot = row;
        }
        groups.ofRow[row] = groups.count();
        groups.firstRows.push_back(row);
    }

private:
    static constexpr Index unused = -1;

    bool areEqual(Index a, Index b) const {
        const T* first = values_ + a * length_;
        const T* second = values_ + b * length_;
        return length_ == 1 ? *first == *second : std::equal(first, first + length_, second);
    }

    Index& slotFor(Index row) {
        std::uint64_t hash = 0;
        for (Index i = 0; i < length_; ++i) {
            hash ^= hashOf(values_[row * length_ + i]);
            hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15;
        }
        std::size_t at = hash >> (64 - std::countr_zero(slots_.size()));
        while (slots_[at] != unused && !areEqual(slots_[at], row)) {
            at = (at + 1) & (slots_.size() - 1);
        }
        return slots_[at];
    }

    void rebuild(const Indices& firstRows) {
        slots_.assign(std::bit_ceil(4 * firstRows.size() + 16), unused);
        for (const Index row : firstRows) {
            if (areEqual(row, row)) {
                slotFor(row) = row;
            }
        }
    }

    const T* values_;
    Index length_;
    Indices slots_;
};

}  // namespace

Tensor orderKeys(const Tensor& tensor) {
    Tensor keys(DType::Int64, tensor.shape());
    if (tensor.dtype() == DType::String) {
        writeRanks(tensor.values<std::string>(), keys.mutableValues<Index>());
    } else {
        writeKeys(widen(tensor), 0, keys.mutableValues<Index>());
    }
    return keys;
}

Indices extremePositions(const Tensor& tensor, Index count, Extreme extreme) {
    const Index length = tensor.dim(-1);
    require(count >= 0 && count <= length, "{} elements cannot be taken from rows of {}", count, length);
    if (count == 0) {
        return {};
    }
    const Tensor wide = widen(tensor);
    const Index rows = tensor.count() / length;
    Indices positions(rows * count);
    parallelFor(rows, 4 * length + 50 * count, [&](Index begin, Index end) {
        std::vector<Candidate> best;
        for (Index row = begin; row < end; ++row) {
            findExtremes(wide, row * length, length, count, extreme, best);
            std::copy(best.begin(), best.end(), positions.begin() + row * count);  // keeps the low halves
        }
    });
    return positions;
}

Indices truePositions(const Tensor& flags) {
    constexpr Index batch = 32;
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(flags.bytes());
    const Index count = flags.count() - std::count(bytes, bytes + flags.count(), 0);
    Indices positions(count + 1);
    for (Index start = 0, found = 0; found < count; start += batch) {
        const Index end = std::min(start + batch, flags.count());
        if (std::accumulate(bytes + start, bytes + end, std::uint8_t{0}, std::bit_or<std::uint8_t>()) == 0) {
            continue;
        }
        // Every position is written and only the true ones are kept, which takes no branch.
        for (Index i = start; i < end; ++i) {
            positions[found] = i;
            found += bytes[i] != 0 ? 1 : 0;
        }
    }
    positions.pop_back();
    return positions;
}

Indices searchSorted(const Tensor& sorted, const Tensor& values, Side side) {
    const Tensor haystack = widen(sorted);
    const Tensor needles = widen(values);
    const Index length = sorted.dim(1);
    const Index perRow = values.dim(1);
    Indices positions(values.count());
    dispatch(wideRealTypes + Types<std::string>{}, needles.dtype(), [&]<class T>() {
        parallelFor(values.count(), 32, [&](Index begin, Index end) {
            const T* rows = haystack.data<T>();
            const T* wanted = needles.data<T>();
            for (Index i = begin; i < end; ++i) {
                positions[i] = partitionPoint(rows + i / perRow * length, length, [&](const T& element) {
                    return side == Side::BeforeEquals ? element < wanted[i] : !(wanted[i] < element);
                });
            }
        });
    });
    return positions;
}

Groups groupEqualRows(const Tensor& tensor) {
    const Tensor wide = widen(tensor);
    const Index rows = tensor.dim(0);
    requireMemory(checkedMultiply(rows, sizeof(Index)));
    Groups groups{Indices(rows), {}};
    dispatch(wideNumberTypes + Types<std::string>{}, wide.dtype(), [&]<class T>() {
        Grouper<T> grouper(wide.data<T>(), tensor.shape().count(1, tensor.rank()));
        for (Index row = 0; row < rows; ++row) {
            grouper.add(row, groups);
        }
    });
    return groups;
}

}  // namespace tensorscope::kernels
