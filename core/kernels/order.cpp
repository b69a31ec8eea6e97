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
using KeyOf = std::conditional_t<sizeof(T) == 4, std::int32_t, Index>;

template <class T>
KeyOf<T> orderKey(T value) {
    if constexpr (std::is_floating_point_v<T>) {
        const auto magnitude = std::bit_cast<KeyOf<T>>(std::abs(value));
        return value < 0 ? -magnitude : magnitude;
    } else if constexpr (std::is_unsigned_v<T>) {
        return static_cast<Index>(value) ^ std::numeric_limits<Index>::min();
    } else {
        return value;
    }
}

void writeRanks(std::span<const std::string> texts, std::span<Index> ranks) {
    std::vector<std::string_view> sorted(texts.begin(), texts.end());
    std::sort(sorted.begin(), sorted.end());
    for (std::size_t i = 0; i < texts.size(); ++i) {
        ranks[i] = std::lower_bound(sorted.begin(), sorted.end(), texts[i]) - sorted.begin();
    }
}

__extension__ using Int128 = __int128;

/// Finds the most extreme elements of rows. Their keys are the least.
template <class T>
class ExtremeFinder {
public:
    ExtremeFinder(Index length, Extreme extreme) : length_(length), flip_(extreme == Extreme::Largest ? -1 : 0) {
        require(sizeof(Key) == sizeof(Index) || std::in_range<std::uint32_t>(length), "rows of {} are too long",
                length);
    }

    void find(const T* row, std::span<Index> positions) {
        if (positions.size() == 1) {
            const Key least = leastKey(row, length_);
            positions[0] = std::find_if(row, row + length_, [&](T value) { return keyOf(value) == least; }) - row;
            return;
        }
        collect(row, std::ssize(positions));
        std::sort(best_.begin(), best_.end());
        std::ranges::transform(best_, positions.begin(),
                               [](Candidate each) { return static_cast<std::make_unsigned_t<Key>>(each); });
    }

private:
    using Key = KeyOf<T>;
    /// A key above a position, so that the least of them is the wanted one and the earliest among equals.
    using Candidate = std::conditional_t<sizeof(Key) == 4, Index, Int128>;
    static constexpr int keyBits = 8 * sizeof(Key);
    /// Most groups of this size hold nothing that beats the best so far.
    static constexpr Index group = 32;

    Key keyOf(T value) const { return orderKey(value) ^ flip_; }

    Key leastKey(const T* values, Index count) const {
        Key least = std::numeric_limits<Key>::max();
        for (Index i = 0; i < count; ++i) {
            least = std::min(least, keyOf(values[i]));
        }
        return least;
    }

    void collect(const T* row, Index count) {
        const auto trim = [&] {
            std::nth_element(best_.begin(), best_.begin() + count - 1, best_.end());
            best_.resize(count);
            return static_cast<Key>(best_.back() >> keyBits);
        };
        best_.clear();
        Key bar = std::numeric_limits<Key>::max();
        for (Index start = 0; start < length_; start += group) {
            const Index taken = std::min(group, length_ - start);
            const bool takesAll = std::ssize(best_) < count;
            if (!takesAll && leastKey(row + start, taken) >= bar) {
                continue;
            }
            // Every candidate is written and only the good ones are kept, which takes no branch.
            std::array<Candidate, group> found;
            Index kept = 0;
            for (Index i = start; i < start + taken; ++i) {
                const Key key = keyOf(row[i]);
                found[kept] = Candidate{key} << keyBits | i;
                kept += (key < bar) | takesAll;
            }
            best_.insert(best_.end(), found.begin(), found.begin() + kept);
            bar = std::ssize(best_) > 2 * count + 8 ? trim() : bar;
        }
        trim();
    }

    Index length_;
    Key flip_;
    std::vector<Candidate> best_;
};

