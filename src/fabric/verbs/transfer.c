#include "fabric/verbs/transfer.h"

#include "core/in_flight.h"
#include "core/memcheck.h"
#include "datatype/walk.h"
#include "fabric/verbs/connection.h"

enum {
    GATHERED_BLOCK_BYTES = 2 * 1024, // a work request costs about as much as copying this much
    EAGER_POST_BYTES = 4 * 1024,     // worth a doorbell of its own
    STRIPE_ALIGNMENT = 4096,
};

// The gaps of a scattered buffer are not the transfer's, so it registers nothing of its own.
static fs_registration *find_registration(const fs_verbs_transfer *transfer, size_t bytes,
                                          unsigned flags) {
    const fs_buffer *local = transfer->local;
    ptrdiff_t low, high;
    if (fs_buffer_is_contiguous(local))
        return fs_verbs_borrow(fs_span_of(fs_buffer_start(local), bytes),
                               flags | (transfer->is_write ? 0 : FS_FOR_WRITING));
    if (fs_buffer_block_bytes(local) < GATHERED_BLOCK_BYTES ||
        !fs_datatype_span(local->type, local->count, &low, &high))
        return NULL;
    return fs_verbs_borrow_held(
        (fs_span){local->base + (uintptr_t)low, local->base + (uintptr_t)high}, flags);
}

// The buffer is in flight before the lock goes, or another thread might move its pages meanwhile.
void fs_verbs_transfer_begin(fs_verbs_transfer *transfer, size_t bytes, unsigned flags) {
    transfer->registration = NULL;
    if (bytes < GATHERED_BLOCK_BYTES) return;
    fs_in_flight_add(1);
    transfer->registration = find_registration(transfer, bytes, flags);
    if (!transfer->registration) fs_in_flight_remove(1);
}

void fs_verbs_transfer_end(fs_verbs_transfer *transfer) {
    if (!transfer->registration) return;
    fs_registration_release(transfer->registration);
    fs_in_flight_remove(1);
}

static void aim(struct ibv_send_wr *request, const fs_verbs_transfer *transfer,
                const fs_verbs_connection *connection, uintptr_t address) {
    fs_verbs_aim(request, transfer->is_write ? IBV_WR_RDMA_WRITE : IBV_WR_RDMA_READ, address,
                 transfer->remote_keys->on[connection->far_rail]);
}

static size_t largest_request(const fs_verbs_connection *connection) {
    return fs_rails[connection->rail].port->attributes.max_msg_sz;
}

// ---- By copying

static size_t move_inline(const fs_verbs_transfer *transfer, uintptr_t address, size_t position,
                          size_t bytes) {
    fs_verbs_connection *connection = transfer->connection;
    char *data;
    fs_verbs_open_chain(connection);
    aim(fs_verbs_queue_inline(connection, bytes, &data), transfer, connection, address);
    fs_buffer_pack(transfer->local, position, bytes, data);
    return bytes;
}

static size_t move_bounced(const fs_verbs_transfer *transfer, uintptr_t address, size_t position,
                           size_t bytes) {
    fs_verbs_connection *connection = transfer->connection;
    bytes = FS_MIN(bytes, FS_MIN(FS_VERBS_BOUNCE_MAX, largest_request(connection)));
    if (!fs_verbs_bounce_available(bytes)) return 0;
    char *room = fs_verbs_bounce_take(bytes);
    fs_verbs_cleanup cleanup = {room, .position = position, .bytes = bytes,
                                .is_read = !transfer->is_write};
    if (transfer->is_write)
        fs_buffer_pack(transfer->local, position, bytes, room);
    else
        cleanup.into = *transfer->local;
    fs_memcheck_define(room, bytes);
    aim(fs_verbs_queue(connection, room, bytes, fs_verbs_bounce_registration()->lkey, &cleanup),
        transfer, connection, address);
    return bytes;
}

// ---- In place

static const struct ibv_mr *registration_on(const fs_verbs_transfer *transfer,
                                            const fs_verbs_connection *connection) {
    return ((const fs_verbs_memory *)transfer->registration->handle)->on[connection->rail];
}

// `stripe_of` is 0 on the main connection.
static size_t queue_in_place(const fs_verbs_transfer *transfer, fs_verbs_connection *connection,
                             uintptr_t address, const char *local, size_t bytes,
                             uint64_t stripe_of) {
    bytes = FS_MIN(bytes, largest_request(connection));
    fs_verbs_cleanup cleanup = {.registration = transfer->registration,
                                .is_read = !transfer->is_write,
                                .stripe_of = stripe_of};
    aim(fs_verbs_queue(connection, local, bytes, registration_on(transfer, connection)->lkey,
                       &cleanup),
        transfer, connection, address);
    return bytes;
}

// A rail connects when it is first of use, and transfers go without it until then.
static bool can_take_stripe(const fs_verbs_transfer *transfer, fs_verbs_connection *rail) {
    return registration_on(transfer, rail) && transfer->remote_keys->on[rail->far_rail] &&
           (rail->is_up || (!rail->was_refused && fs_verbs_has_pairs_to_spare())) &&
           fs_verbs_make_room(rail);
}

// No flush visits a further rail, so each stripe there is confirmed at once.
static size_t move_striped(const fs_verbs_transfer *transfer, uintptr_t address, const char *local,
                           size_t bytes) {
    fs_verbs_connection *main = transfer->connection;
    size_t rails = 1;
    fs_verbs_pair_rails(main);
    for (fs_verbs_connection *rail = main->next_rail; rail; rail = rail->next_rail)
        rails += can_take_stripe(transfer, rail);
    size_t share = FS_MIN(fs_align_up((bytes - 1) / rails + 1, STRIPE_ALIGNMENT), bytes);
    size_t moved = queue_in_place(transfer, main, address, local, share, 0);
    for (fs_verbs_connection *rail = main->next_rail; rail && moved < bytes;
         rail = rail->next_rail) {
        if (!can_take_stripe(transfer, rail)) continue;
        moved += queue_in_place(transfer, rail, address + moved, local + moved,
                                FS_MIN(share, bytes - moved), main->queued);
        fs_verbs_confirm(rail, rail->queued);
    }
    return moved;
}

static size_t move_in_place(const fs_verbs_transfer *transfer, uintptr_t address, size_t position,
                            size_t bytes) {
    struct iovec block = {fs_buffer_start(transfer->local) + position};
    if (!fs_buffer_is_contiguous(transfer->local))
        fs_buffer_list_blocks(transfer->local, position, &bytes, &block, 1);
    if (bytes >= FS_VERBS_STRIPED_BYTES && transfer->may_stripe)
        return move_striped(transfer, address, block.iov_base, bytes);
    return queue_in_place(transfer, transfer->connection, address, block.iov_base, bytes, 0);
}

size_t fs_verbs_transfer_move(const fs_verbs_transfer *transfer, uintptr_t address, size_t position,
                              size_t bytes) {
    fs_verbs_connection *connection = transfer->connection;
    if (!fs_verbs_make_room(connection)) return 0;
    bool fits_inline = transfer->is_write && bytes <= connection->inline_bytes;
    size_t moved = transfer->registration ? move_in_place(transfer, address, position, bytes)
                   : fits_inline          ? move_inline(transfer, address, position, bytes)
                                          : move_bounced(transfer, address, position, bytes);
    if (moved >= EAGER_POST_BYTES) fs_verbs_post(connection);
    return moved;
}
