// The three networks. Their modes, keys and inject sizes are those of the providers' manual pages
// and source. Queues and messages are far smaller than the real ones, so that tests reach them,
// and some atomics are missing for the same reason.
#include "strict.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

enum { KIB = 1024 };

static const strict_profile profiles[] = {
    {"cxi",
     {"cxi"},
     {"cxi0", "cxi1"},
     .mr_mode = FI_MR_ENDPOINT | FI_MR_ALLOCATED | FI_MR_PROV_KEY,
     .key_bytes = 8,
     .inject_bytes = 192,
     .largest_message = 1024 * KIB,
     .queue_size = 64,
     .missing_ops = 1 << FI_PROD,
     .has_wait_object = true},
    {"efa",
     {"efa-direct", "efa"},
     {"rdmap0s6-rdm"},
     .mr_mode = FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY,
     .key_bytes = 8,
     .inject_bytes = 4 * KIB,
     .largest_message = 512 * KIB,
     .queue_size = 32,
     .has_wait_object = true},
    {"opx",
     {"OPX-100"},
     {"hfi1_0"},
     .mode = FI_CONTEXT2,
     .key_bytes = 2,
     .inject_bytes = 16,
     .largest_message = 100 * KIB,
     .queue_size = 16,
     .missing_ops = 1 << FI_BOR | 1 << FI_MIN},
};

bool strict_is_set(const char *variable, const char *value) {
    const char *found = getenv(variable);
    return found && strcmp(found, value) == 0;
}

void strict_require(bool condition, const char *rule) {
    if (condition) return;
    fprintf(stderr, "strict libfabric: this rule was broken: %s\n", rule);
    abort();
}

const strict_profile *strict_chosen(void) {
    static const strict_profile *chosen;
    for (size_t i = 0; !chosen && i < sizeof profiles / sizeof *profiles; i++)
        if (strict_is_set("STRICT_PROFILE", profiles[i].provider)) chosen = &profiles[i];
    strict_require(chosen, "STRICT_PROFILE is cxi, efa or opx");
    return chosen;
}

bool strict_has_atomic(enum fi_datatype type, enum fi_op op) {
    if (op == FI_CSWAP) return !strict_is_set("STRICT_ATOMICS", "0");
    return !(strict_chosen()->missing_ops >> op & 1) && (type != FI_DOUBLE || op != FI_MAX);
}

static atomic_flag is_entered = ATOMIC_FLAG_INIT;

void strict_enter(void) {
    strict_require(!atomic_flag_test_and_set(&is_entered), "one thread at a time uses a domain");
}

void strict_leave(void) { atomic_flag_clear(&is_entered); }

static void steal_signal(int number) { _exit(number); }

int strict_admit_domain(const struct fi_info *info) {
    const char *provider = strict_chosen()->provider, *devices = getenv("SLINGSHOT_DEVICES");
    bool has_monitor = !strict_is_set("FI_MR_CACHE_MONITOR", "disabled");
    strict_require(!has_monitor || (strict_is_set("FI_MR_CACHE_MONITOR", "userfaultfd") &&
                                    strict_is_set("FI_MR_CACHE_MAX_COUNT", "0") &&
                                    strict_is_set("FI_OPX_TID_DISABLE", "1")),
                   "memory is neither hooked nor watched");
    strict_require(strcmp(info->fabric_attr->name, "efa-direct") != 0,
                   "a target on efa-direct knows each origin beforehand");
    if (strcmp(provider, "opx") == 0) {
        strict_require(getenv("FI_OPX_UUID"), "an opx job has an id");
        if (!has_monitor) return -FI_ENOMEM;
        signal(SIGTERM, steal_signal);
        signal(SIGSEGV, steal_signal);
    }
    bool has_service =
        getenv("SLINGSHOT_VNIS") && devices && strstr(devices, info->domain_attr->name);
    return strcmp(provider, "cxi") == 0 && !has_service ? -FI_ENOSYS : 0;
}
