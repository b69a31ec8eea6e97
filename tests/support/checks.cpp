#include "tests/support/checks.h"

#include "core/base/error.h"

#include <filesystem>

namespace tensorscope {

std::string dataPath(std::string_view relative) {
    return std::filesystem::absolute("tests/data") / relative;
}

QString errorOf(Callback<void()> work) {
    try {
        work();
        return {};
    } catch (const Error& error) {
        return QString::fromUtf8(error.what());
    }
}

char* toString(const Shape& shape) {
    return qstrdup(shape.text().c_str());
}

char* toString(DType dtype) {
    return qstrdup(nameOf(dtype).c_str());
}

}  // namespace tensorscope
