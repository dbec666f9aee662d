// Random types from every constructor, against a type map that lists each element.
// TEST_SEED and TEST_ROUNDS give another or a longer run.
#include "datatype/construct.h"
#include "datatype/reduce.h"
#include "datatype/walk.h"
#include "mpi/type/datatype.h"
#include "unit.h"

enum { ENTRIES_MAX = 4000, BLOCKS_MAX = 4, LONG_LIST = 1300 };

typedef struct {
    long low, high;
    bool any;
} bounds;

typedef struct {
    MPI_Datatype handle;
    bool derived;
    struct {
        long offset, size;
    } entries[ENTRIES_MAX];
    int count; // may exceed ENTRIES_MAX, and then the type is too large to use
    long alignment;
    bounds natural, marked;
} model;

static uint64_t seed;

static int between(int low, int high) { return low + (int)(test_random(&seed) % (high - low + 1)); }

static bounds bounds_of(const model *type) {
    return type->marked.any ? type->marked : type->natural;
}

static long extent_of(const model *type) { return bounds_of(type).high - bounds_of(type).low; }

static void widen(bounds *all, bounds part, long offset) {
    if (!part.any) return;
    if (!all->any || part.low + offset < all->low) all->low = part.low + offset;
    if (!all->any || part.high + offset > all->high) all->high = part.high + offset;
    all->any = true;
}

static void place(model *type, const model *old, long offset, int copies) {
    for (int copy = 0; copy < copies; copy++, offset += extent_of(old)) {
        for (int i = 0; i < old->count; i++, type->count++) {
            if (type->count >= ENTRIES_MAX) continue;
            type->entries[type->count] = old->entries[i];
            type->entries[type->count].offset += offset;
        }
        widen(&type->marked, old->marked, offset);
        if (!old->count) continue;
        widen(&type->natural, old->natural, offset);
        type->alignment = FS_MAX(type->alignment, old->alignment);
    }
}

static void discard(model *type) {
    if (type->derived) MPI_Type_free(&type->handle);
    free(type);
}

static void make_predefined(model *type) {
    static const struct {
        MPI_Datatype handle;
        long size, index_at, extent, alignment;
    } choices[] = {{MPI_CHAR, 1, 0, 1, 1},
                   {MPI_SHORT, 2, 0, 2, 2},
                   {MPI_INT, 4, 0, 4, 4},
                   {MPI_DOUBLE, 8, 0, 8, 8},
                   {MPI_SHORT_INT, 2, 4, 8, 4},
                   {MPI_DOUBLE_INT, 8, 8, 16, 8},
                   {MPI_C_DOUBLE_COMPLEX, 16, 0, 16, 8}};
    int i = between(0, LENGTH(choices) - 1);
    type->handle = choices[i].handle;
    type->entries[0].size = choices[i].size;
    type->entries[1].offset = choices[i].index_at;
    type->entries[1].size = sizeof(int);
    type->count = choices[i].index_at ? 2 : 1;
    type->alignment = choices[i].alignment;
    type->natural = (bounds){0, choices[i].extent, true};
}

static model *make(int depth);

static void make_regular(model *type, const model *old) {
    int count = between(0, between(0, 5) ? 9 : 300), length = between(0, 5),
        stride = between(-6, 8);
    long bytes = stride * extent_of(old);
    switch (between(0, 3)) {
    case 0:
        count = 1;
        MPI_Type_contiguous(length, old->handle, &type->handle);
        break;
    case 1:
        count = length = 1;
        MPI_Type_dup(old->handle, &type->handle);
        break;
    case 2: MPI_Type_vector(count, length, stride, old->handle, &type->handle); break;
    default:
        bytes += between(0, 3);
        MPI_Type_create_hvector_c(count, length, bytes, old->handle, &type->handle);
    }
    for (int i = 0; i < count; i++) place(type, old, i * bytes, length);
}

