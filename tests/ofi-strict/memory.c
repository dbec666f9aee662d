// Registration in each mode. The real provider takes the caller's keys, and counts addresses from
// the start of a region. So under FI_MR_VIRT_ADDR a key holds its region's address.
#include "strict.h"

#include <sys/mman.h>
#include <unistd.h>

enum { SERIAL_BITS = 16, IS_LIVE = 0x5eed };

struct strict_region {
    struct fid_mr outside;
    struct fid_mr *real;
    int mark;
    uintptr_t low, high;
    uint64_t access;
    bool is_bound, is_enabled;
    size_t users;
};

static struct fi_ops_mr *real;
static size_t bound_regions;

static bool has_mode(int mode) { return strict_chosen()->mr_mode & mode; }

size_t strict_bound_regions(void) { return bound_regions; }

uint64_t strict_real_address(uint64_t address, uint64_t key) {
    return has_mode(FI_MR_VIRT_ADDR) ? address - (key >> SERIAL_BITS) : address;
}

static int close_region(struct fid *object) {
    strict_region *region = (strict_region *)object;
    strict_require(region->users == 0, "a region outlasts the operations that use it");
    strict_enter();
    int result = fi_close(&region->real->fid);
    bound_regions -= region->is_bound;
    region->mark = 0;
    free(region);
    strict_leave();
    return result;
}

static int bind_region(struct fid *object, struct fid *endpoint, uint64_t flags) {
    strict_require(has_mode(FI_MR_ENDPOINT) && endpoint->fclass == FI_CLASS_EP && !flags,
                   "a region is bound only to an endpoint, and only under FI_MR_ENDPOINT");
    ((strict_region *)object)->is_bound = true;
    bound_regions++;
    return 0;
}

static void enable(strict_region *region) {
    region->is_enabled = true;
    region->outside.key = fi_mr_key(region->real);
}

static int control_region(struct fid *object, int command, void *argument) {
    strict_region *region = (strict_region *)object;
    strict_require(command == FI_ENABLE && !argument && region->is_bound,
                   "a region is bound, and then enabled");
    enable(region);
    return 0;
}

static uint64_t key_for(const void *base, uint64_t requested) {
    static uint16_t serial;
    if (has_mode(FI_MR_PROV_KEY)) return (uintptr_t)base << SERIAL_BITS | ++serial;
    size_t bits = 8 * strict_chosen()->key_bytes;
    strict_require(bits == 64 || requested >> bits == 0, "a key fits in mr_key_size");
    return requested;
}

static bool is_mapped(uintptr_t low, uintptr_t high) {
    low -= low % (uintptr_t)getpagesize();
    return msync((void *)low, high - low, MS_ASYNC) == 0;
}

static int make_region(struct fid *domain, const void *base, size_t bytes, uint64_t access,
                       uint64_t offset, uint64_t requested_key, uint64_t flags, struct fid_mr **out,
                       void *context) {
    static struct fi_ops functions = {sizeof functions, close_region, bind_region, control_region};
    uintptr_t low = (uintptr_t)base;
    if (has_mode(FI_MR_ALLOCATED) && !is_mapped(low, low + bytes)) return -FI_EFAULT;
    struct fid_mr *made;
    int result;
    strict_enter();
    do
        result = real->reg(domain, base, bytes, access, offset, key_for(base, requested_key), flags,
                           &made, context);
    while (result == -FI_ENOKEY && has_mode(FI_MR_PROV_KEY));
    strict_leave();
    strict_require(result != -FI_ENOKEY, "a key is not in use already, which opx does not check");
    if (result != 0) return result;
    strict_region *region = malloc(sizeof *region);
    strict_require(region, "there is memory");
    *region = (strict_region){{{FI_CLASS_MR, context, &functions}, region, FI_KEY_NOTAVAIL},
                              made,
                              IS_LIVE,
                              low,
                              low + bytes,
                              access};
    if (!has_mode(FI_MR_ENDPOINT)) enable(region);
    *out = &region->outside;
    return 0;
}

void strict_take_over_memory(struct fid_domain *domain) {
    static struct fi_ops_mr ours = {sizeof ours, make_region};
    real = domain->mr;
    domain->mr = &ours;
}

strict_region *strict_use_region(void *descriptor, const void *base, size_t bytes,
                                 uint64_t access) {
    strict_region *region = descriptor;
    strict_require(region || !has_mode(FI_MR_LOCAL), "FI_MR_LOCAL needs a descriptor");
    if (!region) return NULL;
    strict_require(region->mark == IS_LIVE && region->is_enabled, "a descriptor's region is open");
    strict_require((uintptr_t)base >= region->low && (uintptr_t)base + bytes <= region->high,
                   "a buffer lies in its descriptor's region");
    strict_require((region->access & access) == access, "a region allows its local use");
    region->users++;
    return region;
}

void strict_release_region(strict_region *region) {
    if (region) region->users--;
}
