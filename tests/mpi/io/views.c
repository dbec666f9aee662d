// ranks: 3
// routes: files
// Random views, memory layouts, hints and routines, against a model that knows each byte's owner.
#include "files.h"

enum { MOST_PERIOD = 300, FILE_BYTES = 40000, NOBODY = -1, OLD = 0xee, UNTOUCHED = 0xdd };

// Every rank draws the same numbers.
static uint64_t seed;
static int draw(int bound) { return (int)(test_random(&seed) % (uint64_t)bound); }

// From `displacement` on, the file is tiles in which each byte has one owner or none.
static struct {
    int displacement, period, owners[MOST_PERIOD];
    int first[8], count[8]; // each rank's access, within its own bytes
    int memory_block, memory_stride;
} model;

static unsigned char given[3 * FILE_BYTES], taken[3 * FILE_BYTES], expected[3 * FILE_BYTES];

static void draw_model(void) {
    model.displacement = draw(100);
    model.period = ranks + draw(MOST_PERIOD - ranks);
    int longest = 1 + draw(40), holes = draw(2);
    for (int at = 0; at < model.period;)
        for (int owner = draw(ranks + holes) - holes, n = 1 + draw(longest); n && at < model.period;
             n--)
            model.owners[at++] = owner;
    for (int each = 0; each < ranks; each++) {
        int room = 0;
        for (int at = model.displacement; at < FILE_BYTES; at++)
            room += model.owners[(at - model.displacement) % model.period] == each;
        model.first[each] = draw(room / 4 + 1);
        model.count[each] = draw(8) ? draw(room - model.first[each] + 1) : 0;
    }
    model.memory_block = draw(2) ? FILE_BYTES : 1 + draw(20);
    model.memory_stride = model.memory_block + 1 + draw(model.memory_block);
}

static int memory_index(int index) {
    return index / model.memory_block * model.memory_stride + index % model.memory_block;
}

static unsigned char value_of(int owner, int index) { return (index * 7 + owner * 50) % 199; }

static MPI_Datatype make_filetype(void) {
    int offsets[MOST_PERIOD], count = 0;
    for (int at = 0; at < model.period; at++)
        if (model.owners[at] == rank) offsets[count++] = at;
    MPI_Datatype bytes, tile, tiles;
    MPI_Type_create_indexed_block(count, 1, offsets, MPI_BYTE, &bytes);
    MPI_Type_create_resized(bytes, 0, model.period, &tile);
    MPI_Type_contiguous(1 + draw(3), tile, &tiles);
    MPI_Type_free(&bytes);
    MPI_Type_free(&tile);
    return tiles;
}

static MPI_Datatype make_memory_type(void) {
    int blocks = model.count[rank] / model.memory_block;
    MPI_Datatype parts[] = {MPI_DATATYPE_NULL, MPI_BYTE}, whole;
    MPI_Type_vector(blocks, model.memory_block, model.memory_stride, MPI_BYTE, &parts[0]);
    MPI_Type_create_struct(2, (int[]){1, model.count[rank] % model.memory_block},
                           (MPI_Aint[]){0, blocks * model.memory_stride}, parts, &whole);
    MPI_Type_free(&parts[0]);
    MPI_Type_commit(&whole);
    return whole;
}

// Returns the bytes that the status reports.
#define ACCESS_SOMEHOW(verb, buffer)                                                               \
    static int verb##_somehow(MPI_File file, MPI_Datatype type) {                                  \
        MPI_Status status;                                                                         \
        MPI_Request request = MPI_REQUEST_NULL;                                                    \
        int first = model.first[rank], bytes;                                                      \
        MPI_File_seek(file, first, MPI_SEEK_SET);                                                  \
        switch (draw(6)) {                                                                         \
        case 0: MPI_File_##verb(file, buffer, 1, type, &status); break;                            \
        case 1: MPI_File_i##verb##_at(file, first, buffer, 1, type, &request); break;              \
        case 2: MPI_File_##verb##_all_c(file, buffer, 1, type, &status); break;                    \
        case 3: MPI_File_##verb##_at_all(file, first, buffer, 1, type, &status); break;            \
        case 4: MPI_File_i##verb##_all(file, buffer, 1, type, &request); break;                    \
        default:                                                                                   \
            MPI_File_##verb##_at_all_begin(file, first, buffer, 1, type);                          \
            MPI_File_##verb##_at_all_end(file, buffer, &status);                                   \
        }                                                                                          \
        if (request != MPI_REQUEST_NULL) MPI_Wait(&request, &status);                              \
        MPI_Get_elements(&status, MPI_BYTE, &bytes);                                               \
        return bytes;                                                                              \
    }