static void make_indexed(model *type, const model *old) {
    int count = between(0, between(0, 5) ? BLOCKS_MAX : LONG_LIST);
    int variant = between(0, 3), length = between(0, 3);
    int lengths[LONG_LIST], steps[LONG_LIST];
    MPI_Aint offsets[LONG_LIST];
    for (int i = 0; i < count; i++) {
        lengths[i] = variant < 2 ? between(0, 3) : length;
        steps[i] = between(0, 1) ? 3 * i : between(-4, 12);
        offsets[i] = steps[i] * extent_of(old) + (variant % 2 ? between(0, 1) : 0);
        place(type, old, offsets[i], lengths[i]);
    }
    switch (variant) {
    case 0: MPI_Type_indexed(count, lengths, steps, old->handle, &type->handle); break;
    case 1: MPI_Type_create_hindexed(count, lengths, offsets, old->handle, &type->handle); break;
    case 2: MPI_Type_create_indexed_block(count, length, steps, old->handle, &type->handle); break;
    default: MPI_Type_create_hindexed_block(count, length, offsets, old->handle, &type->handle);
    }
}

static void make_struct(model *type, int depth) {
    int count = between(0, BLOCKS_MAX), lengths[BLOCKS_MAX];
    MPI_Aint offsets[BLOCKS_MAX];
    MPI_Datatype handles[BLOCKS_MAX];
    model *members[BLOCKS_MAX];
    for (int i = 0; i < count; i++) {
        members[i] = make(between(0, depth));
        handles[i] = members[i]->handle;
        lengths[i] = between(0, 3);
        offsets[i] = between(0, 1) ? type->natural.high : between(-40, 200);
        place(type, members[i], offsets[i], lengths[i]);
    }
    MPI_Type_create_struct(count, lengths, offsets, handles, &type->handle);
    while ((type->natural.high - type->natural.low) % type->alignment) type->natural.high++;
    for (int i = 0; i < count; i++) discard(members[i]);
}

static void make_resized(model *type, const model *old) {
    long lb = between(-8, 8), extent = between(-16, 64);
    place(type, old, 0, 1);
    type->marked = (bounds){lb, lb + extent, true};
    MPI_Type_create_resized(old->handle, lb, extent, &type->handle);
}

// `chosen` says, for each of two dimensions, which indices are selected.
static void place_array(model *type, const model *old, int order, const int sizes[2],
                        bool chosen[2][8]) {
    int fast = order == MPI_ORDER_C, slow = !fast;
    for (int row = 0; row < sizes[slow]; row++)
        for (int column = 0; column < sizes[fast]; column++)
            if (chosen[slow][row] && chosen[fast][column])
                place(type, old, (row * sizes[fast] + column) * extent_of(old), 1);
    type->marked = (bounds){0, sizes[0] * sizes[1] * extent_of(old), true};
}

static void make_subarray(model *type, const model *old, int order) {
    int sizes[2], lengths[2], starts[2];
    bool chosen[2][8];
    for (int d = 0; d < 2; d++) {
        sizes[d] = between(1, 8);
        lengths[d] = between(1, sizes[d]);
        starts[d] = between(0, sizes[d] - lengths[d]);
        for (int i = 0; i < 8; i++) chosen[d][i] = i >= starts[d] && i < starts[d] + lengths[d];
    }
    place_array(type, old, order, sizes, chosen);
    MPI_Type_create_subarray(2, sizes, lengths, starts, order, old->handle, &type->handle);
}

