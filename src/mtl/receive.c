// The receiving side: finds the messages in each peer's stream, and lands the large payloads.
#include "mtl/component.h"

#include "core/map.h"

#include <stdlib.h>

// A payload that arrives in pieces.
typedef struct {
    size_t left;    // bytes of the stream, padding included
    size_t wanted;  // how many of those go into the buffer
    fs_buffer into; // `type` is NULL if the payload is dropped
    size_t position;
    fs_completion *landed;
} pending_receive;

static fs_mtl_handler *handlers[FS_CHANNELS];
static fs_map pending_receives; // by source

void fs_mtl_listen(fs_channel channel, fs_mtl_handler *handler) { handlers[channel] = handler; }

void fs_mtl_land(const fs_mtl_message *message, const fs_buffer *into, size_t position,
                 fs_completion *landed) {
    size_t wanted = FS_MIN(message->payload_bytes, fs_buffer_bytes(into) - position);
    if (message->payload) {
        if (wanted) fs_buffer_unpack(into, position, wanted, message->payload);
        if (landed) landed->done(landed);
        return;
    }
    pending_receive *pending = fs_map_find(&pending_receives, (uint64_t)message->source);
    *pending = (pending_receive){pending->left, wanted, *into, position, landed};
    fs_datatype_retain(into->type);
}

static void advance(int source, pending_receive *pending, size_t bytes) {
    size_t data = FS_MIN(bytes, pending->wanted);
    pending->wanted -= data;
    pending->position += data;
    if ((pending->left -= bytes) > 0) return;
    fs_map_remove(&pending_receives, (uint64_t)source);
    if (pending->into.type) fs_datatype_release(pending->into.type);
    if (pending->landed) pending->landed->done(pending->landed);
    free(pending);
}

static size_t take_piece(int source, pending_receive *pending, const char *data, size_t bytes) {
    bytes = FS_MIN(bytes, pending->left);
    if (pending->wanted)
        fs_buffer_unpack(&pending->into, pending->position, FS_MIN(bytes, pending->wanted), data);
    advance(source, pending, bytes);
    return bytes;
}

// Returns the bytes used, or 0 if the message is not all there.
static size_t take_message(int source, const char *data, size_t bytes) {
    if (bytes < sizeof(fs_mtl_frame)) return 0;
    fs_mtl_frame frame = *(const fs_mtl_frame *)data;
    size_t channel = frame & 0xff, header_bytes = frame >> 8 & 0xff, payload_bytes = frame >> 16;
    if (channel >= FS_CHANNELS || header_bytes > FS_MTL_HEADER_MAX) {
        fs_lose_peer(source, "it sent a malformed message");
        return bytes;
    }
    bool is_inline = payload_bytes <= FS_MTL_INLINE_MAX;
    size_t payload_at = sizeof frame + fs_align_up(header_bytes, 8);
    size_t padded_payload = fs_align_up(payload_bytes, 8);
    size_t length = payload_at + (is_inline ? padded_payload : 0);
    if (bytes < length) return 0;

    if (!is_inline) {
        pending_receive *pending = FS_NEW(pending_receive);
        pending->left = padded_payload;
        fs_map_set(&pending_receives, (uint64_t)source, pending);
    }
    fs_mtl_message message = {source, data + sizeof frame, header_bytes,
                              is_inline ? data + payload_at : NULL, payload_bytes};
    if (handlers[channel]) handlers[channel](&message);
    return length;
}

static pending_receive *landing_from(int source) {
    return pending_receives.count ? fs_map_find(&pending_receives, (uint64_t)source) : NULL;
}

size_t fs_mtl_receive(int source, const char *data, size_t bytes) {
    size_t used = 0;
    for (size_t step = 1; used < bytes && step > 0; used += step) {
        pending_receive *pending = landing_from(source);
        step = pending ? take_piece(source, pending, data + used, bytes - used)
                       : take_message(source, data + used, bytes - used);
    }
    return used;
}

void *fs_mtl_receive_in_place(int source, size_t *bytes) {
    const pending_receive *pending = landing_from(source);
    if (!pending || !pending->wanted || !fs_buffer_is_contiguous(&pending->into)) return NULL;
    *bytes = pending->wanted;
    return fs_buffer_start(&pending->into) + pending->position;
}

void fs_mtl_received_in_place(int source, size_t bytes) {
    advance(source, landing_from(source), bytes);
}

void fs_mtl_receiving_finalize(void) { fs_map_clear(&pending_receives, free); }
