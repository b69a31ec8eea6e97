#pragma once

#include "core/tensor/tensor.h"

#include <map>
#include <span>
#include <string_view>

namespace tensorscope::kernels {

enum class UpdateRule {
    GradientDescent,
    Momentum,
    KerasMomentum,
    Adagrad,
    Adadelta,
    RmsProp,
    CenteredRmsProp,
    Adam,
    // These compare values, so they take no complex ones.
    AmsGrad,
    AdaMax,
    ProximalGradientDescent,
    ProximalAdagrad,
    AdagradDualAveraging,
    Ftrl,
    AddSign,
    PowerSign,
};

/// An op's scalar inputs and its flags, under its names for them. One that is absent counts as 0.
using Hyperparameters = std::map<std::string_view, Tensor>;

/// One step, in place. `variables` are the variable and then the rule's slots, all of the gradient's dtype. Row i
/// of the gradient applies to their row rows[i], in order. The caller has checked the shapes and the rows.
void applyUpdate(UpdateRule rule, const Hyperparameters& hyperparameters, std::span<Tensor* const> variables,
                 const Tensor& gradient, std::span<const Index> rows);

}  // namespace tensorscope::kernels
