// The performance variables: the counters of osc/monitor/counts.h, for this rank and all of its
// windows.
#include "mpi/tool/tool.h"

#include "boot/boot.h"
#include "fabric/registry.h"
#include "mpi/text.h"
#include "osc/monitor/counts.h"

#include <stdio.h>

static uint64_t of_verb(int verb, FS_UNUSED int element) {
    return fs_counts_traffic(&fs_osc_totals, verb, FS_EVERY).operations;
}

static uint64_t bytes_of_verb(int verb, FS_UNUSED int element) {
    return fs_counts_traffic(&fs_osc_totals, verb, FS_EVERY).bytes;
}

static uint64_t of_size(int verb, int size_class) {
    return fs_counts_operations(&fs_osc_totals, verb, FS_EVERY, size_class);
}

static uint64_t by_route(int route, FS_UNUSED int element) {
    return fs_counts_traffic(&fs_osc_totals, FS_EVERY, route).operations;
}

static uint64_t bytes_by_route(int route, FS_UNUSED int element) {
    return fs_counts_traffic(&fs_osc_totals, FS_EVERY, route).bytes;
}

static uint64_t calls(int kind, FS_UNUSED int element) { return fs_osc_totals.calls[kind]; }

static uint64_t waited(int kind, FS_UNUSED int element) { return fs_osc_totals.waited_ns[kind]; }

static uint64_t to_target(FS_UNUSED int member, int rank) {
    return fs_osc_traffic_to(rank).operations;
}

static uint64_t bytes_to_target(FS_UNUSED int member, int rank) {
    return fs_osc_traffic_to(rank).bytes;
}

static uint64_t cache_hits(FS_UNUSED int member, FS_UNUSED int element) {
    return fs_registration_cache.hits;
}

static uint64_t cache_misses(FS_UNUSED int member, FS_UNUSED int element) {
    return fs_registration_cache.misses;
}

enum { ONE_FOR_EACH_RANK = 0 };
static const char *const target[] = {"target"}, *const cache[] = {"registration_cache"};

// Variables that are named farside_MEMBER_SUFFIX.
static const struct family {
    const char *const *members;
    int count;
    const char *suffix;
    int class, length;
    uint64_t (*read)(int member, int element);
    const char *help;
} families[] = {
    {fs_verb_names, FS_OSC_VERBS, "operations", MPI_T_PVAR_CLASS_COUNTER, 1, of_verb,
     "Operations of this kind that this rank has issued."},
    {fs_verb_names, FS_OSC_VERBS, "bytes", MPI_T_PVAR_CLASS_AGGREGATE, 1, bytes_of_verb,
     "Bytes of their targets that this rank's operations of this kind have covered."},
    {fs_verb_names, FS_OSC_VERBS, "sizes", MPI_T_PVAR_CLASS_COUNTER, FS_SIZE_CLASSES, of_size,
     "Operations of this kind by size: up to 8 bytes, up to 16, and so on; last, all the rest."},
    {fs_route_names, FS_ROUTES, "operations", MPI_T_PVAR_CLASS_COUNTER, 1, by_route,
     "Operations that this rank has issued by this route."},
    {fs_route_names, FS_ROUTES, "bytes", MPI_T_PVAR_CLASS_AGGREGATE, 1, bytes_by_route,
     "Bytes that this rank's operations have covered by this route."},
    {fs_sync_names, FS_SYNC_OTHER, "calls", MPI_T_PVAR_CLASS_COUNTER, 1, calls,
     "Calls of this kind on windows."},
    {fs_sync_names, FS_SYNCS, "waited_ns", MPI_T_PVAR_CLASS_TIMER, 1, waited,
     "Nanoseconds spent waiting in calls of this kind."},
    {target, 1, "operations", MPI_T_PVAR_CLASS_COUNTER, ONE_FOR_EACH_RANK, to_target,
     "This rank's operations on each rank of MPI_COMM_WORLD."},
    {target, 1, "bytes", MPI_T_PVAR_CLASS_AGGREGATE, ONE_FOR_EACH_RANK, bytes_to_target,
     "Bytes that this rank's operations have covered on each rank of MPI_COMM_WORLD."},
    {cache, 1, "hits", MPI_T_PVAR_CLASS_COUNTER, 1, cache_hits,
     "Large transfers and messages that found their buffer's registration in the cache."},
    {cache, 1, "misses", MPI_T_PVAR_CLASS_COUNTER, 1, cache_misses,
     "Large transfers and messages that looked for it there in vain."},
};

int fs_tool_counter_at(int index, fs_tool_counter *out) {
    for (size_t i = 0; index >= 0 && i < FS_LENGTH(families); index -= families[i++].count) {
        const struct family *family = &families[i];
        if (index >= family->count) continue;
        *out = (fs_tool_counter){.help = family->help,
                                 .class = family->class,
                                 .length = family->length ? family->length
                                                          : FS_MAX(fs_job_expected_size(), 1),
                                 .member = index,
                                 .read = family->read};
        snprintf(out->name, sizeof out->name, "farside_%s_%s", family->members[index],
                 family->suffix);
        return MPI_SUCCESS;
    }
    return MPI_T_ERR_INVALID_INDEX;
}

FS_PROFILED(MPI_T_pvar_get_num);
int PMPI_T_pvar_get_num(int *count) {
    int sum = 0;
    for (size_t i = 0; i < FS_LENGTH(families); i++) sum += families[i].count;
    return fs_tool_count(sum, count);
}

FS_PROFILED(MPI_T_pvar_get_index);
int PMPI_T_pvar_get_index(const char *name, int var_class, int *index) {
    FS_TRY(fs_tool_check(name));
    fs_tool_counter counter;
    for (int next = 0; fs_tool_counter_at(next, &counter) == MPI_SUCCESS; next++)
        if (counter.class == var_class && strcmp(counter.name, name) == 0)
            return fs_tool_count(next, index);
    return MPI_T_ERR_INVALID_NAME;
}

// Any output may be a null pointer.
FS_PROFILED(MPI_T_pvar_get_info);
int PMPI_T_pvar_get_info(int index, char *name, int *name_len, int *verbosity, int *var_class,
                         MPI_Datatype *datatype, MPI_T_enum *enumtype, char *desc, int *desc_len,
                         int *bind, int *readonly, int *continuous, int *atomic) {
    fs_tool_counter counter;
    FS_TRY(fs_tool_answer(MPI_SUCCESS));
    FS_TRY(fs_tool_counter_at(index, &counter));
    fs_string_offer(counter.name, name, name_len);
    fs_string_offer(counter.help, desc, desc_len);
    if (verbosity) *verbosity = MPI_T_VERBOSITY_USER_BASIC;
    if (var_class) *var_class = counter.class;
    if (datatype) *datatype = MPI_UNSIGNED_LONG_LONG;
    if (enumtype) *enumtype = MPI_T_ENUM_NULL;
    if (bind) *bind = MPI_T_BIND_NO_OBJECT;
    if (readonly) *readonly = false;
    if (continuous) *continuous = false;
    if (atomic) *atomic = true;
    return MPI_SUCCESS;
}
