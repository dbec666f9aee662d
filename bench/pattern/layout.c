#include "layout.h"

#include "../common/data.h"
#include "../common/job.h"
#include "../common/parse.h"

#include <limits.h>
#include <stdlib.h>

static int random_below(int bound, int seed) { return (int)(scramble((word)seed) % (word)bound); }

void shuffle(int *numbers, int count) {
    for (int i = count - 1; i > 0; i--) {
        int other = random_below(i + 1, -i), moved = numbers[other];
        numbers[other] = numbers[i];
        numbers[i] = moved;
    }
}

// ---- Lists of blocks

static void reserve_blocks(layout *l, long count) {
    l->starts = allocate((size_t)count, sizeof *l->starts);
    l->lengths = allocate((size_t)count, sizeof *l->lengths);
}

// A start that does not fit an int shows in the span, which layout_place checks.
static void add_block(layout *l, long start, int length) {
    l->starts[l->blocks] = (int)start;
    l->lengths[l->blocks++] = length;
    if ((size_t)(start + length) > l->span) l->span = (size_t)(start + length);
}

static bool divides(const layout *l, long group) {
    return l->elements % group == 0 || complain("%s needs a multiple of %ld elements, not %d",
                                                l->shape->label.name, group, l->elements);
}

static bool fits_stride(const layout *l, int block, int stride) {
    return block <= stride || complain("the blocks of %s overlap, as %d is more than %d",
                                       l->shape->label.name, block, stride);
}

// Equal blocks at equal distances.
static bool list_strided(layout *l, long first, int block, int stride) {
    if (!divides(l, block) || !fits_stride(l, block, stride)) return false;
    reserve_blocks(l, l->elements / block);
    for (long i = 0; i < l->elements / block; i++) add_block(l, first + i * stride, block);
    return true;
}

static MPI_Aint extent_of(MPI_Datatype type) {
    MPI_Aint lower_bound, extent;
    MPI_Type_get_extent(type, &lower_bound, &extent);
    return extent;
}

// Frees the old type.
static MPI_Datatype resize(MPI_Datatype old, MPI_Aint extent) {
    MPI_Datatype resized;
    MPI_Type_create_resized(old, 0, extent, &resized);
    MPI_Type_free(&old);
    return resized;
}

// ---- Regular shapes

static bool list_contiguous(layout *l) { return list_strided(l, 0, l->elements, l->elements); }

static bool list_vector(layout *l) {
    return list_strided(l, 0, l->parameters[0], l->parameters[1]);
}

static int create_vector(const layout *l, MPI_Datatype element, MPI_Datatype *type) {
    MPI_Type_vector(l->blocks, l->parameters[0], l->parameters[1], element, type);
    return 1;
}

static bool list_resized(layout *l) { return list_strided(l, 0, 1, l->parameters[0]); }

static int create_resized(const layout *l, MPI_Datatype element, MPI_Datatype *type) {
    MPI_Type_create_resized(element, 0, l->parameters[0] * extent_of(element), type);
    return l->elements;
}

static bool list_transposed(layout *l) {
    int rows = l->parameters[0], columns = l->elements / rows;
    if (!divides(l, rows)) return false;
    reserve_blocks(l, l->elements);
    for (int column = 0; column < columns; column++)
        for (long row = 0; row < rows; row++) add_block(l, row * columns + column, 1);
    return true;
}

static int create_transposed(const layout *l, MPI_Datatype element, MPI_Datatype *type) {
    int rows = l->parameters[0], columns = l->elements / rows;
    MPI_Datatype column;
    MPI_Type_vector(rows, 1, columns, element, &column);
    *type = resize(column, extent_of(element));
    return columns;
}

// Both vectors skip as much as they take.
static bool list_nested(layout *l) {
    int block = l->parameters[0];
    long inner_count = l->parameters[1], inner_extent = (2 * inner_count - 1) * block;
    if (!divides(l, block * inner_count)) return false;
    reserve_blocks(l, l->elements / block);
    for (long i = 0; i < l->elements / block; i++)
        add_block(l, 2 * (i / inner_count * inner_extent + i % inner_count * block), block);
    return true;
}

static int create_nested(const layout *l, MPI_Datatype element, MPI_Datatype *type) {
    int block = l->parameters[0], inner_count = l->parameters[1];
    MPI_Datatype inner;
    MPI_Type_vector(inner_count, block, 2 * block, element, &inner);
    MPI_Type_vector(l->blocks / inner_count, 1, 2, inner, type);
    MPI_Type_free(&inner);
    return 1;
}

