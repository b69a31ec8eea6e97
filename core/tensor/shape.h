#pragma once

#include <fmt/format.h>

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tensorscope {

using Index = std::int64_t;
using Indices = std::vector<Index>;

inline constexpr Index unknownSize = -1;
inline constexpr int maxRank = 16;

/// The sizes of a tensor's axes. In shape inference a size, or the rank, may be unknown; a Tensor's shape is
/// always complete. One type serves both, so that a shape rule is written once. Bad axes throw an Error.
class Shape {
public:
    /// A scalar.
    Shape() = default;
    /// Each size is at least 0, or unknownSize.
    Shape(std::initializer_list<Index> sizes);
    explicit Shape(std::span<const Index> sizes);
    static Shape unknown();
    /// `rank` axes of unknown size; an unknown rank if `rank` is negative.
    static Shape ofRank(Index rank);

    bool hasRank() const { return rank_ >= 0; }
    /// -1 when unknown.
    int rank() const { return rank_; }
    /// The rank and every size are known.
    bool isComplete() const;

    /// A negative axis counts from the end. Gives unknownSize when the rank is unknown.
    Index operator[](Index axis) const { return axis >= 0 && axis < rank_ ? sizes_[axis] : sizeOfUnusualAxis(axis); }
    /// The number of elements, or unknownSize. Throws if it overflows.
    Index count() const;
    /// The product of the sizes of axes [begin, end), or unknownSize.
    Index count(int begin, int end) const;
    /// Elements between neighbours along each axis, row-major. The shape must be complete.
    Indices strides() const;

    /// Turns a possibly negative axis into one in [0, rank). The rank must be known.
    int axis(Index axis) const;
    /// These three leave an unknown rank unknown. A negative axis counts from the end.
    void set(Index axis, Index size);
    void erase(Index axis);
    void insert(Index axis, Index size);  // -1 appends
    void append(Index size) { insert(-1, size); }

    /// Axes [begin, end), where negative numbers count from the end.
    Shape slice(int begin, int end) const;
    Shape from(int begin) const;
    /// This shape, given that it has that rank. Throws if it has another.
    Shape withRank(int rank) const;
    Shape withRankAtLeast(int rank) const;

    std::span<const Index> sizes() const { return {begin(), end()}; }
    const Index* begin() const { return sizes_.data(); }
    const Index* end() const { return sizes_.data() + (rank_ > 0 ? rank_ : 0); }

    /// "[2, ?, 3]", or "?" for an unknown rank.
    std::string text() const;
    bool operator==(const Shape& other) const;

private:
    Index sizeOfUnusualAxis(Index axis) const;

    int rank_ = 0;
    std::array<Index, maxRank> sizes_{};
};

/// The axes of `a`, then those of `b`.
Shape operator+(const Shape& a, const Shape& b);

/// Whether both could describe one tensor.
bool compatible(const Shape& a, const Shape& b);
/// All that is known of a tensor that both describe. Throws, quoting both, if they conflict.
Shape merge(const Shape& a, const Shape& b);
Index mergeSizes(Index a, Index b);
/// What is known of a tensor that one or the other describes.
Shape either(const Shape& a, const Shape& b);
/// NumPy's broadcasting. Throws, quoting both, if they conflict.
Shape broadcast(const Shape& a, const Shape& b);

/// Arithmetic that keeps unknownSize unknown, and throws on overflow.
Index addSizes(Index a, Index b);
Index multiplySizes(Index a, Index b);

}  // namespace tensorscope

template <>
struct fmt::formatter<tensorscope::Shape> : formatter<string_view> {
    format_context::iterator format(const tensorscope::Shape& shape, format_context& context) const;
};
