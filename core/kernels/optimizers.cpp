#include "core/kernels/optimizers.h"

#include "core/base/parallel.h"
#include "core/kernels/cast.h"
#include "core/tensor/dispatch.h"

#include <cmath>
#include <utility>

namespace tensorscope::kernels {
namespace {

/// One step's operands.
template <class T>
class Step {
public:
    Step(const Hyperparameters& hyperparameters, std::span<Tensor> variables, const Tensor& gradient,
         std::span<const Index> rows)
        : hyperparameters_(hyperparameters), gradient_(gradient.values<T>()), rows_(rows) {
        std::ranges::transform(variables, variables_.begin(), [](Tensor& each) { return each.mutableData<T>(); });
    }

    T operator[](std::string_view name) const {
        const auto found = hyperparameters_.find(name);
        return found == hyperparameters_.end() ? T{} : cast(found->second, dtypeOf<T>).template only<T>();
    }
    bool flag(std::string_view name) const { return (*this)[name] != T{}; }

    /// Calls `update(gradient, variable, slots...)` on each element, with that many slots.
    template <std::size_t Slots, class Update>
    void forEach(const Update& update) const {
        forEachRun([&](const Pointers& variables, const T* gradient, Index count) {
            updateRun(update, variables, gradient, count, std::make_index_sequence<Slots + 1>());
        });
    }

    /// The same with a flag as the first argument. A loop that had to test it would not be vectorized.
    template <std::size_t Slots, class Update>
    void forEachWith(std::string_view flagName, const Update& update) const {
        if (flag(flagName)) {
            forEach<Slots>([=](T g, auto&... variables) { update(true, g, variables...); });
        } else {
            forEach<Slots>([=](T g, auto&... variables) { update(false, g, variables...); });
        }
    }

private:
    using Pointers = std::array<T*, 4>;

    template <class Update, std::size_t... Each>
    static void updateRun(const Update& shared, Pointers variables, const T* gradient, Index count,
                          std::index_sequence<Each...> /*each*/) {
        const Update update = shared;  // no store can reach a local copy, so its settings stay in registers
#pragma GCC ivdep
        for (Index i = 0; i < count; ++i) {
            update(gradient[i], variables[Each][i]...);
        }
    }

    /// Rows may repeat, so the workers share out columns.
    void forEachRun(Callback<void(const Pointers&, const T*, Index)> visit) const {
        const Index length = rows_.empty() ? 0 : std::ssize(gradient_) / std::ssize(rows_);
        parallelFor(length, 8 * std::ssize(rows_), [&](Index begin, Index end) {
            for (Index i = 0; i < std::ssize(rows_); ++i) {
                Pointers run = variables_;
                for (T*& variable : run) {
                    variable += variable != nullptr ? rows_[i] * length + begin : 0;
                }
                visit(run, &gradient_[i * length + begin], end - begin);
            }
        });
    }

