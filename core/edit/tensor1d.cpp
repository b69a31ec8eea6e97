#include "core/edit/tensor1d.h"

#include "core/analysis/comparison.h"
#include "core/base/error.h"
#include "core/base/progress.h"
#include "core/base/text.h"
#include "core/expression/expression.h"
#include "core/formats/input_value.h"
#include "core/formats/tensors/number_text.h"
#include "core/formats/tensors/tensor_files.h"
#include "core/kernels/cast.h"
#include "core/kernels/element_ops.h"
#include "core/kernels/matmul.h"
#include "core/kernels/reduce.h"
#include "core/tensor/value_text.h"

#include <cmath>

namespace tensorscope {
namespace {

namespace element = kernels::element;

float sumOf(const Tensor& values) {
    return kernels::reduceAll(kernels::Reduction::Sum, values).only<float>();
}

Tensor laidOut(const Tensor& matrix, Tensor1D::Layout layout) {
    return layout == Tensor1D::Layout::Rows ? matrix : kernels::transposeMatrices(matrix);
}

void appendNumbers(std::string line, std::vector<float>& values) {
    std::ranges::replace_if(line, [](char c) { return c == ',' || c == ';' || c == '\t' || c == '\r'; }, ' ');
    for (const std::string_view word : split(line, ' ')) {
        if (const std::optional<float> value = parseFloat(word)) {
            values.push_back(*value);
        } else if (!word.empty()) {
            fail("'{}' is not a float32 number", excerpt(word));
        }
    }
}

}  // namespace

Tensor1D::Tensor1D(Index size) {
    require(size >= 0, "a vector cannot have {} values", size);
    values_ = Tensor::zeros(DType::Float32, {size});
}

Tensor1D::Tensor1D(std::initializer_list<float> values) : values_(Tensor::vector<float>(values)) {}

Tensor1D::Tensor1D(const Tensor& tensor) {
    require(isPlain(tensor.dtype()) && !isComplex(tensor.dtype()), "{} values are no real numbers", tensor.dtype());
    values_ = kernels::cast(tensor, DType::Float32).reshaped({tensor.count()});
}

float Tensor1D::get(Index index) const {
    require(index >= 0 && index < size(), "index {} is outside a vector of {} values", index, size());
    return values()[index];
}

Tensor1D& Tensor1D::set(Index index, float value) {
    get(index);  // checks the index
    ownValues()[index] = value;
    return *this;
}

Tensor1D& Tensor1D::operator+=(const Tensor1D& other) {
    return combine(element::add, other);
}

Tensor1D& Tensor1D::operator-=(const Tensor1D& other) {
    return combine(element::subtract, other);
}

Tensor1D& Tensor1D::operator*=(const Tensor1D& other) {
    return combine(element::multiply, other);
}

Tensor1D& Tensor1D::operator/=(const Tensor1D& other) {
    return combine(element::divide, other);
}

Tensor1D& Tensor1D::operator+=(float number) {
    return combine(element::add, number);
}

Tensor1D& Tensor1D::operator-=(float number) {
    return combine(element::subtract, number);
}

Tensor1D& Tensor1D::operator*=(float number) {
    return combine(element::multiply, number);
}

Tensor1D& Tensor1D::operator/=(float number) {
    return combine(element::divide, number);
}

Tensor1D& Tensor1D::square() {
    values_ = kernels::apply(element::square, std::move(values_));
    return *this;
}

Tensor1D& Tensor1D::sqrt() {
    values_ = kernels::apply(element::sqrt, std::move(values_));
    return *this;
}

Tensor1D& Tensor1D::fill(float value) {
    std::ranges::fill(ownValues(), value);
    return *this;
}

Tensor1D& Tensor1D::randomize(Index seed, float low, float high) {
    Progress progress;
    values_ = evaluate(fmt::format("random_uniform({}, {}, {}, {})", size(), low, high, seed), {}, progress);
    return *this;
}

Tensor1D& Tensor1D::replace(float old, float fresh) {
    return apply([&](float value) { return value == old || (std::isnan(value) && std::isnan(old)) ? fresh : value; });
}

Tensor1D& Tensor1D::apply(Callback<float(float)> function) {
    for (float& value : ownValues()) {
        value = function(value);
    }
    return *this;
}

float Tensor1D::sum() const {
    return sumOf(values_);
}

float Tensor1D::sumAbs() const {
    return sumOf(kernels::apply(element::abs, values_));
}

float Tensor1D::sumSqr() const {
    return sumOf(kernels::apply(element::square, values_));
}

float Tensor1D::mean() const {
    return sum() / static_cast<float>(size());
}

float Tensor1D::standardDeviation() const {
    const float squares = sumOf(kernels::apply(element::squaredDifference, values_, Tensor::scalar(mean())));
    return std::sqrt(squares / static_cast<float>(size()));
}

Tensor Tensor1D::outer(const Tensor1D& other) const {
    return kernels::apply(element::multiply, reshaped({size(), 1}), other.values_);
}

std::optional<Index> Tensor1D::findNan() const {
    const std::span<const float> all = values();
    const auto found = std::ranges::find_if(all, [](float value) { return std::isnan(value); });
    return found != all.end() ? std::optional(found - all.begin()) : std::nullopt;
}

bool Tensor1D::equals(const Tensor1D& other, float tolerance) const {
    return describeMismatch(values_, other.values_, {.relative = 0, .absolute = tolerance}).empty();
}

std::string Tensor1D::toText(Index rows, Layout layout) const {
    require(rows > 0 && size() % rows == 0, "{} values do not make {} rows", size(), rows);
    const Tensor table = laidOut(reshaped({rows, size() / rows}), layout);
    std::string text;
    for (Index i = 0; i < size(); ++i) {
        text += elementText(table, i) + ((i + 1) % table.dim(1) == 0 ? '\n' : ',');
    }
    return text;
}

Tensor1D Tensor1D::fromText(std::string_view text, Layout layout) {
    std::vector<float> values;
    Index rows = 0;
    Index columns = 0;
    for (const std::string_view line : split(text, '\n')) {
        appendNumbers(std::string(line), values);
        if (const Index count = std::ssize(values) - rows * columns; count > 0) {
            require(rows == 0 || count == columns, "row {} has {} values, but the first has {}", rows + 1, count,
                    columns);
            columns = count;
            ++rows;
        }
    }
    return Tensor1D(laidOut(Tensor::of({rows, columns}, values), layout));
}

void Tensor1D::save(const std::string& path) const {
    Progress progress;
    writeTensors(path, std::array{NamedTensor{"values", values_}}, OnLoss::Refuse, progress);
}

Tensor1D Tensor1D::load(const std::string& path) {
    Progress progress;
    return Tensor1D(fileValue(path, {.name = "values", .tensor = {}}, progress));
}

Tensor1D& Tensor1D::combine(const kernels::ElementOp& op, const Tensor1D& other) {
    require(other.size() == size(), "the vectors have {} and {} values", size(), other.size());
    Tensor operand = other.values_;  // `other` may be this one
    values_ = kernels::apply(op, std::move(values_), std::move(operand));
    return *this;
}

Tensor1D& Tensor1D::combine(const kernels::ElementOp& op, float number) {
    values_ = kernels::apply(op, std::move(values_), Tensor::scalar(number));
    return *this;
}

std::span<float> Tensor1D::ownValues() {
    if (!values_.isSoleOwner()) {
        values_ = values_.clone();
    }
    return values_.mutableValues<float>();
}

}  // namespace tensorscope
