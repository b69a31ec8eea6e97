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
    const Index lastRows = count % tileRows;
    ProductTiles tiles;
    tiles.runs = job.rows.runs;
    tiles.runLength = job.runLength();
    tiles.ending = job.ending;
    // Each full tile fetches its share of the next panel, at most a cache line for each row of this one.
    const Index share = divideRoundingUp(width * job.elementSize, std::max<Index>(count / tileRows, 1));
    tiles.prefetchStep = weightsStayCached ? 0 : std::min<Index>(cacheLineBytes, share);
    const auto runRows = [&](Index first, Index rows) {
        if (rows > 0) {
            tiles.rows = std::span(starts).subspan(first, rows);
            tileKernel(job.dtype, std::min<Index>(rows, tileRows), tiles.columns)(tiles);
        }
    };
    // Weights from memory are used on all the rows at once.
    const Index endOfFullPanels = weightsStayCached || count <= tileRows ? std::min(endPanel, job.columns / width) : 0;
    for (Index panel = firstPanel; panel < endPanel; panel += tiles.panelCount) {
        tiles.panelCount = std::max<Index>(endOfFullPanels - panel, 1);
        tiles.firstColumn = panel * width;
        tiles.columns = std::min(width, job.columns - tiles.firstColumn);
        tiles.panel = job.panels + panel * job.panelBytes;
        tiles.prefetch = weightsStayCached ? tiles.panel : tiles.panel + job.panelBytes;
        runRows(0, count - lastRows);
        runRows(count - lastRows, lastRows);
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
    const bool weightsStayCached = job.panelCount * job.panelBytes <= cacheBudget;
    const bool sharesRows = weightsStayCached ? tiles >= 4 : job.sharesRows();
    const Index cachedRows = std::clamp<Index>(2 * cacheBudget / rowBytes, Index{9} * tileRows, mostBlockRows);
    const Index wantedBlocks = Index{8} * threadCount();
    // Large weights come from memory, so each panel is used on as many rows as stay cached.
    const Index fewestRowBlocks = divideRoundingUp(tiles, cachedRows / tileRows);
    const Index workers = sharesRows ? threadCount() : 1;
    const Index blockTiles =
        divideRoundingUp(tiles, weightsStayCached && sharesRows ? std::max(fewestRowBlocks, wantedBlocks)
                                                                : divideRoundingUp(fewestRowBlocks, workers) * workers);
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
