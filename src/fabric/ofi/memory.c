#include "fabric/ofi/memory.h"

#include "core/error.h"
#include "core/map.h"

#include <sys/mman.h>

enum { OWN_BUFFERS = 2 }; // the bounce pool, and the buffers for receives

struct fs_ofi_bounce_pool fs_ofi_pool;

static fs_registration *own_buffers[OWN_BUFFERS];
static size_t own_buffer_count;
static fs_map regions_by_key; // unless the provider makes the keys

static bool has_mode(int mode) { return fs_ofi_provider.info->domain_attr->mr_mode & mode; }

static uint64_t flags_for(fs_access access) {
    uint64_t flags = FI_SEND | FI_WRITE | FI_REMOTE_READ;
    if (access >= FS_ACCESS_BUFFER) flags |= FI_RECV | FI_READ;
    return access >= FS_ACCESS_WINDOW ? flags | FI_REMOTE_WRITE : flags;
}

// Short keys come round again, and the opx provider would take one that is still in use.
static int find_free_key(uint64_t *out) {
    static uint64_t serial;
    size_t key_bytes = fs_ofi_provider.info->domain_attr->mr_key_size;
    bool is_short = !has_mode(FI_MR_PROV_KEY) && key_bytes > 0 && key_bytes < sizeof serial;
    uint64_t largest = is_short ? (UINT64_C(1) << 8 * key_bytes) - 1 : UINT64_MAX;
    if (regions_by_key.count >= largest)
        return fs_error(MPI_ERR_OTHER, "all %zu of libfabric's memory keys are in use",
                        regions_by_key.count);
    do *out = serial++ % largest + 1;
    while (fs_map_find(&regions_by_key, *out));
    return MPI_SUCCESS;
}

static int bind_to_endpoint(struct fid_mr *region) {
    FS_TRY(fs_ofi_check(fi_mr_bind(region, &fs_ofi.endpoint->fid, 0), "bind memory"));
    return fs_ofi_check(fi_mr_enable(region), "enable memory");
}

static int make_region(fs_span span, fs_access access, void **handle) {
    uint64_t key = 0;
    struct fid_mr *region = NULL;
    FS_TRY(find_free_key(&key));
    FS_TRY(fs_ofi_check(fi_mr_reg(fs_ofi.domain, (void *)span.low, fs_span_bytes(span),
                                  flags_for(access), 0, key, 0, &region, NULL),
                        "register memory (see ulimit -l)"));
    int status = has_mode(FI_MR_ENDPOINT) ? bind_to_endpoint(region) : MPI_SUCCESS;
    if (status != MPI_SUCCESS) {
        fi_close(&region->fid);
        return status;
    }
    if (!has_mode(FI_MR_PROV_KEY)) fs_map_set(&regions_by_key, key, region);
    *handle = region;
    return MPI_SUCCESS;
}

static void close_region(void *handle) {
    struct fid_mr *region = handle;
    if (!has_mode(FI_MR_PROV_KEY)) fs_map_remove(&regions_by_key, fi_mr_key(region));
    fi_close(&region->fid);
}

static fs_registry registry = {make_region, close_region, .may_cache = true};

int fs_ofi_register(const void *base, size_t bytes, fs_access access, fs_registration **out) {
    return fs_registry_hold(&registry, fs_span_of(base, bytes), access, 0, out);
}

fs_registration *fs_ofi_borrow(const void *base, size_t bytes, unsigned flags) {
    fs_span span = fs_span_of(base, bytes);
    fs_registration *held = fs_registry_borrow_held(&registry, span);
    return held ? held : fs_registry_borrow(&registry, span, flags);
}

fs_ofi_key fs_ofi_key_of(const fs_registration *registration) {
    return (fs_ofi_key){fi_mr_key(registration->handle),
                        has_mode(FI_MR_VIRT_ADDR) ? 0 : registration->span.low};
}

int fs_ofi_buffer_create(size_t bytes, fs_registration **out) {
    assert(own_buffer_count < OWN_BUFFERS);
    void *base = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (base == MAP_FAILED) return fs_error(MPI_ERR_NO_MEM, "no memory for buffers: %m");
    int status = fs_ofi_register(base, bytes, FS_ACCESS_BUFFER, out);
    if (status == MPI_SUCCESS)
        own_buffers[own_buffer_count++] = *out;
    else
        munmap(base, bytes);
    return status;
}

int fs_ofi_memory_open(void) {
    FS_TRY(fs_ofi_buffer_create(FS_SLAB_POOL_BYTES + 1, &fs_ofi_pool.registration));
    fs_ofi_pool.slabs.base = (char *)fs_ofi_pool.registration->span.low;
    fs_ofi_key key = fs_ofi_key_of(fs_ofi_pool.registration);
    fs_ofi.address.spare_byte =
        (struct fi_rma_iov){(uintptr_t)fs_ofi_spare_byte() - key.base, 1, key.key};
    return MPI_SUCCESS;
}

void fs_ofi_deregister_all(void) { fs_registry_close(&registry); }

void fs_ofi_memory_free(void) {
    while (own_buffer_count > 0) {
        fs_registration *buffer = own_buffers[--own_buffer_count];
        munmap((void *)buffer->span.low, fs_span_bytes(buffer->span));
        fs_registry_drop(buffer, 0);
    }
    fs_map_clear(&regions_by_key, NULL);
    fs_ofi_pool = (struct fs_ofi_bounce_pool){0};
}
