#include "core/base/checked_math.h"
#include "core/base/parallel.h"
#include "core/kernels/product/job.h"
#include "core/kernels/product/tile.h"

namespace tensorscope::kernels {
namespace {

/// What should stay in a core's second-level cache beside the rest.
constexpr Index cacheBudget = 128 << 10;
/// With fewer bytes, working out the blocks would take longer than a tile.
constexpr Index tinyWeights = 16 << 10;

void runBlock(const ProductJob& job, Index firstRow, Index endRow, Index firstPanel, Index endPanel,
              bool weightsStayCached) {
    const Index count = endRow - firstRow;
    ProductJob::RowStarts starts;
    job.locate(firstRow, count, starts);
    const Index width = panelWidth(job.dtype);
    ProductTile tile;
    tile.runs = job.rows.runs;
    tile.runLength = job.runLength();
    tile.ending = job.ending;
    // Each full tile fetches its share of the next panel, at most a cache line for each row of this one.
    tile.prefetchStep =
        weightsStayCached
            ? 0
            : std::min<Index>(64, divideRoundingUp(width * job.elementSize, std::max<Index>(count / tileRows, 1)));
    const Index prefetchShare = tile.prefetchStep * (job.depth + 1);
    const auto runTile = [&](Index row, Index panel, Index panels) {
        tile.panelCount = panels;
        tile.rows = static_cast<int>(std::min<Index>(tileRows, count - row));
        tile.columns = static_cast<int>(std::min(width, job.columns - panel * width));
        for (int i = 0; i < tile.rows; ++i) {
            tile.inputs[i] = starts.inputs[row + i];
            tile.outputs[i] = starts.outputs[row + i] + panel * width * job.elementSize;
        }
        tile.panel = job.panels + panel * job.panelBytes;
        tile.prefetch = weightsStayCached ? tile.panel : tile.panel + job.panelBytes + row / tileRows * prefetchShare;
        tileKernel(job.dtype, tile.rows, tile.columns)(tile);
    };
    if (weightsStayCached || count <= tileRows) {
        const Index fullPanels = std::min(endPanel, job.columns / width) - firstPanel;
        for (Index row = 0; row < count; row += tileRows) {
            runTile(row, firstPanel, fullPanels);
            if (firstPanel + fullPanels < endPanel) {
                runTile(row, endPanel - 1, 1);
            }
        }
        return;
    }
    for (Index panel = firstPanel; panel < endPanel; ++panel) {
        for (Index row = 0; row < count; row += tileRows) {
            runTile(row, panel, 1);
        }
    }
}

}  // namespace

// The job is cut into blocks of rows and of panels that workers take.
void multiplyInTiles(const ProductJob& job) {
    if (job.rowCount <= tileRows && job.panelCount * job.panelBytes <= tinyWeights) {
        runBlock(job, 0, job.rowCount, 0, job.panelCount, true);
        return;
    }
    const Index rowBytes = (job.depth + 1) * job.elementSize;
    const Index tiles = divideRoundingUp(job.rowCount, tileRows);
    // Large weights come from memory, so each worker takes its own panels and uses them on many rows.
    const bool weightsStayCached = job.panelCount * job.panelBytes <= cacheBudget;
    const bool sharesRows = weightsStayCached ? tiles >= 4 : job.rowCount > job.columns;
    const Index cachedRows = std::clamp<Index>(2 * cacheBudget / rowBytes, Index{9} * tileRows, mostBlockRows);
    const Index wantedBlocks = Index{8} * threadCount();
    const Index fewestTiles = weightsStayCached ? 1 : 8;
    Index blockTiles = divideRoundingUp(tiles, divideRoundingUp(tiles, cachedRows / tileRows));
    if (sharesRows) {
        blockTiles = std::min(blockTiles, std::max(fewestTiles, divideRoundingUp(tiles, wantedBlocks)));
    }
    const Index rowBlocks = divideRoundingUp(tiles, blockTiles);
    const Index blockPanels = divideRoundingUp(job.panelCount, divideRoundingUp(wantedBlocks, rowBlocks));
    const Index panelBlocks = divideRoundingUp(job.panelCount, blockPanels);
    const Index blockRows = blockTiles * tileRows;
    const Index cost = std::min(blockRows, job.rowCount) * blockPanels * job.panelBytes / job.elementSize;

    parallelFor(rowBlocks * panelBlocks, cost / productsPerOperation, [&](Index begin, Index end) {
        for (Index block = begin; block < end;) {
            const Index rowBlock = sharesRows ? block / panelBlocks : block % rowBlocks;
            const Index panelBlock = sharesRows ? block % panelBlocks : block / rowBlocks;
            const Index neighbours = sharesRows || rowBlocks == 1 ? std::min(end - block, panelBlocks - panelBlock) : 1;
            runBlock(job, rowBlock * blockRows, std::min(job.rowCount, (rowBlock + 1) * blockRows),
                     panelBlock * blockPanels, std::min(job.panelCount, (panelBlock + neighbours) * blockPanels),
                     weightsStayCached);
            block += neighbours;
        }
    });
}

}  // namespace tensorscope::kernels
