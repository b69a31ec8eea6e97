#include "core/kernels/rows.h"

#include "core/base/parallel.h"
#include "core/kernels/cast.h"
#include "core/kernels/element_size.h"
#include "core/tensor/dispatch.h"

#include <cstring>

namespace tensorscope::kernels {
namespace {

/// From a source that is larger than this, rows are asked for early.
constexpr Index cachedBytes = 1 << 20;

using RowCopier = void (*)(std::byte* target, std::span<const std::byte> source, std::span<const Index> rows,
                           Index rowBytes);

/// With a `fixedBytes` other than 0, no copy calls the library.
template <Index fixedBytes>
void copyPlainRows(std::byte* target, std::span<const std::byte> source, std::span<const Index> rows, Index rowBytes) {
    const Index bytes = fixedBytes > 0 ? fixedBytes : rowBytes;
    const auto placeOf = [&](Index row) { return source.data() + std::max<Index>(row, 0) * bytes; };
    const std::size_t ahead = std::ssize(source) > cachedBytes ? 32 : rows.size();
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const Index row = rows[i];
        if (i + ahead < rows.size()) {
            __builtin_prefetch(placeOf(rows[i + ahead]));
        }
        if constexpr (fixedBytes > 0) {
            // No processor could predict a branch on which rows are there.
            static constexpr std::array<std::byte, fixedBytes> zeros{};
            const std::array choices{zeros.data(), placeOf(row)};
            std::memcpy(target, choices[row != noRow], bytes);
        } else if (row == noRow) {
            std::memset(target, 0, bytes);
        } else {
            std::memcpy(target, placeOf(row), bytes);
        }
        target += bytes;
    }
}

void copyObjectRows(Tensor target, const Tensor& source, Index offset, std::span<const Index> rows, Index length) {
    for (Index i = 0; i < std::ssize(rows); ++i) {
        if (rows[i] != noRow) {
            copyElements(target, i * length, source, offset + rows[i] * length, length);
        }
    }
}

RowCopier copierFor(Index rowBytes) {
    switch (rowBytes) {
        case 4:
            return copyPlainRows<4>;
        case 8:
            return copyPlainRows<8>;
        case 12:
            return copyPlainRows<12>;
        case 16:
            return copyPlainRows<16>;
        default:
            return copyPlainRows<0>;
    }
}

/// The updates whose rows lie in [firstRow, endRow).
struct Updates {
    std::span<const Index> rows;
    Index length;
    bool isSingle;
    Index firstRow;
    Index endRow;
};

template <class T, class Operation>
void updateRows(T* target, const T* values, Updates updates, Operation operation) {
    const auto [rows, length, isSingle, firstRow, endRow] = updates;
    const Index step = isSingle ? 0 : 1;
    for (Index i = 0; i < std::ssize(rows); ++i) {
        const Index row = rows[i];
        if (row < firstRow || row >= endRow) {
            continue;
        }
        if (length == 1) {
            target[row] = operation(target[row], values[i * step]);
            continue;
        }
        T* __restrict out = target + row * length;
        const T* __restrict in = values + i * step * length;
        for (Index j = 0; j < (isSingle ? length : 0); ++j) {
            out[j] = operation(out[j], *in);
        }
        for (Index j = 0; j < (isSingle ? 0 : length); ++j) {
            out[j] = operation(out[j], in[j]);
        }
    }
}

template <class T>
T quotient(T a, T b) {
    if constexpr (std::is_integral_v<T> && std::is_signed_v<T>) {
        return b == -1 ? -a : a / b;  // the lowest value over -1 would trap
    } else {
        return a / b;
    }
}

template <class T>
void combineNumbers(T* target, const T* values, const Updates& updates, Combine combine) {
    if (combine == Combine::Add) {
        updateRows(target, values, updates, std::plus<T>());
    } else if (combine == Combine::Subtract) {
        updateRows(target, values, updates, std::minus<T>());
    } else if (combine == Combine::Multiply) {
        updateRows(target, values, updates, std::multiplies<T>());
    } else if (combine == Combine::Divide) {
        updateRows(target, values, updates, [](T a, T b) { return quotient(a, b); });
    } else if constexpr (isComplexType<T>) {
        fail("complex numbers have no order");
    } else if (combine == Combine::Min) {
        updateRows(target, values, updates, [](T a, T b) { return b < a ? b : a; });
    } else {
        updateRows(target, values, updates, [](T a, T b) { return a < b ? b : a; });
    }
}

void assignRows(Tensor& target, const Tensor& values, const Updates& updates) {
    dispatchToCopy(target.dtype(), [&]<class T>() {
        updateRows(reinterpret_cast<T*>(target.mutableBytes()), reinterpret_cast<const T*>(values.bytes()), updates,
                   [](const T& /*old*/, const T& value) { return value; });
    });
}

void applyUpdates(Tensor& target, const Tensor& values, const Updates& updates, Combine combine) {
    if (combine == Combine::Assign) {
        assignRows(target, values, updates);
    } else if (combine == Combine::Add && target.dtype() == DType::String) {
        updateRows(target.mutableData<std::string>(), values.data<std::string>(), updates,
                   [](std::string& text, const std::string& more) { return std::move(text) + more; });
    } else {
        dispatch(wideNumberTypes, target.dtype(),
                 [&]<class T>() { combineNumbers(target.mutableData<T>(), values.data<T>(), updates, combine); });
    }
}

/// Each worker reads all the updates and owns a range of the rows, so updates to one row keep their order.
void shareRows(Index rows, Index length, Index updates, Callback<void(Index, Index)> work) {
    constexpr Index shortestSharedRow = 16;
    const Index shares = length < shortestSharedRow ? 1 : threadCount();
    parallelFor(shares, updates * length / shares,
                [&](Index begin, Index end) { work(rows * begin / shares, rows * end / shares); });
}

void requireNoZero(const Tensor& divisors) {
    dispatch(wideIntegerTypes, divisors.dtype(), [&]<class T>() {
        require(std::ranges::count(divisors.values<T>(), T{0}) == 0, "an integer is divided by zero");
    });
}

}  // namespace