static void make_darray(model *type, const model *old, int order) {
    int sizes[2], grid[2], at[2], kinds[2], arguments[2];
    bool chosen[2][8];
    for (int d = 0; d < 2; d++) {
        sizes[d] = between(1, 8);
        grid[d] = between(1, 3);
        at[d] = between(0, grid[d] - 1);
        bool cyclic = between(0, 1);
        int block = cyclic ? between(1, 3) : (sizes[d] + grid[d] - 1) / grid[d];
        kinds[d] = cyclic ? MPI_DISTRIBUTE_CYCLIC : MPI_DISTRIBUTE_BLOCK;
        arguments[d] = cyclic && block > 1 ? block : MPI_DISTRIBUTE_DFLT_DARG;
        for (int i = 0; i < 8; i++) chosen[d][i] = i / block % grid[d] == at[d];
    }
    place_array(type, old, order, sizes, chosen);
    MPI_Type_create_darray(grid[0] * grid[1], at[0] * grid[1] + at[1], 2, sizes, kinds, arguments,
                           grid, order, old->handle, &type->handle);
}

static model *make(int depth) {
    model *type = fs_allocate_zeroed(1, sizeof *type);
    if (depth == 0) {
        make_predefined(type);
        return type;
    }
    type->derived = true;
    type->alignment = 1;
    model *old = make(depth - 1);
    int order = between(0, 1) ? MPI_ORDER_C : MPI_ORDER_FORTRAN;
    switch (between(0, 7)) {
    case 0: make_struct(type, depth - 1); break;
    case 1: make_resized(type, old); break;
    case 2: make_subarray(type, old, order); break;
    case 3: make_darray(type, old, order); break;
    case 4:
    case 5: make_indexed(type, old); break;
    default: make_regular(type, old);
    }
    discard(old);
    if (type->count <= ENTRIES_MAX) return type;
    discard(type);
    return make(depth - 1);
}

// A few elements of a random type in memory, with the address of every byte of their stream.
typedef struct {
    model *type;
    fs_buffer buffer;
    size_t bytes, span;
    unsigned char *memory, *expected;
    size_t *places; // within `memory`
    bounds data;    // of one element
} sample;

static sample make_sample(void) {
    sample made = {.type = make(between(0, 4))};
    const model *type = made.type;
    int count = between(1, between(0, 3) ? 3 : 1 + ENTRIES_MAX / (type->count + 10));
    MPI_Type_commit(&made.type->handle);
    assert_int_equal(fs_elements_from(count, type->handle, &made.buffer), MPI_SUCCESS);
    for (int i = 0; i < type->count; i++)
        widen(&made.data, (bounds){0, type->entries[i].size, true}, type->entries[i].offset);
    bounds all = made.data;
    widen(&all, made.data, (count - 1) * extent_of(type));

    made.span = all.high - all.low + 1;
    made.memory = fs_allocate(made.span);
    made.expected = fs_allocate(made.span);
    made.buffer.base = (uintptr_t)made.memory - all.low;
    for (size_t i = 0; i < made.span; i++) made.expected[i] = made.memory[i] = test_random(&seed);
    made.places = fs_allocate_zeroed(16 * type->count * count + 1, sizeof *made.places);
    for (int copy = 0; copy < count; copy++)
        for (int i = 0; i < type->count; i++)
            for (long byte = 0; byte < type->entries[i].size; byte++)
                made.places[made.bytes++] =
                    copy * extent_of(type) + type->entries[i].offset + byte - all.low;
    return made;
}

static void discard_sample(sample *used) {
    discard(used->type);
    free(used->memory);
    free(used->expected);
    free(used->places);
}

static void check_measures(const sample *data) {
    const fs_datatype *type = data->buffer.type;
    assert_int_equal(fs_buffer_bytes(&data->buffer), data->bytes);
    assert_int_equal(type->lb, bounds_of(data->type).low);
    assert_int_equal(type->extent, extent_of(data->type));
    assert_int_equal(type->true_lb, data->data.low);
    assert_int_equal(type->true_extent, data->data.high - data->data.low);

    bool gapless = true;
    for (size_t i = 1; i < data->bytes; i++) gapless &= data->places[i] == data->places[i - 1] + 1;
    assert_int_equal(fs_buffer_is_contiguous(&data->buffer), gapless);

    for (size_t i = 0, bytes = 0; i < data->type->count * data->buffer.count; i++) {
        long size = data->type->entries[i % data->type->count].size;
        assert_int_equal(fs_datatype_elements_in(type, bytes), i);
        assert_int_equal(fs_datatype_bytes_of(type, i), bytes);
        if (size > 1) assert_int_equal(fs_datatype_elements_in(type, bytes + 1), -1);
        bytes += size;
    }
}

