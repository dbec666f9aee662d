#include "fabric/ofi/receive.h"

#include "core/error.h"
#include "core/memcheck.h"
#include "fabric/ofi/memory.h"
#include "fabric/ofi/request.h"

static fs_ofi_request receives[FS_OFI_RECEIVES];
static size_t outstanding;
static fs_ofi_receiver *deliver;

static void post(fs_ofi_request *receive) {
    receive->bytes = FS_SLAB_BYTES;
    outstanding++;
    fs_ofi_submit(receive);
}

static void take_message(fs_ofi_request *receive) {
    outstanding--;
    if (!deliver) return;
    fs_memcheck_define(receive->local, receive->bytes);
    deliver(receive->local, receive->bytes);
    post(receive);
}

int fs_ofi_listen(fs_ofi_receiver *receiver) {
    size_t count = FS_MIN(FS_LENGTH(receives), fs_ofi_provider.info->rx_attr->size);
    fs_registration *buffers;
    FS_TRY(fs_ofi_buffer_create(count * FS_SLAB_BYTES, &buffers));
    deliver = receiver;
    for (size_t i = 0; i < count; i++) {
        receives[i] = (fs_ofi_request){.verb = FS_OFI_RECEIVE,
                                       .local = (char *)buffers->span.low + i * FS_SLAB_BYTES,
                                       .registration = buffers,
                                       .done = take_message};
        post(&receives[i]);
    }
    return MPI_SUCCESS;
}

void fs_ofi_stop_listening(void) { deliver = NULL; }

// A cancellation may fail in silence, so the wait for it is limited.
void fs_ofi_receives_cancel(void) {
    enum { PATIENCE_NS = 1000000000 };
    fs_ofi_discard_refused_receives();
    for (size_t i = 0; outstanding > 0 && i < FS_LENGTH(receives); i++)
        fi_cancel(&fs_ofi.endpoint->fid, &receives[i].context);
    uint64_t deadline_ns = fs_now_ns() + PATIENCE_NS;
    while ((outstanding > 0 || fs_ofi_is_busy()) && fs_now_ns() < deadline_ns) fs_ofi_poll();
}

void fs_ofi_receives_forget(void) { outstanding = 0; }
