// A grid is cut straight across, where its section is smallest.
#include "topo/hwloc/layout.h"

#include <limits.h>

// Larger for a cheaper cut: the row's length along the axis, halved if it is a ring, which a cut
// severs twice.
static int merit_of(const fs_topo_layout *layout, fs_row row, int axis) {
    const fs_grid *grid = layout->grid;
    int low = INT_MAX, high = 0;
    for (int slot = row.first; slot < row.end; slot++) {
        int coordinate = fs_grid_coordinate(grid, layout->vertex_at[slot], axis);
        low = FS_MIN(low, coordinate);
        high = FS_MAX(high, coordinate);
    }
    int length = high - low + 1;
    if (length == 1) return 0;
    return grid->periods[axis] && length == grid->extents[axis] ? length : 2 * length;
}

void fs_score_by_axis(fs_topo_layout *layout, fs_row row) {
    int best = 0;
    for (int axis = 0, best_merit = 0; axis < layout->grid->axes; axis++) {
        int merit = merit_of(layout, row, axis);
        if (merit <= best_merit) continue;
        best = axis;
        best_merit = merit;
    }
    for (int slot = row.first; slot < row.end; slot++) {
        int vertex = layout->vertex_at[slot];
        layout->scores[vertex] = fs_grid_coordinate(layout->grid, vertex, best);
    }
}