/// One pass of a radix sort: a stable order by a digit of each row.
template <class Digit>
void sortByDigit(Indices& order, Indices& spare, Index radix, const Digit& digitOf) {
    Indices starts(radix + 1);
    for (Index row = 0; row < std::ssize(order); ++row) {
        ++starts[digitOf(row) + 1];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (const Index row : order) {
        spare[starts[digitOf(row)]++] = row;
    }
    order.swap(spare);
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
        if (std::is_same_v<T, std::string> || areEqual(row, row)) {
            if (2 * groups.count() >= std::ssize(slots_)) {
                grow(groups.count());
            }
            const std::uint64_t hash = hashOfRow(row);
            Slot& slot = slotFor(hash, [&](Index other) { return areEqual(other, row); });
            if (slot.row != unused) {
                groups.ofRow[row] = groups.ofRow[slot.row];
                return;
            }
            slot = {row, hash};
        }
        groups.ofRow[row] = groups.count();
        groups.firstRows.push_back(row);
    }

private:
    static constexpr Index unused = -1;

    struct Slot {
        Index row = unused;
        std::uint64_t hash = 0;
    };

    bool areEqual(Index a, Index b) const {
        const T* first = values_ + a * length_;
        const T* second = values_ + b * length_;
        return length_ == 1 ? *first == *second : std::equal(first, first + length_, second);
    }

    std::uint64_t hashOfRow(Index row) const {
        std::uint64_t hash = 0;
        for (Index i = 0; i < length_; ++i) {
            hash ^= hashOf(values_[row * length_ + i]);
            hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15;
        }
        return hash;
    }

    Slot& slotFor(std::uint64_t hash, auto isWanted) {
        std::size_t at = hash >> (64 - std::countr_zero(slots_.size()));
        while (slots_[at].row != unused && !(slots_[at].hash == hash && isWanted(slots_[at].row))) {
            at = (at + 1) & (slots_.size() - 1);
        }
        return slots_[at];
    }

    void grow(std::size_t groups) {
        for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(std::bit_ceil(4 * groups + 16)))) {
            if (slot.row != unused) {
                slotFor(slot.hash, [](Index /*other*/) { return false; }) = slot;
            }
        }
    }

    const T* values_;
    Index length_;
    std::vector<Slot> slots_;
};

}  // namespace

Tensor orderKeys(const Tensor& tensor) {
    Tensor keys(DType::Int64, tensor.shape());
    if (tensor.dtype() == DType::String) {
        writeRanks(tensor.values<std::string>(), keys.mutableValues<Index>());
    } else {
        const Tensor wide = widen(tensor);
        dispatch(wideRealTypes, wide.dtype(), [&]<class T>() {
            parallelFor(wide.count(), 1, [&](Index begin, Index end) {
                std::ranges::transform(wide.values<T>().subspan(begin, end - begin), keys.mutableData<Index>() + begin,
                                       [](T value) { return orderKey(value); });
            });
        });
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
    dispatch(wideRealTypes, wide.dtype(), [&]<class T>() {
        parallelFor(rows, 2 * length + 50 * count, [&](Index begin, Index end) {
            ExtremeFinder<T> finder(length, extreme);
            const T* values = wide.data<T>();
            for (Index row = begin; row < end; ++row) {
                finder.find(values + row * length, std::span(positions).subspan(row * count, count));
            }
        });
    });
    return positions;
}

Indices sortedRows(const Tensor& matrix) {
    const Index count = matrix.dim(0);
    const Index width = matrix.dim(1);
    const Index* values = matrix.data<Index>();
    requireMemory(checkedMultiply(count, 2 * sizeof(Index)));
    Indices order(count);
    std::iota(order.begin(), order.end(), 0);
    const auto precedes = [=](Index a, Index b) {
        return std::lexicographical_compare(values + a * width, values + (a + 1) * width, values + b * width,
                                            values + (b + 1) * width);
    };
    // The rows are mostly those of one or two sparse tensors, each in order.
    if (const auto second = std::is_sorted_until(order.begin(), order.end(), precedes);
        std::is_sorted(second, order.end(), precedes)) {
        std::inplace_merge(order.begin(), second, order.end(), precedes);
        return order;
    }
    const int digitBits = std::clamp<int>(std::bit_width(order.size()), 4, 11);
    const Index radix = Index{1} << digitBits;
    Indices spare(count);
    for (Index column = width - 1; column >= 0; --column) {
        Index least = values[column];
        Index greatest = least;
        for (Index row = 0; row < count; ++row) {
            least = std::min(least, values[row * width + column]);
            greatest = std::max(greatest, values[row * width + column]);
        }
        const int bits = std::bit_width(static_cast<std::uint64_t>(greatest - least));
        for (int shift = 0; shift < bits; shift += digitBits) {
            sortByDigit(order, spare, radix, [=](Index row) {
                return static_cast<std::uint64_t>(values[row * width + column] - least) >> shift & (radix - 1);
            });
        }
    }
    return order;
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