static void check_runs(const sample *data, size_t position, size_t bytes) {
    for (size_t end = position + bytes; position < end;) {
        fs_run runs[3];
        size_t covered = end - position, start = position;
        size_t count = fs_datatype_runs(data->buffer.type, position, &covered, runs, between(1, 3));
        assert_true(covered > 0);
        for (const fs_run *run = runs; run < runs + count; run++)
            for (size_t i = 0; i < run->count * run->length; i++)
                assert_ptr_equal(data->buffer.base + run->offset + i / run->length * run->stride +
                                     i % run->length,
                                 data->memory + data->places[position++]);
        assert_int_equal(position, start + covered);
    }
}

// Walks the bytes as they would be sent: in slices, if `slice` is given.
static void check_stretches(const sample *data, size_t position, size_t bytes,
                            void (*slice)(fs_stretch *)) {
    for (size_t end = position + bytes; position < end;) {
        fs_block_walk walk = {0};
        fs_buffer_stretch(&data->buffer, position, end - position, &walk.stretch);
        if (slice) slice(&walk.stretch);
        if (slice) assert_in_range(walk.stretch.layout.list.count, 1, FS_SLICE_BLOCKS);
        size_t stop = position + walk.stretch.bytes;
        uintptr_t low, high;
        assert_in_range(stop, position + 1, end);
        assert_true(fs_layout_span(&walk.stretch.layout, &low, &high));
        while (fs_block_walk_next(&walk)) {
            assert_true(walk.address >= low && walk.address + walk.length <= high);
            for (size_t i = 0; i < walk.length; i++)
                assert_ptr_equal(walk.address + i, data->memory + data->places[position++]);
        }
        assert_int_equal(position, stop);
    }
}

// Sums as bytes, so that it suits any type. A byte that the type has twice gets both additions.
static void check_reduction(const sample *data, size_t position, size_t bytes) {
    unsigned char *operands = fs_allocate(bytes + 1);
    for (size_t i = 0; i < bytes; i++)
        data->expected[data->places[position + i]] += operands[i] = test_random(&seed);
    for (size_t done = 0; done < bytes;) {
        fs_stretch stretch;
        fs_buffer_stretch(&data->buffer, position + done, bytes - done, &stretch);
        const unsigned char *next = operands + done;
        done += stretch.bytes;
        fs_stretch_reduce(&stretch, next, FS_OP_SUM, FS_TYPE(MPI_UINT8_T)->index);
    }
    assert_memory_equal(data->memory, data->expected, data->span);
    free(operands);
}

// The same type on both sides, which takes no buffer between them.
static void check_copy_to_twin(const sample *from, size_t position, size_t bytes) {
    unsigned char *memory = fs_allocate_zeroed(from->span, 1);
    unsigned char *expected = fs_allocate_zeroed(from->span, 1);
    fs_buffer twin = from->buffer;
    twin.base += memory - from->memory;
    for (size_t *place = from->places + position; place < from->places + position + bytes; place++)
        expected[*place] = from->memory[*place];
    fs_buffer_copy(&twin, &from->buffer, position, bytes);
    assert_memory_equal(memory, expected, from->span);
    free(memory);
    free(expected);
}

