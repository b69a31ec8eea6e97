#include "core/base/text_encoding.h"

#include "core/base/error.h"
#include "core/base/memory.h"

#include <iconv.h>

#include <algorithm>
#include <memory>

namespace tensorscope {

std::optional<std::string> toUtf8(std::string_view bytes, const char* encoding) {
    iconv_t opened = iconv_open("UTF-8", encoding);
    require(reinterpret_cast<std::intptr_t>(opened) != -1, "this system cannot read {} text", encoding);
    const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);

    requireMemory(2 * std::ssize(bytes));
    std::string text(2 * bytes.size(), '\0');
    char* in = const_cast<char*>(bytes.data());
    char* out = text.data();
    std::size_t inLeft = bytes.size();
    std::size_t outLeft = text.size();
    if (iconv(converter.get(), &in, &inLeft, &out, &outLeft) == static_cast<std::size_t>(-1)) {
        return std::nullopt;
    }
    text.resize(text.size() - outLeft);
    return text;
}

bool isUtf8(std::string_view bytes) {
    return std::ranges::all_of(bytes, [](unsigned char byte) { return byte < 0x80; }) || toUtf8(bytes, "UTF-8");
}

std::string_view withoutByteOrderMark(std::string_view text) {
    constexpr std::string_view mark = "\xEF\xBB\xBF";
    return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

}  // namespace tensorscope
