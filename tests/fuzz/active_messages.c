// The stream of messages that a rank takes from a peer, while it has windows and transfers open.
// The sanitizer reports any access outside them.
#include "fuzz.h"

#include "core/progress.h"
#include "mpi/rma/win.h"
#include "mtl/component.h"
#include "osc/pt2pt/wire.h"

enum { WINDOW_BYTES = 24, WINDOWS = 2, MESSAGE_BYTES = 20000 };

static char *memory[WINDOWS];
static MPI_Win windows[WINDOWS];

int LLVMFuzzerInitialize(FS_UNUSED int *argc, FS_UNUSED char ***argv) {
    MPI_Init(NULL, NULL);
    fs_expect_peers_to_leave(true); // so that a refused message does not end the job
    for (int i = 0; i < WINDOWS; i++) memory[i] = calloc(1, WINDOW_BYTES);
    return 0;
}

static void feed(const void *data, size_t bytes) {
    char *exact = memcpy(malloc(bytes), data, bytes);
    fs_engine_enter();
    REQUIRE(fs_mtl_receive(0, exact, bytes) <= bytes);
    fs_mtl_receiving_finalize();
    while (fs_progress_poll()) continue;
    fs_engine_leave();
    free(exact);
}

enum { PAYLOAD_WORDS = 64, LIST_IDS = 2 };

static void feed_payload(fs_wire_request request, const uint64_t *payload, size_t bytes) {
    struct {
        fs_mtl_frame frame;
        fs_wire_request request;
        uint64_t payload[PAYLOAD_WORDS];
    } message = {fs_mtl_frame_of(FS_CHANNEL_OSC_REQUEST, sizeof request, bytes), request};
    memcpy(message.payload, payload, sizeof message.payload);
    feed(&message, offsetof(__typeof__(message), payload) + fs_align_up(bytes, 8));
}

// Small numbers, or now and then any at all.
static void take_numbers(fuzz_input *input, uint64_t *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        int8_t small;
        fuzz_take(input, &small, 1);
        numbers[i] = (uint64_t)(small < 0 ? small % 16 : small % 8);
        if (small == INT8_MAX) fuzz_take(input, &numbers[i], sizeof *numbers);
    }
}

// Random bytes would seldom name a window, a range near its edges and a payload of the right
// length.
static void feed_request(fuzz_input *input) {
    struct {
        uint8_t window, kind, verb, op, type, loops, bytes;
        int8_t offset, argument;
    } choice;
    uint64_t payload[PAYLOAD_WORDS] = {0};
    fuzz_take(input, &choice, sizeof choice);
    const fs_win *win = fs_handle_find(FS_KIND_WIN, windows[choice.window % WINDOWS]);
    uintptr_t address =
        (uintptr_t)memory[choice.window % WINDOWS] + (uintptr_t)(choice.offset % 32);
    size_t layout_bytes = sizeof(fs_encoded_layout) + choice.loops % 7 * sizeof(fs_loop);
    fs_fragment fragment = {choice.verb % 6,   choice.op % 32,
                            choice.type,       choice.loops < 128 ? 0 : layout_bytes,
                            choice.bytes % 32, address};
    if (choice.op < 128 && !fs_osc_verb_is_atomic(fragment.verb)) fragment.op = FS_OP_REPLACE;
    size_t bytes = fragment.layout_bytes + fs_fragment_outbound(&fragment);
    take_numbers(input, payload, fragment.layout_bytes / 8);
    ((fs_encoded_layout *)payload)->list_id %= LIST_IDS;

    uint16_t kind = choice.kind < 128 ? FS_WIRE_FRAGMENT : choice.kind % FS_WIRE_KINDS;
    if (kind == FS_WIRE_LIST) {
        fs_encoded_list *list = (fs_encoded_list *)payload;
        *list = (fs_encoded_list){choice.verb % LIST_IDS, choice.loops % 4, choice.bytes % 8};
        bytes = fs_encoded_list_bytes(list->count, list->length);
        take_numbers(input, (uint64_t *)list->numbers, (bytes - sizeof *list) / 8);
    }
    uint64_t argument = choice.argument < 0 ? address : (uint64_t)choice.argument % 32;
    feed_payload((fs_wire_request){win->name, 0, kind, choice.type % 16, argument, fragment},
                 payload, bytes + (choice.window == 255));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static char outgoing[MESSAGE_BYTES];
    static MPI_Request send = MPI_REQUEST_NULL;
    int is_sent;
    MPI_Test(&send, &is_sent, MPI_STATUS_IGNORE);
    if (is_sent) MPI_Isend(outgoing, MESSAGE_BYTES, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &send);
    MPI_Win_create(memory[0], WINDOW_BYTES, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &windows[0]);
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &windows[1]);
    MPI_Win_attach(windows[1], memory[1], WINDOW_BYTES);

    fuzz_input input = {data, size};
    uint8_t requests;
    fuzz_take(&input, &requests, 1);
    for (int i = 0; i < requests % 4; i++) feed_request(&input);
    if (input.left) feed(input.next, input.left);

    for (int i = 0; i < WINDOWS; i++) MPI_Win_free(&windows[i]);
    return 0;
}
