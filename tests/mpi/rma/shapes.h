// Random datatypes of 64-bit words, from every constructor and nested, each with a list of where
// its words lie that is worked out without the library.
#ifndef FS_TESTS_SHAPES_H
#define FS_TESTS_SHAPES_H

#include "windows.h"

static uint64_t random_state;

static inline int below(int limit) { return (int)(test_random(&random_state) % (uint64_t)limit); }

// `copies` of a type hold `words` words, which lie apart and within `extent` words.
typedef struct {
    MPI_Datatype type;
    int copies, words, extent, *places;
} shape;

static inline void shape_free(shape *freed) {
    if (freed->type != MPI_UINT64_T) MPI_Type_free(&freed->type);
    free(freed->places);
}

static inline int draw_divisor(int number) {
    int divisor = 1 + below(1 + below(number));
    while (number % divisor) divisor--;
    return below(2) ? divisor : number / divisor;
}

// ---- Each of these arranges `count` cells, and says where each starts, in extents of a cell.

typedef MPI_Datatype arrangement(MPI_Datatype cell, int count, int *starts);

static inline MPI_Aint extent_of(MPI_Datatype type) {
    MPI_Aint lower, extent;
    MPI_Type_get_extent(type, &lower, &extent);
    return extent;
}

static inline MPI_Datatype strided(MPI_Datatype cell, int count, int *starts) {
    int block = draw_divisor(count), stride = block + below(block + 1);
    for (int i = 0; i < count; i++) starts[i] = i / block * stride + i % block;
    MPI_Datatype made;
    MPI_Type_vector(count / block, block, stride, cell, &made);
    return made;
}

static inline MPI_Datatype backwards(MPI_Datatype cell, int count, int *starts) {
    for (int i = 0; i < count; i++) starts[i] = count - 1 - i;
    MPI_Datatype falling, made;
    MPI_Type_vector(count, 1, -1, cell, &falling);
    MPI_Type_create_hindexed_block(1, 1, &(MPI_Aint){starts[0] * extent_of(cell)}, falling, &made);
    MPI_Type_free(&falling);
    return made;
}

static inline MPI_Datatype equal_blocks(MPI_Datatype cell, int count, int *starts) {
    int block = below(2) ? 1 : draw_divisor(count), blocks = count / block;
    int *firsts = must_allocate(blocks * sizeof *firsts);
    bool shuffles = below(2);
    for (int i = 0, next = 0; i < blocks; i++, next += block + below(2)) {
        int other = shuffles ? below(i + 1) : i;
        firsts[i] = firsts[other];
        firsts[other] = next;
    }
    for (int i = 0; i < count; i++) starts[i] = firsts[i / block] + i % block;
    MPI_Datatype made;
    MPI_Type_create_indexed_block(blocks, block, firsts, cell, &made);
    free(firsts);
    return made;
}

// Every fourth block may be empty.
static inline MPI_Datatype unequal_blocks(MPI_Datatype cell, int count, int *starts) {
    int *firsts = must_allocate(2 * count * sizeof *firsts), blocks = 0;
    int *lengths = must_allocate(2 * count * sizeof *lengths), longest = 2 << below(6);
    for (int placed = 0, next = 0; placed < count; blocks++) {
        int length = (blocks % 4 != 3) + below(longest);
        firsts[blocks] = next += below(2);
        for (; lengths[blocks] < length && placed < count; lengths[blocks]++)
            starts[placed++] = next++;
    }
    MPI_Datatype made;
    MPI_Type_indexed(blocks, lengths, firsts, cell, &made);
    free(firsts);
    free(lengths);
    return made;
}

// With a side of 1, it is a face of its grid.
static inline MPI_Datatype subarray(MPI_Datatype cell, int count, int *starts) {
    int sides[3] = {draw_divisor(count)}, grid[3], corner[3];
    sides[1] = draw_divisor(count / sides[0]);
    sides[2] = count / sides[0] / sides[1];
    for (int axis = 0; axis < 3; axis++) {
        corner[axis] = below(2);
        grid[axis] = corner[axis] + sides[axis] + below(2);
    }
    for (int i = 0; i < count; i++) {
        int plane = corner[0] + i / sides[2] / sides[1], row = corner[1] + i / sides[2] % sides[1];
        starts[i] = (plane * grid[1] + row) * grid[2] + corner[2] + i % sides[2];
    }
    MPI_Datatype made;
    MPI_Type_create_subarray(3, grid, sides, corner, MPI_ORDER_C, cell, &made);
    return made;
}