Tensor takeRows(const Tensor& source, const RowLayout& layout, std::span<const Index> rows, const Shape& shape,
                Index batches) {
    Tensor result(source.dtype(), shape);
    if (result.count() == 0) {
        return result;
    }
    const Index count = std::ssize(rows) / batches;
    const Index length = layout.length;
    const Index elementBytes = sizeOf(source.dtype());
    const RowCopier copyRows = isPlain(source.dtype()) ? copierFor(length * elementBytes) : nullptr;
    parallelFor(layout.blocks * count, length + 2, [&](Index begin, Index end) {
        while (begin < end) {
            const Index block = begin / count;
            const Index batch = batches == 1 ? 0 : block / (layout.blocks / batches);
            const std::span<const Index> listed =
                rows.subspan(batch * count + begin % count, std::min(count - begin % count, end - begin));
            const Index to = begin * length;
            const Index from = block * layout.rows * length;
            if (copyRows != nullptr) {
                const std::span choices(source.bytes() + from * elementBytes, layout.rows * length * elementBytes);
                copyRows(result.mutableBytes() + to * elementBytes, choices, listed, length * elementBytes);
            } else {
                copyObjectRows(result.part(to, {result.count() - to}), source, from, listed, length);
            }
            begin += std::ssize(listed);
        }
    });
    return result;
}

void combineRows(Tensor& target, std::span<const Index> rows, Index length, const Tensor& updates, Combine combine) {
    require(target.dtype() == updates.dtype(), "{} values cannot update {} ones", updates.dtype(), target.dtype());
    if (target.count() == 0 || rows.empty()) {
        return;
    }
    const DType wideType = target.dtype() == DType::Bool ? DType::Int32 : widened(target.dtype());
    if (combine != Combine::Assign && wideType != target.dtype()) {
        Tensor wide = cast(target, wideType);
        combineRows(wide, rows, length, cast(updates, wideType), combine);
        copyElements(target, 0, cast(wide, target.dtype()), 0, target.count());
        return;
    }
    if (combine == Combine::Divide && isInteger(wideType)) {
        requireNoZero(updates);
    }
    shareRows(target.count() / length, length, std::ssize(rows), [&](Index firstRow, Index endRow) {
        applyUpdates(target, updates, {rows, length, updates.count() == 1, firstRow, endRow}, combine);
    });
}

void addScaledRows(Tensor& target, std::span<const Index> targets, const Tensor& source, std::span<const Index> sources,
                   const Tensor& factors) {
    const Index length = target.dim(1);
    dispatch(wideNumberTypes, target.dtype(), [&]<class T>() {
        T* const sums = target.mutableData<T>();
        const T* const terms = source.data<T>();
        const std::span<const T> scales = factors.values<T>();
        shareRows(target.dim(0), length, std::ssize(targets), [&](Index firstRow, Index endRow) {
            for (std::size_t i = 0; i < targets.size(); ++i) {
                if (targets[i] >= firstRow && targets[i] < endRow) {
                    const T* in = terms + sources[i] * length;
                    T* out = sums + targets[i] * length;
                    std::transform(in, in + length, out, out,
                                   [scale = scales[i]](T term, T sum) { return sum + scale * term; });
                }
            }
        });
    });
}

}  // namespace tensorscope::kernels
