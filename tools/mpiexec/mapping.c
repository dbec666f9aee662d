// The CPUs are cut into units, which are usually cores, and the units are grouped into domains,
// such as sockets. Each rank takes some units of one domain. It is bound to those, or to all of the
// larger parts that hold them.
#include "mapping.h"

#include <stdlib.h>

// What the policy and the job's size come to.
typedef struct {
    fs_level unit, domain, bound;
    bool follows_threads;
    bool spreads_over_cores; // hardware threads are handed out one from each core first
} rules;

typedef struct {
    cpu_set_t cpus;
    int domain, bound_part, sibling, core; // the order in which units are handed out
    bool is_taken;
} unit;

typedef struct {
    unit *first;
    int count;
} unit_range;

typedef struct {
    unit units[CPU_SETSIZE];
    unit_range all, domains[CPU_SETSIZE];
    int domain_count, next_domain;
} pool;

static int part_of(const host_cpus *cpus, fs_level level, size_t cpu) {
    return level == WHOLE_HOST ? 0 : cpus->machine.part_of[level][cpu];
}

// The allowed CPUs that share the level's part with `cpu`.
static cpu_set_t part_around(const host_cpus *cpus, fs_level level, size_t cpu) {
    cpu_set_t part = {0};
    for (size_t other = 0; other < CPU_SETSIZE; other++)
        if (CPU_ISSET(other, &cpus->allowed) &&
            part_of(cpus, level, other) == part_of(cpus, level, cpu))
            CPU_SET(other, &part);
    return part;
}

// How many of those have a lower number.
static int place_in_part(const host_cpus *cpus, fs_level level, size_t cpu) {
    int place = 0;
    for (size_t other = 0; other < cpu; other++)
        place += CPU_ISSET(other, &cpus->allowed) &&
                 part_of(cpus, level, other) == part_of(cpus, level, cpu);
    return place;
}

static bool begins_part(const host_cpus *cpus, fs_level level, size_t cpu) {
    return CPU_ISSET(cpu, &cpus->allowed) && place_in_part(cpus, level, cpu) == 0;
}

int mapping_count_parts(const host_cpus *cpus, fs_level level) {
    int parts = 0;
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) parts += begins_part(cpus, level, cpu);
    return parts;
}

// ---- The rules

static bool holds_cores(fs_level level) { return level < FS_LEVEL_CORE; }

// To bind to sockets or caches is to deal the ranks to them. NUMA nodes are filled one by one.
static fs_level domain_level(const placement_policy *policy) {
    if (policy->is_mapped)
        return holds_cores(policy->map_level) || policy->ranks_per_part ? policy->map_level
                                                                        : WHOLE_HOST;
    bool deals = policy->binding == BIND_TO_PART && holds_cores(policy->bind_level) &&
                 policy->bind_level != FS_LEVEL_NUMA && !policy->width_is_in_parts;
    return deals ? policy->bind_level : WHOLE_HOST;
}

// Ranks that are dealt to parts have the whole part, but on NUMA nodes only if they must share.
static bool binds_to_domain(const placement_policy *policy, fs_level domain, bool ranks_fit) {
    return holds_cores(domain) && !policy->width &&
           (domain != FS_LEVEL_NUMA || policy->ranks_per_part || !ranks_fit);
}

static rules rules_for(const host_cpus *cpus, const placement_policy *policy, int ranks,
                       const int *threads) {
    bool ranks_fit = ranks <= CPU_COUNT(&cpus->allowed),
         has_count = policy->width || policy->stride;
    rules made = {policy_unit(policy), domain_level(policy), FS_LEVEL_THREAD};
    if (policy->binding == BIND_TO_PART)
        made.bound = policy->bind_level;
    else if (binds_to_domain(policy, made.domain, ranks_fit))
        made.bound = made.domain;
    made.follows_threads =
        !has_count && (policy->binding != BIND_TO_PART || holds_cores(made.bound));

    int64_t wanted = 0;
    for (int rank = 0; rank < ranks; rank++) wanted += made.follows_threads ? threads[rank] : 1;
    // Rather a hardware thread each than two ranks that chase each other around one core.
    if (made.unit == FS_LEVEL_CORE && !has_count && ranks_fit &&
        wanted > mapping_count_parts(cpus, FS_LEVEL_CORE)) {
        made.unit = FS_LEVEL_THREAD;
        if (made.bound == FS_LEVEL_CORE) made.bound = FS_LEVEL_THREAD;
    }
    made.spreads_over_cores = made.unit == FS_LEVEL_THREAD && !has_count && wanted == ranks &&
                              !(policy->is_mapped && policy->map_level == FS_LEVEL_THREAD);
    return made;
}

// One unit each, and then more in turn for those with threads, as long as there are any.
static int *widths_for(const rules *made, const placement_policy *policy, int units, int ranks,
                       const int *threads) {
    int *widths = fs_allocate_zeroed((size_t)ranks, sizeof *widths), spare = units - ranks;
    int given = policy->width                     ? policy->width
                : policy->binding == BIND_TO_PART ? 1
                                                  : policy->stride;
    for (int rank = 0; rank < ranks; rank++) widths[rank] = FS_MAX(given, 1);
    for (int width = 2; made->follows_threads && spare > 0 && width <= units; width++) {
        for (int rank = 0; rank < ranks && spare > 0; rank++) {
            if (threads[rank] < width) continue;
            widths[rank] = width;
            spare--;
        }
    }
    return widths;
}

