#include "core/ops/state/lookup_table.h"

#include "core/base/checked_math.h"
#include "core/base/memory.h"
#include "core/base/parallel.h"
#include "core/kernels/elementwise.h"
#include "core/kernels/rows.h"
#include "core/tensor/value_text.h"

namespace tensorscope {
namespace {

constexpr Index bytesPerEntry = 80;

/// Gives `rows` room for `count` rows of `length` elements, in memory that no copy of the table shares.
void makeRoom(Tensor& rows, Index count, Index length) {
    const Index needed = checkedMultiply(count, length);
    if (needed > rows.count() || !rows.isSoleOwner()) {
        Tensor larger =
            Tensor::zeros(rows.dtype(), {needed > rows.count() ? std::max(needed, 2 * rows.count()) : rows.count()});
        copyElements(larger, 0, rows, 0, rows.count());
        rows = std::move(larger);
    }
}

Tensor rowsAt(const Tensor& all, std::span<const Index> rows, const Shape& each) {
    const Index length = each.count();
    return kernels::takeRows(all, {.rows = all.count() / std::max<Index>(length, 1), .length = length}, rows,
                             Shape{std::ssize(rows)} + each);
}

bool sameElements(const Tensor& a, const Tensor& b) {
    if (a.dtype() == DType::String) {
        return std::ranges::equal(a.values<std::string>(), b.values<std::string>());
    }
    return std::equal(a.bytes(), a.bytes() + a.byteCount(), b.bytes());
}

}  // namespace

LookupTable::LookupTable(const Layout& layout)
    : layout_(layout), keys_(layout.keyType, {0}), values_(layout.valueType, {0}) {
    require(isInteger(layout.keyType) || layout.keyType == DType::String, "a table's keys cannot be {}",
            layout.keyType);
    require(layout.keyShape.count() > 0, "a table's keys cannot have the shape {}", layout.keyShape);
    require(layout.valueShape.isComplete(), "a table's values cannot have the shape {}", layout.valueShape);
}

Shape LookupTable::batchOf(const Tensor& keys) const {
    const int batchRank = keys.rank() - layout_.keyShape.rank();
    require(keys.dtype() == layout_.keyType && batchRank >= 0 && keys.shape().from(batchRank) == layout_.keyShape,
            "each of the table's keys is {} {}, but these are {} {}", layout_.keyType, layout_.keyShape, keys.dtype(),
            keys.shape());
    return keys.shape().slice(0, batchRank);
}

void LookupTable::forEachKey(const Tensor& keys, Callback<void(Index, std::string_view)> visit) const {
    const Index length = layout_.keyShape.count();
    const Index width = length * sizeOf(keys.dtype());
    std::string bytes;
    for (Index i = 0, count = keys.count() / length; i < count; ++i) {
        if (keys.dtype() != DType::String) {
            visit(i, {reinterpret_cast<const char*>(keys.bytes()) + i * width, static_cast<std::size_t>(width)});
        } else if (length == 1) {
            visit(i, keys.data<std::string>()[i]);
        } else {
            bytes.clear();
            for (const std::string& part : keys.values<std::string>().subspan(i * length, length)) {
                bytes.append(std::to_string(part.size())).append(":").append(part);
            }
            visit(i, bytes);
        }
    }
}

void LookupTable::reserveKey(const Tensor& key) {
    batchOf(key).withRank(0);
    forEachKey(key, [&](Index, std::string_view bytes) {
        requireUsable(bytes);
        reservedKeys_.emplace_back(bytes);
    });
}

void LookupTable::requireUsable(std::string_view key) const {
    require(std::ranges::count(reservedKeys_, key) == 0,
            "the table's empty_key and deleted_key cannot be used as keys");
}

Tensor LookupTable::find(const Tensor& keys, const Tensor& fallback) const {
    require(isLoaded_ || layout_.isMutable, "the table is not initialized: run the initializers (--init)");
    const Shape batch = batchOf(keys);
    const bool isShared = fallback.shape() == layout_.valueShape;
    require(fallback.dtype() == layout_.valueType && (isShared || fallback.shape() == batch + layout_.valueShape),
            "each of the table's values is {} {}, but the default is {} {}", layout_.valueType, layout_.valueShape,
            fallback.dtype(), fallback.shape());
    if (!reservedKeys_.empty()) {
        forEachKey(keys, [&](Index, std::string_view key) { requireUsable(key); });
    }
    constexpr Index keyCost = 50;
    const Index keyLength = layout_.keyShape.count();
    Tensor found(DType::Int64, batch);
    const std::span<Index> rows = found.mutableValues<Index>();
    Tensor isFound(DType::Bool, batch + Shape(Indices(layout_.valueShape.rank(), 1)));
    parallelFor(std::ssize(rows), keyCost, [&, flags = isFound.mutableData<bool>()](Index begin, Index end) {
        forEachKey(keys.part(begin * keyLength, {(end - begin) * keyLength}), [&](Index i, std::string_view key) {
            rows[begin + i] = rows_.find(key);
            flags[begin + i] = rows[begin + i] != kernels::noRow;
        });
    });
    return kernels::select(isFound, rowsAt(values_, rows, layout_.valueShape).reshaped(batch + layout_.valueShape),
                           fallback);
}

void LookupTable::put(std::string_view key, const Tensor& keys, const Tensor& values, Index position) {
    const Index keyLength = layout_.keyShape.count();
    const Index length = layout_.valueShape.count();
    makeRoom(keys_, usedRows_ + 1, keyLength);
    makeRoom(values_, usedRows_ + 1, length);
    const Index row = rows_.insert(key, usedRows_);
    const bool isNew = row == usedRows_;
    usedRows_ += isNew ? 1 : 0;
    if (!isNew && !layout_.isMutable &&
        !sameElements(values_.part(row * length, {length}), values.part(position * length, {length}))) {
        fail("the key '{}' is given two different values", elementText(keys, position));
    }
    copyElements(keys_, row * keyLength, keys, position * keyLength, keyLength);
    copyElements(values_, row * length, values, position * length, length);
}

void LookupTable::insert(const Tensor& keys, const Tensor& values) {
    require(layout_.isMutable, "the table cannot be changed");
    requireValues(values, batchOf(keys));
    forEachKey(keys, [&](Index i, std::string_view key) {
        requireUsable(key);
        put(key, keys, values, i);
    });
}

void LookupTable::requireValues(const Tensor& values, const Shape& batch) const {
    require(values.dtype() == layout_.valueType && values.shape() == batch + layout_.valueShape,
            "the values for these keys must be {} {}, but are {} {}", layout_.valueType, batch + layout_.valueShape,
            values.dtype(), values.shape());
    requireMemory(checkedMultiply(batch.count(), bytesPerEntry));
}

void LookupTable::remove(const Tensor& keys) {
    require(layout_.isMutable, "the table cannot be changed");
    batchOf(keys);
    forEachKey(keys, [&](Index, std::string_view key) {
        requireUsable(key);
        rows_.erase(key);
    });
}

void LookupTable::load(const Tensor& keys, const Tensor& values) {
    requireValues(values, batchOf(keys));
    LookupTable loaded(layout_);
    loaded.reservedKeys_ = reservedKeys_;
    forEachKey(keys, [&](Index i, std::string_view key) {
        if (std::ranges::count(reservedKeys_, key) == 0) {
            loaded.put(key, keys, values, i);
        }
    });
    require(!isLoaded_ || layout_.isMutable || loaded.size() == size(),
            "the table is already initialized, with other contents");
    loaded.isLoaded_ = true;
    *this = std::move(loaded);
}

std::pair<Tensor, Tensor> LookupTable::contents() const {
    Indices rows = rows_.rows();
    std::ranges::sort(rows);
    return {rowsAt(keys_, rows, layout_.keyShape), rowsAt(values_, rows, layout_.valueShape)};
}

}  // namespace tensorscope