// ---- Arrays of a struct, in which a gap of one element follows each member

enum { MEMBERS = 3 };

// The lengths add up to the struct's. In a short struct the first are 0.
static int member_length(const layout *l, int member) {
    return (l->parameters[0] + member) / MEMBERS;
}

static bool list_struct(layout *l) {
    if (!divides(l, l->parameters[0])) return false;
    long count = (long)(l->elements / l->parameters[0]) * MEMBERS, start = 0;
    reserve_blocks(l, count);
    for (long i = 0; i < count; i++) {
        int length = member_length(l, (int)(i % MEMBERS));
        if (length) add_block(l, start, length);
        start += length + 1;
    }
    return true;
}

static int create_struct(const layout *l, MPI_Datatype element, MPI_Datatype *type) {
    int lengths[MEMBERS], count = 0;
    MPI_Aint offsets[MEMBERS], offset = 0, extent = extent_of(element);
    MPI_Datatype types[MEMBERS] = {element, element, element}, members;
    for (int member = 0; member < MEMBERS; member++) {
        lengths[count] = member_length(l, member);
        offsets[count] = offset;
        offset += (lengths[count] + 1) * extent;
        if (lengths[count]) count++;
    }
    MPI_Type_create_struct(count, lengths, offsets, types, &members);
    *type = resize(members, offset);
    return l->elements / l->parameters[0];
}

// ---- Subarrays

// The right-hand end of the rows of a matrix.
static bool list_tile(layout *l) {
    int width = l->parameters[0], pitch = l->parameters[1];
    return list_strided(l, pitch - width, width, pitch);
}

static int create_tile(const layout *l, MPI_Datatype element, MPI_Datatype *type) {
    int width = l->parameters[0], pitch = l->parameters[1];
    int whole[] = {l->blocks, pitch}, part[] = {l->blocks, width}, corner[] = {0, pitch - width};
    MPI_Type_create_subarray(2, whole, part, corner, MPI_ORDER_C, element, type);
    return 1;
}

enum { Z, Y, X, AXES }; // neighbours in X are adjacent in memory
enum { GHOST = 1 };     // the layers of cells around a grid

// A part of a grid, at its first corner inside the ghost cells.
typedef struct {
    int whole[AXES], part[AXES];
} box;

// The parameters are the face's shorter-strided edge, and the grid's depth behind the face.
static box face_of(const layout *l, int normal) {
    int fast = normal == X ? Y : X, slow = normal == Z ? Y : Z;
    box b;
    b.part[fast] = l->parameters[0];
    b.part[slow] = l->elements / l->parameters[0];
    b.part[normal] = 1;
    for (int i = 0; i < AXES; i++)
        b.whole[i] = (i == normal ? l->parameters[1] : b.part[i]) + 2 * GHOST;
    return b;
}

static box interior_of(const layout *l) {
    int width = l->parameters[0], height = l->parameters[1];
    box b = {.part = {[Z] = l->elements / width / height, [Y] = height, [X] = width}};
    for (int i = 0; i < AXES; i++) b.whole[i] = b.part[i] + 2 * GHOST;
    return b;
}

static bool list_box(layout *l, box b) {
    reserve_blocks(l, l->elements / b.part[X]);
    for (long z = GHOST; z < GHOST + b.part[Z]; z++)
        for (long y = GHOST; y < GHOST + b.part[Y]; y++)
            add_block(l, (z * b.whole[Y] + y) * b.whole[X] + GHOST, b.part[X]);
    return true;
}

static int create_box(box b, MPI_Datatype element, MPI_Datatype *type) {
    int corner[AXES] = {GHOST, GHOST, GHOST};
    MPI_Type_create_subarray(AXES, b.whole, b.part, corner, MPI_ORDER_C, element, type);
    return 1;
}

static bool list_face(layout *l, int normal) {
    return divides(l, l->parameters[0]) && list_box(l, face_of(l, normal));
}

static bool list_x_face(layout *l) { return list_face(l, X); }
static bool list_y_face(layout *l) { return list_face(l, Y); }
static bool list_z_face(layout *l) { return list_face(l, Z); }

static int create_x_face(const layout *l, MPI_Datatype element, MPI_Datatype *type) {
    return create_box(face_of(l, X), element, type);
}