static inline MPI_Datatype transposed(MPI_Datatype cell, int count, int *starts) {
    int rows = draw_divisor(count), columns = count / rows;
    for (int i = 0; i < count; i++) starts[i] = i % rows * columns + i / rows;
    MPI_Datatype column, narrowed, made;
    MPI_Type_vector(rows, 1, columns, cell, &column);
    MPI_Type_create_resized(column, 0, extent_of(cell), &narrowed);
    MPI_Type_contiguous(columns, narrowed, &made);
    MPI_Type_free(&column);
    MPI_Type_free(&narrowed);
    return made;
}

// ---- Nesting them

// Returns `made` as the shape's type, with an extent that covers its places and perhaps a gap.
static inline shape resized(shape whole, MPI_Datatype made) {
    for (int i = 0; i < whole.words; i++)
        if (whole.places[i] >= whole.extent) whole.extent = whole.places[i] + 1;
    whole.extent += !below(4);
    MPI_Type_create_resized(made, 0, 8 * (MPI_Aint)whole.extent, &whole.type);
    if (made != MPI_UINT64_T) MPI_Type_free(&made);
    return whole;
}

static inline shape blank_shape(int words) {
    return (shape){MPI_UINT64_T, 1, words, 1, must_allocate(words * sizeof(int))};
}

static shape draw_type(int words, int depth);

static inline shape draw_struct(int words, int depth) {
    shape whole = blank_shape(words), first = draw_type(1 + below(words - 1), depth - 1),
          second = draw_type(words - first.words, depth - 1);
    int second_at = first.extent + below(2);
    for (int i = 0; i < words; i++)
        whole.places[i] =
            i < first.words ? first.places[i] : second_at + second.places[i - first.words];
    MPI_Datatype made;
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 8 * (MPI_Aint)second_at},
                           (MPI_Datatype[]){first.type, second.type}, &made);
    shape_free(&first);
    shape_free(&second);
    return resized(whole, made);
}

// One copy, of at most `depth` constructors within each other.
static shape draw_type(int words, int depth) {
    static arrangement *const arrangements[] = {strided,        backwards, equal_blocks,
                                                unequal_blocks, subarray,  transposed};
    if (words == 1) return below(4) ? blank_shape(1) : resized(blank_shape(1), MPI_UINT64_T);
    if (depth > 1 && !below(6)) return draw_struct(words, depth);
    shape whole = blank_shape(words),
          cell = draw_type(depth > 1 ? draw_divisor(words) : 1, depth - 1);
    int cells = words / cell.words, *starts = must_allocate(cells * sizeof *starts);
    MPI_Datatype made = arrangements[below(LENGTH(arrangements))](cell.type, cells, starts);
    for (int i = 0; i < words; i++)
        whole.places[i] = starts[i / cell.words] * cell.extent + cell.places[i % cell.words];
    free(starts);
    shape_free(&cell);
    return resized(whole, made);
}

// A committed shape of `words` words within `room`. A quarter or more of them are contiguous.
static inline shape draw_shape(int words, int room) {
    for (;;) {
        int depth = below(4) ? 1 + below(1 + below(6)) : 0;
        shape whole = blank_shape(words),
              cell =
                  depth ? draw_type(below(2) ? words : draw_divisor(words), depth) : blank_shape(1);
        whole.type = cell.type;
        whole.copies = words / cell.words;
        whole.extent = whole.copies * cell.extent;
        for (int i = 0; i < words; i++)
            whole.places[i] = i / cell.words * cell.extent + cell.places[i % cell.words];
        free(cell.places);
        MPI_Type_commit(&whole.type);
        if (whole.extent <= room) return whole;
        shape_free(&whole);
    }
}

#endif
