// Matrices that are taken by columns, in shapes that make the copy run in either direction.
#include "datatype/construct.h"
#include "datatype/reduce.h"
#include "unit.h"

#include <stdlib.h>

static uint64_t seed;

// The stream has one column after the other.
static fs_buffer by_columns(uint32_t *matrix, size_t rows, size_t columns) {
    fs_datatype *element = FS_TYPE(MPI_UINT32_T), *column, *narrowed;
    fs_datatype_vector(rows, 1, (ptrdiff_t)columns * element->extent, element, &column);
    fs_datatype_resized(column, 0, element->extent, &narrowed);
    fs_datatype_release(column);
    return (fs_buffer){(uintptr_t)matrix, columns, narrowed};
}

static void check_shape(size_t rows, size_t columns) {
    size_t cells = rows * columns, first = test_random(&seed) % (cells / 4);
    size_t position = first * sizeof(uint32_t), bytes = (cells - 2 * first) * sizeof(uint32_t);
    uint32_t *matrix = calloc(cells, sizeof *matrix), *stream = calloc(cells, sizeof *stream),
             *packed = calloc(cells, sizeof *packed);
    fs_buffer buffer = by_columns(matrix, rows, columns);
    for (size_t i = 0; i < cells; i++) stream[i] = (uint32_t)test_random(&seed);

    fs_stretch stretch;
    fs_buffer_unpack(&buffer, position, bytes, stream + first);
    fs_buffer_stretch(&buffer, position, bytes, &stretch);
    fs_stretch_reduce(&stretch, stream + first, FS_OP_SUM, buffer.type->basic->index);
    fs_buffer_pack(&buffer, position, bytes, packed + first);
    for (size_t i = 0; i < cells; i++) {
        uint32_t expected = i >= first && i < cells - first ? 2 * stream[i] : 0;
        assert_int_equal(matrix[i % rows * columns + i / rows], expected);
        assert_int_equal(packed[i], expected);
    }
    fs_datatype_release(buffer.type);
    free(matrix);
    free(stream);
    free(packed);
}

static void every_cell_is_moved_and_added_once(FS_UNUSED void **state) {
    const size_t edges[] = {9, 32, 100, 256, 300, 1024};
    for (size_t row = 0; row < FS_LENGTH(edges); row++)
        for (size_t column = 0; column < FS_LENGTH(edges); column++)
            check_shape(edges[row], edges[column]);
}

int main(void) {
    seed = (uint64_t)test_setting("TEST_SEED", 1);
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_cell_is_moved_and_added_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
