#include "core/kernels/optimizers.h"
#include "core/base/text.h"
#include "core/ops/arguments.h"
#include "core/ops/array/gather.h"
#include "core/ops/state/variable_access.h"

#include <deque>

// An optimizer has up to four ops: on Refs or on resources, with a dense gradient or with some of its rows.
// Their signatures follow one pattern, so their rows are written out from one description.

namespace tensorscope {
namespace {

using kernels::UpdateRule;

enum class Role { Variable, Gradient, Rows, Scalar };

Role roleOf(const Node& node, int input) {
    const Argument& argument = node.op->inputArguments[input];
    if (argument.isRef || argument.dtype == DType::Resource) {
        return Role::Variable;
    }
    if (argument.name == "grad" || argument.name == "delta") {
        return Role::Gradient;
    }
    return argument.name == "indices" ? Role::Rows : Role::Scalar;
}

/// What is known of the variables' shape, given their gradient's and that of its indices, if it has any.
Shape checkedShape(const Shape& variable, const Shape& gradient, const Shape* indices) {
    Shape implied = gradient;
    if (indices != nullptr) {
        merge(*indices, {gradient.withRankAtLeast(1)[0]});
        implied.set(0, unknownSize);
    }
    require(compatible(variable, implied), "the variable has the shape {}, but its gradient has {}", variable,
            gradient);
    return merge(variable, implied);
}

void inferUpdate(InferContext& c) {
    Shape shape = Shape::unknown();
    for (int i = 0; i < c.inputCount(); ++i) {
        const Role role = roleOf(c.node(), i);
        if (role == Role::Variable) {
            shape = merge(shape, variableFact(c, i).shape);
        } else if (role == Role::Gradient) {
            const bool isSparse = i + 1 < c.inputCount() && roleOf(c.node(), i + 1) == Role::Rows;
            shape = checkedShape(shape, c.shape(i), isSparse ? &c.shape(i + 1) : nullptr);
        } else if (role == Role::Scalar) {
            expectRank(c, i, 0);
        }
    }
    setRefShape(c, shape);
}

void update(KernelContext& c, UpdateRule rule) {
    const Node& node = c.node();
    std::vector<Tensor*> variables;
    const Tensor* gradient = nullptr;
    const Tensor* indices = nullptr;
    kernels::Hyperparameters hyperparameters;
    for (int i = 0; i < c.inputCount(); ++i) {
        const Role role = roleOf(node, i);
        if (role == Role::Variable) {
            variables.push_back(&modifyVariable(c, i, node.type("T")));
            merge(variables.front()->shape(), variables.back()->shape());
        } else if (role == Role::Scalar) {
            hyperparameters[node.op->inputArguments[i].name] = c.input(i);
        } else {
            (role == Role::Gradient ? gradient : indices) = &c.input(i);
        }
    }
    for (const AttributeDef& attribute : node.op->attributeDefs) {
        if (attribute.kind == "bool") {
            hyperparameters[attribute.name] = Tensor::scalar(node.flag(attribute.name) ? 1.0F : 0.0F);
        }
    }
    const Shape shape = checkedShape(variables[0]->shape(), gradient->shape(), indices ? &indices->shape() : nullptr);
    kernels::applyUpdate(rule, hyperparameters, variables, *gradient,
                         indices ? checkedRows(*indices, shape[0]) : Indices{0});
    passRefOn(c);
}

template <UpdateRule Rule>
void runUpdate(KernelContext& c) {
    update(c, Rule);
}

enum class Forms { All, Dense, Resource, DenseResource };

struct Optimizer {
    std::string_view name;
    Forms forms;
    void (*kernel)(KernelContext&);
    std::string_view summary;
    /// The names of the inputs: the variables, then the rest.
    std::string_view variables;
    std::string_view operands;
    std::string_view flag = {};
};

/// A row's texts must outlive the registry.
std::string_view lasting(std::string text) {
    static std::deque<std::string> texts;
    return texts.emplace_back(std::move(text));
}

std::string inputsOf(const Optimizer& optimizer, bool isRef, bool isSparse) {
    std::string inputs;
    const auto append = [&](std::string_view name, std::string_view type) {
        inputs.append(inputs.empty() ? "" : ", ").append(name).append(": ").append(type);
    };
    for (const std::string_view name : split(optimizer.variables, ' ')) {
        append(name, isRef ? "Ref(T)" : "resource");
    }
    for (const std::string_view name : split(optimizer.operands, ' ')) {
        append(isSparse && name == "delta" ? "grad" : name, name == "global_step" ? "int64" : "T");
        if (isSparse && (name == "grad" || name == "delta")) {
            append("indices", "Tindices");
        }
    }
    return inputs;
}

void addForm(OpRegistry& ops, const Optimizer& optimizer, bool isRef, bool isSparse) {
    ops.add(
        {.name = lasting(fmt::format("{}{}Apply{}", isRef ? "" : "Resource", isSparse ? "Sparse" : "", optimizer.name)),
         .inputs = lasting(inputsOf(optimizer, isRef, isSparse)),
         .outputs = isRef ? "out: Ref(T)" : "",
         .attributes =
             lasting(fmt::format("T: type{}, use_locking: bool = false{}{}", isSparse ? ", Tindices: type" : "",
                                 optimizer.flag.empty() ? "" : ", ", optimizer.flag)),
         .summary = optimizer.summary,
         .infer = inferUpdate,
         .kernel = optimizer.kernel,
         .effect = Effect::WritesVariables});
}

using enum UpdateRule;
constexpr std::string_view nesterov = "use_nesterov: bool = false";
constexpr std::string_view updatesSlots = "update_slots: bool = true";
constexpr std::string_view scalesLinear = "multiply_linear_by_lr: bool = false";
constexpr std::string_view adamOperands = "beta1_power beta2_power lr beta1 beta2 epsilon grad";

constexpr Optimizer optimizers[] = {
    {"GradientDescent", Forms::Dense, runUpdate<GradientDescent>, "Moves a variable against its gradient.", "var",
     "alpha delta"},
    {"Momentum", Forms::All, runUpdate<Momentum>, "A step of gradient descent with momentum.", "var accum",
     "lr grad momentum", nesterov},
    {"KerasMomentum", Forms::Resource, runUpdate<KerasMomentum>,
     "A step of gradient descent whose momentum includes the learning rate.", "var accum", "lr grad momentum",
     nesterov},
    {"Adagrad", Forms::All, runUpdate<Adagrad>, "A step of Adagrad.", "var accum", "lr grad", updatesSlots},
    {"AdagradV2", Forms::All, runUpdate<Adagrad>, "A step of Adagrad, with an epsilon.", "var accum", "lr epsilon grad",
     updatesSlots},
    {"AdagradDA", Forms::All, runUpdate<AdagradDualAveraging>, "A step of Adagrad with dual averaging.",
     "var gradient_accumulator gradient_squared_accumulator", "grad lr l1 l2 global_step"},
    {"Adadelta", Forms::All, runUpdate<Adadelta>, "A step of Adadelta.", "var accum accum_update",
     "lr rho epsilon grad"},
    {"RMSProp", Forms::All, runUpdate<RmsProp>, "A step of RMSProp.", "var ms mom", "lr rho momentum epsilon grad"},
    {"CenteredRMSProp", Forms::All, runUpdate<CenteredRmsProp>, "A step of RMSProp, scaled by the gradient's variance.",
     "var mg ms mom", "lr rho momentum epsilon grad"},
    {"Adam", Forms::Dense, runUpdate<Adam>, "A step of Adam.", "var m v", adamOperands, nesterov},
    {"AdamWithAmsgrad", Forms::DenseResource, runUpdate<AmsGrad>,
     "A step of Adam, scaled by the largest second moment so far.", "var m v vhat", adamOperands},
    {"AdaMax", Forms::Dense, runUpdate<AdaMax>, "A step of Adam with the infinity norm.", "var m v",
     "beta1_power lr beta1 beta2 epsilon grad"},
    {"ProximalGradientDescent", Forms::All, runUpdate<ProximalGradientDescent>,
     "A step of gradient descent with L1 and L2 shrinkage.", "var", "alpha l1 l2 delta"},
    {"ProximalAdagrad", Forms::All, runUpdate<ProximalAdagrad>, "A step of Adagrad with L1 and L2 shrinkage.",
     "var accum", "lr l1 l2 grad"},
    {"Ftrl", Forms::All, runUpdate<Ftrl>, "A step of Follow the Regularized Leader.", "var accum linear",
     "grad lr l1 l2 lr_power", scalesLinear},
    {"FtrlV2", Forms::All, runUpdate<Ftrl>, "A step of Follow the Regularized Leader, with L2 shrinkage.",
     "var accum linear", "grad lr l1 l2 l2_shrinkage lr_power", scalesLinear},
    {"AddSign", Forms::Dense, runUpdate<AddSign>, "A step that grows by a term where the gradient keeps its sign.",
     "var m", "lr alpha sign_decay beta grad"},
    {"PowerSign", Forms::Dense, runUpdate<PowerSign>,
     "A step that grows by a factor where the gradient keeps its sign.", "var m", "lr logbase sign_decay beta grad"},
};

}  // namespace

void registerOptimizerOps(OpRegistry& ops) {
    for (const Optimizer& optimizer : optimizers) {
        const bool hasRefForms = optimizer.forms == Forms::All || optimizer.forms == Forms::Dense;
        const bool hasSparseForms = optimizer.forms == Forms::All || optimizer.forms == Forms::Resource;
        for (const bool isRef : {false, true}) {
            for (const bool isSparse : {false, true}) {
                if ((hasRefForms || !isRef) && (hasSparseForms || !isSparse)) {
                    addForm(ops, optimizer, isRef, isSparse);
                }
            }
        }
    }
}

}  // namespace tensorscope
