// The life of the endpoint and of what goes with it.
#include "core/error.h"
#include "core/log.h"
#include "fabric/ofi/liveness.h"
#include "fabric/ofi/memory.h"
#include "fabric/ofi/receive.h"
#include "fabric/ofi/request.h"
#include "fabric/ofi/rouse.h"

static unsigned users;

static int create_resources(void) {
    FS_TRY(fs_ofi_endpoint_create());
    fs_ofi_survey_atomics();
    return fs_ofi_memory_open();
}

// Regions that are bound to an endpoint must go before it. Others must outlast it, since it may
// still be using them.
static void destroy_resources(void) {
    if (fs_ofi_provider.info->domain_attr->mr_mode & FI_MR_ENDPOINT)
        fs_ofi_receives_cancel();
    else
        fs_ofi_endpoint_close();
    fs_ofi_deregister_all();
    fs_ofi_endpoint_close();
    fs_ofi_requests_discard();
    fs_ofi_receives_forget();
    fs_ofi_memory_free();
    fs_ofi_domain_close();
}

static void announce(void) {
    fs_text provider = {0};
    fs_ofi_describe(&provider);
    fs_verbose("ofi", "using %s", provider.chars);
    fs_verbose("ofi", "it has %s, %s, and %s",
               fs_ofi_has_basic_atomics() ? "atomics" : "no atomics",
               fs_ofi_provider.orders_writes ? "ordered writes" : "no ordered writes",
               fs_ofi.wait_object >= 0 ? "a wait object" : "no wait object");
}

static void inspect(void) {
    fs_ofi_look_for_silent_peers();
    fs_registration_cache_tidy();
}

int fs_ofi_open(void) {
    if (users == 0) {
        FS_TRY(fs_ofi_find_provider());
        int status = fs_ofi_keeping_signal_handlers(create_resources);
        if (status != MPI_SUCCESS) {
            destroy_resources();
            return status;
        }
        fs_ofi_polling_begin(inspect);
        if (fs_ofi.wait_object < 0) fs_ofi_rousing_begin();
        announce();
    }
    users++;
    return MPI_SUCCESS;
}

void fs_ofi_close(void) {
    if (--users > 0) return;
    if (fs_ofi.wait_object < 0) fs_ofi_rousing_end();
    fs_ofi_polling_end();
    destroy_resources();
}