// ---- Handing out units

static int in_handing_order(const void *left, const void *right) {
    const unit *a = left, *b = right;
    if (a->domain != b->domain) return a->domain - b->domain;
    if (a->bound_part != b->bound_part) return a->bound_part - b->bound_part;
    return a->sibling != b->sibling ? a->sibling - b->sibling : a->core - b->core;
}

static void fill(pool *stock, const host_cpus *cpus, const rules *made) {
    stock->all.first = stock->units;
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!begins_part(cpus, made->unit, cpu)) continue;
        int sibling = place_in_part(cpus, FS_LEVEL_CORE, cpu);
        stock->units[stock->all.count++] =
            (unit){.cpus = part_around(cpus, made->unit, cpu),
                   .domain = part_of(cpus, made->domain, cpu),
                   .bound_part = holds_cores(made->bound) ? part_of(cpus, made->bound, cpu) : 0,
                   .sibling = made->spreads_over_cores ? sibling : 0,
                   .core = part_of(cpus, FS_LEVEL_CORE, cpu) * CPU_SETSIZE + sibling};
    }
    qsort(stock->units, (size_t)stock->all.count, sizeof(unit), in_handing_order);
    for (unit *each = stock->units; each < stock->units + stock->all.count; each++) {
        if (each == stock->units || each->domain != each[-1].domain)
            stock->domains[stock->domain_count++].first = each;
        stock->domains[stock->domain_count - 1].count++;
    }
}

static int untaken(unit_range range) {
    int count = 0;
    for (int i = 0; i < range.count; i++) count += !range.first[i].is_taken;
    return count;
}

// Once all units are taken, ranks begin to share them.
static void reuse_if_exhausted(unit_range range) {
    if (untaken(range) > 0) return;
    for (int i = 0; i < range.count; i++) range.first[i].is_taken = false;
}

// The next domain in turn that has room, or else what is left of them all.
static unit_range deal(pool *stock, int units) {
    if (untaken(stock->all) == 0) stock->next_domain = 0;
    reuse_if_exhausted(stock->all);
    for (int tried = 0; tried < stock->domain_count; tried++) {
        unit_range domain = stock->domains[stock->next_domain++ % stock->domain_count];
        if (untaken(domain) >= units) return domain;
    }
    return stock->all;
}

static unit_range domain_for(pool *stock, const placement_policy *policy, int rank, int ranks,
                             int units) {
    if (policy->ranks_per_part && policy->numbering != NUMBER_IN_TURN)
        return stock->domains[rank / policy->ranks_per_part % FS_MAX(stock->domain_count, 1)];
    if (policy->numbering == NUMBER_PART_BY_PART)
        return stock->domains[(int64_t)rank * stock->domain_count / ranks];
    return deal(stock, units);
}

// Takes `units` of the range, and returns the CPUs of the first `width`.
static cpu_set_t take(unit_range range, int units, int width) {
    cpu_set_t taken = {0};
    for (int count = 0; count < FS_MIN(units, range.count); count++) {
        reuse_if_exhausted(range);
        unit *next = range.first;
        while (next->is_taken) next++;
        next->is_taken = true;
        if (count < width) CPU_OR(&taken, &taken, &next->cpus);
    }
    return taken;
}

static cpu_set_t widen(const host_cpus *cpus, fs_level level, const cpu_set_t *taken) {
    cpu_set_t wide = {0};
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, taken) || CPU_ISSET(cpu, &wide)) continue;
        cpu_set_t part = part_around(cpus, level, cpu);
        CPU_OR(&wide, &wide, &part);
    }
    return wide;
}

static void hand_out(const host_cpus *cpus, const placement_policy *policy, const rules *made,
                     int ranks, const int *threads, cpu_set_t *out) {
    pool *stock = FS_NEW(pool);
    fill(stock, cpus, made);
    int *widths = widths_for(made, policy, stock->all.count, ranks, threads), stride = 0;
    if (policy->stride)
        stride = policy->stride * stock->all.count /
                 FS_MAX(mapping_count_parts(cpus, policy->map_level), 1);
    for (int rank = 0; rank < ranks; rank++) {
        int units = FS_MAX(widths[rank], stride);
        cpu_set_t taken = take(domain_for(stock, policy, rank, ranks, units), units, widths[rank]);
        out[rank] = widen(cpus, made->bound, &taken);
    }
    free(widths);
    free(stock);
}

cpu_set_t *mapping_plan(const host_cpus *cpus, const placement_policy *policy, int ranks,
                        const int *threads) {
    rules made = rules_for(cpus, policy, ranks, threads);
    bool is_asked = policy->binding != BIND_BY_DEFAULT || policy->width || policy->stride ||
                    made.domain != WHOLE_HOST;
    if (policy->binding == BIND_TO_NONE || (!is_asked && ranks > CPU_COUNT(&cpus->allowed)))
        return NULL;
    cpu_set_t *plan = fs_allocate_zeroed((size_t)ranks, sizeof *plan);
    if (policy->binding == BIND_TO_LIST && policy->listed.count)
        for (int rank = 0; rank < ranks; rank++)
            plan[rank] = policy->listed.entries[(size_t)rank % policy->listed.count];
    else
        hand_out(cpus, policy, &made, ranks, threads, plan);
    return plan;
}