static int create_y_face(const layout *l, MPI_Datatype element, MPI_Datatype *type) {
    return create_box(face_of(l, Y), element, type);
}

static int create_z_face(const layout *l, MPI_Datatype element, MPI_Datatype *type) {
    return create_box(face_of(l, Z), element, type);
}

static bool list_interior(layout *l) {
    return divides(l, (long)l->parameters[0] * l->parameters[1]) && list_box(l, interior_of(l));
}

static int create_interior(const layout *l, MPI_Datatype element, MPI_Datatype *type) {
    return create_box(interior_of(l), element, type);
}

// ---- Irregular shapes

// Each block lies anywhere within its own stride.
static bool list_indexed_block(layout *l) {
    int block = l->parameters[0], stride = l->parameters[1];
    if (!list_strided(l, 0, block, stride)) return false;
    l->span += (size_t)(stride - block);
    if (l->span > INT_MAX) return true; // for layout_place to refuse
    for (int i = 0; i < l->blocks; i++) l->starts[i] += random_below(stride - block + 1, i);
    return true;
}

static bool list_shuffled_block(layout *l) {
    if (!list_indexed_block(l)) return false;
    shuffle(l->starts, l->blocks);
    return true;
}

static int create_indexed_block(const layout *l, MPI_Datatype element, MPI_Datatype *type) {
    MPI_Type_create_indexed_block(l->blocks, l->parameters[0], l->starts, element, type);
    return 1;
}

static bool list_indexed(layout *l) {
    int longest_block = l->parameters[0], longest_gap = l->parameters[1];
    long start = 0;
    reserve_blocks(l, l->elements);
    for (int left = l->elements; left;) {
        int length = 1 + random_below(longest_block, left);
        if (length > left) length = left;
        add_block(l, start, length);
        start += length + random_below(longest_gap + 1, -left);
        left -= length;
    }
    return true;
}

static int create_indexed(const layout *l, MPI_Datatype element, MPI_Datatype *type) {
    MPI_Type_indexed(l->blocks, l->lengths, l->starts, element, type);
    return 1;
}

// ---- Any shape

const layout_shape shapes[] = {
    {{"contiguous", "no derived datatype"}, 0, list_contiguous},
    {{"vector", ":BLOCK:STRIDE"}, 2, list_vector, create_vector},
    {{"resized", ":STRIDE, one resized element with a count"}, 1, list_resized, create_resized},
    {{"transposed", ":ROWS, a matrix by its columns"}, 1, list_transposed, create_transposed},
    {{"nested", ":BLOCK:COUNT, a vector of such vectors"}, 2, list_nested, create_nested},
    {{"struct", ":LENGTH, an array of structs with gaps"}, 1, list_struct, create_struct},
    {{"tile", ":WIDTH:PITCH, a 2-D subarray"}, 2, list_tile, create_tile},
    {{"x-face", ":EDGE:DEPTH, a 3-D grid's face of lone cells"}, 2, list_x_face, create_x_face},
    {{"y-face", ":EDGE:DEPTH, its face of distant rows"}, 2, list_y_face, create_y_face},
    {{"z-face", ":EDGE:DEPTH, its face of adjacent rows"}, 2, list_z_face, create_z_face},
    {{"interior", ":WIDTH:HEIGHT, all but its ghost cells"}, 2, list_interior, create_interior},
    {{"indexed-block", ":BLOCK:STRIDE, unevenly"}, 2, list_indexed_block, create_indexed_block},
    {{"shuffled-block", ":BLOCK:STRIDE, unsorted"}, 2, list_shuffled_block, create_indexed_block},
    {{"indexed", ":BLOCK:GAP, each random up to that length"}, 2, list_indexed, create_indexed},
};
const int shape_count = LENGTH(shapes);

bool layout_place(layout *l, int elements) {
    l->elements = elements;
    if (!l->shape->list_blocks(l)) return false;
    return l->span <= INT_MAX || complain("%s spans too many elements", l->shape->label.name);
}

void layout_free(layout *l) {
    free(l->starts);
    free(l->lengths);
}

typed_count layout_type_create(const layout *l, MPI_Datatype element) {
    typed_count t = {l->elements, element};
    if (!l->shape->create_type) return t;
    t.count = l->shape->create_type(l, element, &t.type);
    MPI_Type_commit(&t.type);
    return t;
}

void layout_type_free(const layout *l, typed_count t) {
    if (l->shape->create_type) MPI_Type_free(&t.type);
}
