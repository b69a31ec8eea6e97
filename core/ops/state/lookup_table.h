#pragma once

#include "core/graph/state.h"
#include "core/ops/state/key_rows.h"

namespace tensorscope {

/// Keys and their values, each of one dtype and shape.
class LookupTable final : public Resource {
public:
    struct Layout {
        DType keyType;
        DType valueType;
        Shape keyShape = {};
        Shape valueShape = {};
        /// Else it is filled once, and cannot be read before.
        bool isMutable = false;
    };

    explicit LookupTable(const Layout& layout);

    std::unique_ptr<Resource> clone() const override { return std::make_unique<LookupTable>(*this); }
    const Layout& layout() const { return layout_; }
    Index size() const { return rows_.size(); }

    /// A dense table marks its free buckets with such keys, so they occur in checkpoints and cannot be used.
    void reserveKey(const Tensor& key);

    /// `fallback` is one value for all the missing keys, or a value for each key.
    Tensor find(const Tensor& keys, const Tensor& fallback) const;
    void insert(const Tensor& keys, const Tensor& values);
    void remove(const Tensor& keys);
    /// Replaces a mutable table's contents, or fills another for the first time.
    void load(const Tensor& keys, const Tensor& values);
    /// The keys and their values, in the order of their first insertion.
    std::pair<Tensor, Tensor> contents() const;

private:
    /// The shape of `keys` without the axes of each key. Throws if they do not fit the table.
    Shape batchOf(const Tensor& keys) const;
    /// Gives each key's position, and bytes that are equal only for equal keys.
    void forEachKey(const Tensor& keys, Callback<void(Index, std::string_view)> visit) const;
    void requireValues(const Tensor& values, const Shape& batch) const;
    void requireUsable(std::string_view key) const;
    void put(std::string_view key, const Tensor& keys, const Tensor& values, Index position);

    Layout layout_;
    bool isLoaded_ = false;
    std::vector<std::string> reservedKeys_;
    /// Where each entry lies in the two vectors, of which `usedRows_` rows are or were in use.
    KeyRows rows_;
    Tensor keys_;
    Tensor values_;
    Index usedRows_ = 0;
};

}  // namespace tensorscope