ACCESS_SOMEHOW(write, given)
ACCESS_SOMEHOW(read, taken)

// Fills `expected` with what the writes leave in the file. Returns how many of this rank's bytes,
// accessed or not, lie before `end`.
static int model_file(int end) {
    int seen[8] = {0}, mine = 0;
    memset(expected, OLD, FILE_BYTES);
    for (int at = model.displacement; at < FILE_BYTES; at++) {
        int owner = model.owners[(at - model.displacement) % model.period];
        if (owner == NOBODY) continue;
        int index = seen[owner]++ - model.first[owner];
        if (index >= 0 && index < model.count[owner]) expected[at] = value_of(owner, index);
        mine += owner == rank && at < end;
    }
    return mine;
}

static void check_write(MPI_File file, MPI_Datatype type) {
    for (int i = 0; i < model.count[rank]; i++) given[memory_index(i)] = value_of(rank, i);
    CHECK_EQUAL(write_somehow(file, type), model.count[rank]);
    MPI_Barrier(MPI_COMM_WORLD);
    model_file(0);
    CHECK_EQUAL(peek(0, taken, sizeof taken), FILE_BYTES);
    CHECK(memcmp(taken, expected, FILE_BYTES) == 0);
}

// The file may end in the middle of the access.
static void check_read(MPI_File file, MPI_Datatype type) {
    int end = draw(2) ? FILE_BYTES : draw(FILE_BYTES), before_end = model_file(end);
    MPI_File_set_size(file, end);
    MPI_Offset position;
    MPI_File_seek(file, 0, MPI_SEEK_END);
    MPI_File_get_position(file, &position);
    CHECK_EQUAL(position, before_end);

    int count = before_end - model.first[rank];
    count = count < 0 ? 0 : count < model.count[rank] ? count : model.count[rank];
    memset(taken, UNTOUCHED, sizeof taken);
    memset(expected, UNTOUCHED, sizeof expected);
    for (int i = 0; i < count; i++) expected[memory_index(i)] = value_of(rank, i);
    CHECK_EQUAL(read_somehow(file, type), count);
    CHECK(memcmp(taken, expected, sizeof taken) == 0);
}

static void draw_hint(MPI_File file, const char *key, int bound) {
    char digits[16];
    snprintf(digits, sizeof digits, " %d ", 1 + draw(bound));
    set_hint(file, key, digits);
}

static void play_round(MPI_File file) {
    draw_model();
    draw_hint(file, "cb_nodes", ranks);
    draw_hint(file, "cb_buffer_size", draw(2) ? 2000 : 2 * FILE_BYTES);
    set_view(file, 0, MPI_BYTE, MPI_BYTE, "native");
    memset(taken, OLD, FILE_BYTES);
    MPI_File_write_at(file, 0, taken, rank == 0 ? FILE_BYTES : 0, MPI_BYTE, MPI_STATUS_IGNORE);
    set_view(file, model.displacement, MPI_BYTE, make_filetype(), draw(4) ? "native" : "internal");
    MPI_Datatype type = make_memory_type();
    check_write(file, type);
    check_read(file, type);
    MPI_Type_free(&type);
}

int main(void) {
    test_start();
    const char *obstacle = files_start();
    if (obstacle) return test_skip(obstacle);
    static char context[64];
    test_context = context;
    MPI_File file = open_scratch();
    long first = test_setting("TEST_SEED", 1), rounds = test_setting("TEST_ROUNDS", 100);
    for (long round = first; round < first + rounds; round++) {
        snprintf(context, sizeof context, "TEST_SEED=%ld", round);
        seed = round;
        play_round(file);
    }
    MPI_File_close(&file);
    return test_finish();
}