    const Hyperparameters& hyperparameters_;
    Pointers variables_{};
    std::span<const T> gradient_;
    std::span<const Index> rows_;
};

template <class T>
T sign(T x) {
    return static_cast<T>((x > 0) - (x < 0));
}

/// Moves `x` towards zero by `amount`, but not past it.
template <class T>
T shrunk(T x, T amount) {
    return sign(x) * std::max(std::abs(x) - std::max(amount, T{0}), T{0});
}

template <class T>
void moveAverage(T& average, T value, T decay) {
    average += (value - average) * (T{1} - decay);
}

template <class T>
void gradientDescent(const Step<T>& step) {
    step.template forEach<0>([rate = step["alpha"]](T g, T& x) { x -= rate * g; });
}

/// Keras keeps the learning rate inside the velocity, and its sign too.
template <class T>
void momentum(const Step<T>& step, bool isKeras) {
    const T inner = isKeras ? -step["lr"] : T{1};
    const T outer = isKeras ? T{1} : -step["lr"];
    step.template forEachWith<1>("use_nesterov",
                                 [=, decay = step["momentum"]](bool looksAhead, T g, T& x, T& velocity) {
                                     velocity = velocity * decay + g * inner;
                                     x += outer * (looksAhead ? velocity * decay + g * inner : velocity);
                                 });
}

template <class T>
void adagrad(const Step<T>& step) {
    step.template forEachWith<1>("update_slots",
                                 [rate = step["lr"], epsilon = step["epsilon"]](bool updates, T g, T& x, T& squares) {
                                     squares += updates ? g * g : T{0};
                                     x -= rate * g / (std::sqrt(squares) + epsilon);
                                 });
}

template <class T>
void adadelta(const Step<T>& step) {
    step.template forEach<2>(
        [rate = step["lr"], rho = step["rho"], epsilon = step["epsilon"]](T g, T& x, T& square, T& squaredChange) {
            moveAverage(square, g * g, rho);
            const T change = std::sqrt(squaredChange + epsilon) / std::sqrt(square + epsilon) * g;
            x -= rate * change;
            moveAverage(squaredChange, change * change, rho);
        });
}

template <class T>
void rmsProp(const Step<T>& step, bool isCentered) {
    const T rho = step["rho"];
    const auto move = [rate = step["lr"], decay = step["momentum"], epsilon = step["epsilon"]](T g, T& x, T variance,
                                                                                               T& velocity) {
        velocity = velocity * decay + rate * g / std::sqrt(variance + epsilon);
        x -= velocity;
    };
    if (isCentered) {
        step.template forEach<3>([=](T g, T& x, T& mean, T& square, T& velocity) {
            moveAverage(mean, g, rho);
            moveAverage(square, g * g, rho);
            move(g, x, square - mean * mean, velocity);
        });
    } else {
        step.template forEach<2>([=](T g, T& x, T& square, T& velocity) {
            moveAverage(square, g * g, rho);
            move(g, x, square, velocity);
        });
    }
}

template <class T>
T biasCorrectedRate(const Step<T>& step) {
    return step["lr"] * std::sqrt(T{1} - step["beta2_power"]) / (T{1} - step["beta1_power"]);
}

template <class T>
void adam(const Step<T>& step) {
    step.template forEachWith<2>(
        "use_nesterov", [rate = biasCorrectedRate(step), beta1 = step["beta1"], beta2 = step["beta2"],
                         epsilon = step["epsilon"]](bool looksAhead, T g, T& x, T& m, T& v) {
            moveAverage(m, g, beta1);
            moveAverage(v, g * g, beta2);
            x -= (looksAhead ? g * (T{1} - beta1) + beta1 * m : m) * rate / (std::sqrt(v) + epsilon);
        });
}

template <class T>
void amsGrad(const Step<T>& step) {
    step.template forEach<3>([rate = biasCorrectedRate(step), beta1 = step["beta1"], beta2 = step["beta2"],
                              epsilon = step["epsilon"]](T g, T& x, T& m, T& v, T& largest) {
        moveAverage(m, g, beta1);
        moveAverage(v, g * g, beta2);
        largest = std::max(largest, v);
        x -= m * rate / (std::sqrt(largest) + epsilon);
    });
}

template <class T>
void adaMax(const Step<T>& step) {
    step.template forEach<2>([rate = step["lr"] / (1 - step["beta1_power"]), beta1 = step["beta1"],
                              beta2 = step["beta2"], epsilon = step["epsilon"]](T g, T& x, T& m, T& v) {
        moveAverage(m, g, beta1);
        v = std::max(beta2 * v, std::abs(g));
        x -= rate * (m / (v + epsilon));
    });
}

template <class T>
void proximal(const Step<T>& step, bool isAdaptive) {
    const auto move = [l1 = step["l1"], l2 = step["l2"]](T g, T& x, T rate) {
        x = shrunk(x - rate * g, rate * l1) / (1 + rate * l2);
    };
    if (isAdaptive) {
        step.template forEach<1>([=, rate = step["lr"]](T g, T& x, T& squares) {
            squares += g * g;
            move(g, x, rate / std::sqrt(squares));
        });
    } else {
        step.template forEach<0>([=, rate = step["alpha"]](T g, T& x) { move(g, x, rate); });
    }
}

template <class T>
void adagradDualAveraging(const Step<T>& step) {
    const T steps = step["global_step"];
    step.template forEach<2>(
        [rate = step["lr"], l1 = step["l1"] * steps, l2 = step["l2"] * steps](T g, T& x, T& sum, T& squares) {
            sum += g;
            squares += g * g;
            x = -rate * shrunk(sum, l1) / (l2 * rate + std::sqrt(squares));
        });
}

template <class T, class Raise>
void ftrl(const Step<T>& step, Raise raised) {
    // The linear slot may be kept multiplied by the learning rate, which then is never divided by.
    const bool isScaled = step.flag("multiply_linear_by_lr");
    const T scale = isScaled ? step["lr"] : 1;
    const T divisor = isScaled ? 1 : step["lr"];
    step.template forEach<2>([=, l1 = step["l1"] * scale, l2 = step["l2"] * scale, shrinkage = step["l2_shrinkage"]](
                                 T g, T& x, T& squares, T& linear) {
        const T before = raised(squares);
        squares += g * g;
        const T after = raised(squares);
        linear += (g + 2 * shrinkage * x) * scale - (after - before) / divisor * x;
        x = std::abs(linear) > l1 ? -shrunk(linear, l1) / (after / divisor + 2 * l2) : 0;
    });
}

template <class T>
void ftrl(const Step<T>& step) {
    if (const T power = -step["lr_power"]; power == 0.5) {
        ftrl(step, [](T sum) { return std::sqrt(sum); });
    } else {
        ftrl(step, [=](T sum) { return std::pow(sum, power); });
    }
}

/// The step is scaled by one of three factors, as the gradient agrees with its average in sign, or is 0, or differs.
template <class T>
void signAgreement(const Step<T>& step, bool isPower) {
    const auto rateAt = [&](T agreement) {
        const T decayed = step["sign_decay"] * agreement;
        return step["lr"] * (isPower ? std::exp(step["logbase"] * decayed) : step["alpha"] + decayed);
    };
    step.template forEach<1>(
        [agreeing = rateAt(1), neutral = rateAt(0), differing = rateAt(-1), beta = step["beta"]](T g, T& x, T& m) {
            moveAverage(m, g, beta);
            const T agreement = sign(g) * sign(m);
            x -= g * (agreement > 0 ? agreeing : agreement < 0 ? differing : neutral);
        });
}

template <class T>
void applyOrdered(UpdateRule rule, const Step<T>& step) {
    using enum UpdateRule;
    if constexpr (isComplexType<T>) {
        fail("{} values are not supported here", dtypeOf<T>);
    } else if (rule == AmsGrad) {
        amsGrad(step);
    } else if (rule == AdaMax) {
        adaMax(step);
    } else if (rule == ProximalGradientDescent || rule == ProximalAdagrad) {
        proximal(step, rule == ProximalAdagrad);
    } else if (rule == AdagradDualAveraging) {
        adagradDualAveraging(step);
    } else if (rule == Ftrl) {
        ftrl(step);
    } else {
        signAgreement(step, rule == PowerSign);
    }
}

template <class T>
void applyRule(UpdateRule rule, const Step<T>& step) {
    using enum UpdateRule;
    switch (rule) {
        case GradientDescent:
            return gradientDescent(step);
        case Momentum:
        case KerasMomentum:
            return momentum(step, rule == KerasMomentum);
        case Adagrad:
            return adagrad(step);
        case Adadelta:
            return adadelta(step);
        case RmsProp:
        case CenteredRmsProp:
            return rmsProp(step, rule == CenteredRmsProp);
        case Adam:
            return adam(step);
        default:
            return applyOrdered(rule, step);
    }
}

}  // namespace

void applyUpdate(UpdateRule rule, const Hyperparameters& hyperparameters, std::span<Tensor* const> variables,
                 const Tensor& gradient, std::span<const Index> rows) {
    const DType wide = widened(gradient.dtype());
    const Tensor wideGradient = cast(gradient, wide);
    // Unless they are 16-bit floats, these share the variables' memory.
    Tensors wideVariables;
    for (const Tensor* variable : variables) {
        wideVariables.push_back(cast(*variable, wide));
    }
    dispatch(floatTypes + complexTypes, wide,
             [&]<class T>() { applyRule(rule, Step<T>(hyperparameters, wideVariables, wideGradient, rows)); });
    for (std::size_t i = 0; i < variables.size(); ++i) {
        *variables[i] = cast(wideVariables[i], gradient.dtype());
    }
}

}  // namespace tensorscope::kernels
