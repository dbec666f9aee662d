// Registered memory.
#include "double.h"

#include <errno.h>

// A test sets this, to run inside the next registration or deregistration.
__attribute__((visibility("default"))) void (*_Atomic double_before_next_registration)(void);

// Tests read this.
__attribute__((visibility("default"))) atomic_size_t double_registrations;

static void run_hook(void) {
    void (*hook)(void) = atomic_exchange(&double_before_next_registration, NULL);
    if (hook) hook();
}

struct ibv_mr *ibv_reg_mr(struct ibv_pd *domain, void *start, size_t bytes, int access) {
    static uint32_t next_key;
    run_hook();
    REQUIRE(bytes > 0, "a registration of no bytes");
    REQUIRE(!(access & (IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC)) ||
                (access & IBV_ACCESS_LOCAL_WRITE),
            "remote writes need local write access");
    bool is_implicit = access & IBV_ACCESS_ON_DEMAND;
    REQUIRE(!is_implicit || (setup.profile.pages_on_demand && !start && bytes == SIZE_MAX),
            "the device cannot page that on demand");
    REQUIRE(!(access & IBV_ACCESS_OPTIONAL_RANGE), "this call takes no optional access flags");
    size_t pinned = is_implicit ? 0 : bytes;
    if (nic.registered_bytes + pinned > setup.memlock) {
        errno = ENOMEM;
        return NULL;
    }
    struct key *key;
    pthread_mutex_lock(&nic.lock);
    do key = &nic.card->keys[++next_key % MAX_KEYS];
    while (key->value);
    key->access = access;
    key->device = identity_of(domain->context).device;
    key->start = (uintptr_t)start;
    key->end = key->start + bytes;
    key->value = next_key;
    nic.registered_bytes += pinned;
    double_registrations++;
    struct ibv_mr *made = create_object(sizeof *made);
    *made = (struct ibv_mr){domain->context, domain, start, bytes, 0, next_key, next_key};
    pthread_mutex_unlock(&nic.lock);
    return made;
}

struct ibv_mr *ibv_reg_mr_iova2(struct ibv_pd *domain, void *start, size_t bytes, uint64_t iova,
                                unsigned access) {
    REQUIRE(iova == (uintptr_t)start, "the double has only virtual addresses");
    REQUIRE(!(access & IBV_ACCESS_RELAXED_ORDERING) || !(access & IBV_ACCESS_REMOTE_WRITE),
            "relaxed ordering would let a flag overtake its data");
    return ibv_reg_mr(domain, start, bytes, (int)access & ~IBV_ACCESS_RELAXED_ORDERING);
}

int ibv_dereg_mr(struct ibv_mr *registration) {
    run_hook();
    nic.card->keys[registration->lkey % MAX_KEYS].value = 0;
    if (registration->length != SIZE_MAX) nic.registered_bytes -= registration->length;
    return destroy_object(registration);
}

void require_key(identity owner, uint32_t key, uintptr_t start, size_t bytes, int access) {
    const card *keys = owner.pid == nic.pid ? nic.card : card_of(owner);
    const struct key *entry = &keys->keys[key % MAX_KEYS];
    REQUIRE(key && entry->value == key, "key %u is not registered", key);
    REQUIRE(entry->device == owner.device, "key %u belongs to another device", key);
    REQUIRE(start >= entry->start && start + bytes <= entry->end,
            "%zu bytes at %#zx are outside key %u", bytes, start, key);
    REQUIRE((entry->access & access) == access, "key %u does not allow access %#x", key, access);
}
