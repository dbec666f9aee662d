// The stream of messages that a rank takes from a peer, while it has windows and transfers open.
// The sanitizer reports any access outside them.
#include "fuzz.h"

#include "core/progress.h"
#include "mpi/win.h"
#include "mtl/component.h"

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

// Random bytes would seldom name a window, a range near its edges and a payload of the right
// length.
static void feed_request(fuzz_input *input) {
    struct {
        uint8_t window, kind, verb, op, type, runs, bytes;
        int8_t offset, argument, run[4];
    } choice;
    static struct {
        fs_mtl_frame frame;
        fs_wire_request request;
        fs_run runs[64];
    } message;
    fuzz_take(input, &choice, sizeof choice);
    const fs_win *win = fs_handle_find(FS_KIND_WIN, windows[choice.window % WINDOWS]);
    uintptr_t address =
        (uintptr_t)memory[choice.window % WINDOWS] + (uintptr_t)(choice.offset % 32);
    fs_osc_step step = {choice.verb % 6, choice.op % 32,    choice.type,
                        choice.runs % 3, choice.bytes % 32, address};
    if (choice.op < 128 && !fs_osc_verb_is_atomic(step.verb)) step.op = FS_OP_REPLACE;
    message.runs[0] = (fs_run){.offset = choice.run[0] % 8,
                               .length = choice.run[1] & 7,
                               .stride = choice.run[2] % 16,
                               .count = choice.run[3] & 3};
    if (step.runs == 1) step.bytes = (uint32_t)(message.runs[0].length * message.runs[0].count);
    if (step.runs == 2) fuzz_take(input, message.runs, 2 * sizeof(fs_run));

    size_t bytes =
        step.runs * sizeof(fs_run) + fs_osc_step_outbound(&step) + (choice.window == 255);
    uint64_t argument = choice.argument < 0 ? address : (uint64_t)choice.argument % 32;
    message.frame = (fs_mtl_frame){FS_CHANNEL_OSC_REQUEST, sizeof message.request, bytes};
    message.request = (fs_wire_request){
        win->comm->context, 0, choice.kind < 128 ? FS_WIRE_STEP : choice.kind % 16, argument, step};
    feed(&message, offsetof(__typeof__(message), runs) + fs_align_up(bytes, 8));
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