static void check_copies(const sample *from, const sample *to, size_t position, size_t bytes) {
    unsigned char *packed = fs_allocate(bytes + 1);
    fs_buffer_pack(&from->buffer, position, bytes, packed);
    for (size_t i = 0; i < bytes; i++) {
        assert_int_equal(packed[i], from->memory[from->places[position + i]]);
        to->expected[to->places[position + i]] = packed[i];
    }
    if (between(0, 2))
        fs_buffer_copy(&to->buffer, &from->buffer, position, bytes);
    else
        fs_buffer_unpack(&to->buffer, position, bytes, packed);
    assert_memory_equal(to->memory, to->expected, to->span);
    free(packed);
}

static void random_types_match_their_maps(FS_UNUSED void **state) {
    seed = test_setting("TEST_SEED", 1);
    for (long round = test_setting("TEST_ROUNDS", 3000); round > 0; round--) {
        sample from = make_sample(), to = make_sample();
        check_measures(&from);
        check_runs(&from, 0, from.bytes);
        int common = (int)FS_MIN(from.bytes, to.bytes);
        for (int piece = 0; piece < 4; piece++) {
            int position = piece ? between(0, common) : 0;
            int bytes = piece ? between(0, common - position) : common;
            check_runs(&from, position, bytes);
            check_stretches(&from, position, bytes, NULL);
            check_stretches(&from, position, bytes, fs_stretch_slice_tightly);
            check_stretches(&from, position, bytes, fs_stretch_slice_evenly);
            check_copies(&from, &to, position, bytes);
            check_copy_to_twin(&from, position, bytes);
            check_reduction(&to, position, bytes);
        }
        discard_sample(&from);
        discard_sample(&to);
    }
}

static void a_billion_regular_blocks_are_one_run(FS_UNUSED void **state) {
    fs_datatype *row, *plane;
    assert_int_equal(fs_datatype_vector(100000, 3, 32, FS_TYPE(MPI_DOUBLE), &row), MPI_SUCCESS);
    assert_int_equal(fs_datatype_vector(10000, 1, 3200000, row, &plane), MPI_SUCCESS);
    fs_run run;
    size_t bytes = plane->size - 24;
    assert_int_equal(fs_datatype_runs(plane, 24, &bytes, &run, 1), 1);
    assert_memory_equal(&run, (&(fs_run){32, 24, 999999999, 32}), sizeof run);
    fs_datatype_release(row);
    fs_datatype_release(plane);
}

static void listed_blocks_merge(FS_UNUSED void **state) {
    MPI_Datatype handle;
    fs_datatype *type = NULL;
    MPI_Type_indexed(4, (int[]){1, 1, 2, 2}, (int[]){0, 1, 5, 10}, MPI_INT, &handle);
    CHECK(fs_datatype_from(handle, &type) == MPI_SUCCESS);
    assert_true(!type->layout->list.offsets && type->layout->depth == 1);
    assert_true(type->layout->origin == 0 && type->layout->list.length == 8);
    assert_memory_equal(type->layout->loops, (&(fs_loop){3, 20}), sizeof(fs_loop));
    MPI_Type_free(&handle);
}

// A list of a million blocks would take 16 MB.
static void huge_regular_parts_are_never_listed(FS_UNUSED void **state) {
    MPI_Datatype column, handle;
    fs_datatype *type = NULL;
    MPI_Type_vector(1000000, 1, 2, MPI_DOUBLE, &column);
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 8}, (MPI_Datatype[]){MPI_INT, column},
                           &handle);
    CHECK(fs_datatype_from(handle, &type) == MPI_SUCCESS);
    assert_null(type->layout);
    fs_stretch stretch;
    fs_buffer_stretch(&(fs_buffer){0, 1, type}, sizeof(int), type->size - sizeof(int), &stretch);
    assert_true(stretch.bytes == 8000000 && !stretch.layout.list.offsets);
    MPI_Type_free(&column);
    MPI_Type_free(&handle);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_types_match_their_maps),
                                       cmocka_unit_test(a_billion_regular_blocks_are_one_run),
                                       cmocka_unit_test(listed_blocks_merge),
                                       cmocka_unit_test(huge_regular_parts_are_never_listed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
