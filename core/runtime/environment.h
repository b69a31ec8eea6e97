#pragma once

#include "core/graph/function.h"
#include "core/graph/state.h"

namespace tensorscope {

class Observation;

/// What a Plan shares with the Plans of the functions that it calls.
struct Environment {
    const FunctionLibrary& library;
    bool optimize;
    /// Nothing in the run assigns to a variable, so their values count as constants.
    bool variablesAreFixed;
    /// That of the current run.
    State* state;
    /// The Plans are made for an observer, and `observation` is that of the current run.
    bool isObserved = false;
    Observation* observation = nullptr;
};

}  // namespace tensorscope
