#include "core/base/result.h"

#include "core/base/error.h"

#include <new>

namespace tensorscope {

Failure currentFailure() {
    try {
        throw;
    } catch (const Cancelled& cancelled) {
        return {cancelled.what(), true};
    } catch (const std::bad_alloc&) {
        return {"there is not enough memory"};
    } catch (const std::length_error&) {
        return {"there is not enough memory"};
    } catch (const std::exception& error) {
        return {error.what()};
    }
}

}  // namespace tensorscope
