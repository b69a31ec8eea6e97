#pragma once

#include "core/base/callback.h"
#include "core/tensor/tensor.h"

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace tensorscope {

namespace kernels {
struct ElementOp;
}

/// A float32 vector that can be changed in place. Copies, and the Tensor that it came from, share its memory until
/// one of them changes. A bad index or a length that does not match throws an Error and changes nothing.
class Tensor1D {
public:
    /// Whether a table in text is the matrix itself or its transpose.
    enum class Layout { Rows, Transposed };

    /// Zeros.
    explicit Tensor1D(Index size = 0);
    Tensor1D(std::initializer_list<float> values);
    /// The values of any real tensor, in row-major order.
    explicit Tensor1D(const Tensor& tensor);

    Index size() const { return values_.count(); }
    std::span<const float> values() const { return values_.values<float>(); }
    const Tensor& tensor() const { return values_; }
    Tensor reshaped(const Shape& shape) const { return values_.reshaped(shape); }
    /// With memory of its own from the start.
    Tensor1D copy() const { return Tensor1D(values_.clone()); }

    float get(Index index) const;
    Tensor1D& set(Index index, float value);
    Tensor1D& addAt(Index index, float value) { return set(index, get(index) + value); }

    Tensor1D& operator+=(const Tensor1D& other);
    Tensor1D& operator-=(const Tensor1D& other);
    Tensor1D& operator*=(const Tensor1D& other);
    Tensor1D& operator/=(const Tensor1D& other);
    Tensor1D& operator+=(float number);
    Tensor1D& operator-=(float number);
    Tensor1D& operator*=(float number);
    Tensor1D& operator/=(float number);
    Tensor1D& square();
    Tensor1D& sqrt();

    Tensor1D& fill(float value);
    /// Uniform values from `low` up to `high`: those of the initializer RandomUniform with that seed.
    Tensor1D& randomize(Index seed, float low = 0, float high = 1);
    /// `old` may be NaN.
    Tensor1D& replace(float old, float fresh);
    Tensor1D& apply(Callback<float(float)> function);

    float sum() const;
    float sumAbs() const;
    float sumSqr() const;
    /// These two are NaN without values. The standard deviation is the population's.
    float mean() const;
    float standardDeviation() const;
    /// A matrix with a row for each of these values, and a column for each of the other's.
    Tensor outer(const Tensor1D& other) const;

    /// The index of the first.
    std::optional<Index> findNan() const;
    /// The same length, and no two values further apart than `tolerance`. NaN equals NaN.
    bool equals(const Tensor1D& other, float tolerance = 0) const;

    /// The values as a matrix with that many rows: commas between numbers, a line for each row, and all digits.
    std::string toText(Index rows = 1, Layout layout = Layout::Rows) const;
    /// Reads such a table. Spaces, tabs and semicolons separate numbers too.
    static Tensor1D fromText(std::string_view text, Layout layout = Layout::Rows);

    /// In the tensor format that the extension names, such as .t1d or .npy.
    void save(const std::string& path) const;
    /// From any file that holds one tensor.
    static Tensor1D load(const std::string& path);

private:
    Tensor1D& combine(const kernels::ElementOp& op, const Tensor1D& other);
    Tensor1D& combine(const kernels::ElementOp& op, float number);
    std::span<float> ownValues();

    Tensor values_;
};

}  // namespace tensorscope
