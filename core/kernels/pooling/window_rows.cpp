#include "core/kernels/pooling/window_rows.h"

#include "core/base/memory.h"

namespace tensorscope::kernels {

void findSourceRows(std::vector<SourceRow>& rows, const Window& window, Index outputRow) {
    const auto& [batch, depth, height, width] = window;
    const Index image = outputRow / rowsPerImage(window);
    const Index z = outputRow / height.output % depth.output;
    const Index y = outputRow % height.output;
    const IndexRange layers = depth.tapsInside(z);
    const IndexRange lines = height.tapsInside(y);
    rows.clear();
    for (Index layer = layers.begin; layer < layers.end; ++layer) {
        for (Index line = lines.begin; line < lines.end; ++line) {
            const Index row = (image * depth.input + depth.source(z, layer)) * height.input + height.source(y, line);
            rows.push_back({row * width.input, (layer * height.size + line) * width.size});
        }
    }
}

Index spanOf(const WindowAxis& axis) {
    return std::min(axis.size, axis.input);
}

Index costPerRow(const Window& window, Index channels) {
    const auto& [batch, depth, height, width] = window;
    return (spanOf(depth) * spanOf(height) * width.input + spanOf(width) * width.output) * channels;
}

std::vector<Stretch> stretchesOf(const WindowAxis& width) {
    requireMemory(width.output * Index{sizeof(Stretch)});
    std::vector<Stretch> stretches;
    for (Index x = 0; x < width.output; ++x) {
        const IndexRange taps = width.tapsInside(x);
        if (x == 0 || taps.begin != stretches.back().taps.begin || taps.end != stretches.back().taps.end) {
            stretches.push_back({x, 0, taps});
        }
        ++stretches.back().windows;
    }
    return stretches;
}

}  // namespace tensorscope::kernels
