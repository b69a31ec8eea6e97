#include "core/ops/builtin_ops.h"

namespace tensorscope {

// Declared here and in no header, so that adding a family recompiles no other.
void registerBasicOps(OpRegistry& ops);
void registerVariableOps(OpRegistry& ops);
void registerRoutingOps(OpRegistry& ops);

const OpRegistry& builtinOps() {
    static const OpRegistry registry = [] {
        OpRegistry ops;
        registerBasicOps(ops);
        registerVariableOps(ops);
        registerRoutingOps(ops);
        return ops;
    }();
    return registry;
}

}  // namespace tensorscope
