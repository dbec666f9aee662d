// Splitting a communicator along the hardware.
#include "affinity/machine.h"
#include "boot/boot.h"
#include "check/check.h"
#include "comm/coll.h"
#include "core/log.h"
#include "core/settings.h"
#include "core/text.h"
#include "mpi/api.h"
#include "mpi/comm/comm.h"
#include "mpi/env/runtime.h"
#include "mpi/info/info.h"

#define RESOURCE_KEY "mpi_hw_resource_type"
#define NODE_RESOURCE "mpi_shared_memory"

// Where a split takes a level, this means that it goes no further than its first step.
#define NO_LEVEL FS_LEVELS

static fs_text uri_of(const char *name) {
    fs_text uri = {0};
    fs_text_add(&uri, "", "hwloc://%s", name);
    return uri;
}

static bool names(const char *resource, const char *name) {
    fs_text uri = uri_of(name);
    return fs_text_matches(resource, uri.chars) || fs_text_matches(resource, name);
}

// Without hwloc, a machine that has no parts.
static const fs_machine *machine(void) {
    static fs_machine unknown;
    const fs_machine *surveyed;
    if (fs_machine_survey(&surveyed) == MPI_SUCCESS) return surveyed;
    fs_verbose("topo", "no hardware below the node is known: %s", fs_error_cause());
    return &unknown;
}

static int own_part(const fs_machine *host, fs_level level) {
    return host->parts[level] ? fs_machine_own_part(host, level) : FS_NO_PART;
}

static int list_resources(MPI_Info *hw_info) {
    FS_TRY(fs_runtime_check());
    FS_CHECK_POINTER(hw_info);
    const fs_machine *host = machine();
    fs_info *info = fs_info_create();
    fs_text uri = uri_of("Machine");
    fs_info_set(info, uri.chars, "true");
    for (fs_level level = 0; level < FS_LEVELS; level++) {
        uri = uri_of(fs_level_name(level));
        if (host->parts[level])
            fs_info_set(info, uri.chars, own_part(host, level) == FS_NO_PART ? "false" : "true");
    }
    *hw_info = fs_info_handle(info);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Get_hw_resource_info);
int PMPI_Get_hw_resource_info(MPI_Info *hw_info) {
    return FS_CALL(FS_NO_OWNER, list_resources(hw_info));
}

// ---- A split has two steps. All ranks take the first, whatever type they gave.

// The first step's colour for a resource, which leaves `level` for the second.
static int colour_of_resource(const char *resource, fs_level *level) {
    if (!resource) return MPI_UNDEFINED;
    if (fs_text_matches(resource, NODE_RESOURCE) || names(resource, "Machine")) return fs_job.node;
    for (fs_level each = 0; each < FS_LEVELS; each++)
        if (names(resource, fs_level_name(each))) *level = each;
    return *level == NO_LEVEL ? MPI_UNDEFINED : fs_job.node;
}

static int colour_of_process_set(const char *name) {
    if (fs_text_matches(name, "mpi://WORLD")) return 0;
    return fs_text_matches(name, "mpi://SELF") ? fs_job.rank : MPI_UNDEFINED;
}

static int first_colour(const fs_comm *comm, int type, const fs_info *hints, fs_level *level,
                        int *out) {
    const char *resource = fs_info_get(hints, RESOURCE_KEY),
               *set = fs_info_get(hints, "mpi_pset_name");
    switch (type) {
    case MPI_UNDEFINED: *out = MPI_UNDEFINED; break;
    case MPI_COMM_TYPE_SHARED: *out = fs_job.node; break;
    case MPI_COMM_TYPE_HW_UNGUIDED: *out = comm->remote_group ? MPI_UNDEFINED : 0; break;
    case MPI_COMM_TYPE_HW_GUIDED: *out = colour_of_resource(resource, level); break;
    case MPI_COMM_TYPE_RESOURCE_GUIDED:
        if (set && resource)
            return fs_error(MPI_ERR_INFO, "give " RESOURCE_KEY " or mpi_pset_name, not both");
        *out = set ? colour_of_process_set(set) : colour_of_resource(resource, level);
        break;
    default: return fs_error(MPI_ERR_ARG, "%d is not a type of split", type);
    }
    return MPI_SUCCESS;
}

static int split_at(fs_comm *on_node, fs_level level, int key, fs_comm **out) {
    int part = level == NO_LEVEL ? FS_NO_PART : own_part(machine(), level);
    return fs_comm_split(on_node, part == FS_NO_PART ? MPI_UNDEFINED : part, key, out);
}

// Of the levels at which the ranks differ, the one with the fewest parts; or NO_LEVEL.
static int find_dividing_level(fs_comm *on_node, fs_level *out) {
    const fs_machine *host = machine();
    int highest[FS_LEVELS][3];
    enum { PART, NEGATED_PART, PARTS };
    for (fs_level level = 0; level < FS_LEVELS; level++) {
        highest[level][PART] = own_part(host, level);
        highest[level][NEGATED_PART] = -highest[level][PART];
        highest[level][PARTS] = host->parts[level];
    }
    FS_TRY(fs_coll_allreduce_basic(on_node, highest, FS_LEVELS * FS_LENGTH(*highest),
                                   FS_TYPE(MPI_INT), FS_OP_MAX));
    *out = NO_LEVEL;
    for (fs_level level = 0; level < FS_LEVELS; level++)
        if (highest[level][PART] != -highest[level][NEGATED_PART] &&
            (*out == NO_LEVEL || highest[level][PARTS] < highest[*out][PARTS]))
            *out = level;
    return MPI_SUCCESS;
}

// Splits by the largest resource that divides the ranks, and names it in the user's info object.
static int split_unguided(fs_comm *comm, int key, MPI_Info info, fs_comm **out) {
    fs_text resource = {NODE_RESOURCE};
    if (fs_comm_on_node(comm) != comm) {
        FS_TRY(fs_comm_split(comm, fs_job.node, key, out));
    } else {
        fs_level level;
        FS_TRY(find_dividing_level(comm, &level));
        FS_TRY(split_at(comm, level, key, out));
        if (*out) resource = uri_of(fs_level_name(level));
    }
    fs_info *changeable = fs_handle_find(FS_KIND_INFO, info);
    if (*out && changeable) fs_info_set(changeable, RESOURCE_KEY, resource.chars);
    return MPI_SUCCESS;
}

static int split(MPI_Comm handle, int type, int key, MPI_Info info, MPI_Comm *newcomm) {
    fs_comm *comm, *part;
    const fs_info *hints;
    fs_level level = NO_LEVEL;
    int colour;
    FS_TRY(fs_comm_from(handle, &comm));
    FS_TRY(fs_info_from(info, &hints));
    FS_CHECK_POINTER(newcomm);
    FS_TRY(first_colour(comm, type, hints, &level, &colour));
    FS_TRY(fs_comm_split(comm, colour, key, &part));
    if (fs_check_is_on) fs_check_synchronised(comm);
    if (part && (level != NO_LEVEL || type == MPI_COMM_TYPE_HW_UNGUIDED)) {
        fs_comm *whole = part;
        int status = level == NO_LEVEL ? split_unguided(whole, key, info, &part)
                                       : split_at(whole, level, key, &part);
        fs_comm_release(whole);
        FS_TRY(status);
    }
    if (part) fs_comm_apply_hints(part, hints);
    *newcomm = fs_comm_handle(part, handle);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Comm_split_type);
int PMPI_Comm_split_type(MPI_Comm comm, int split_type, int key, MPI_Info info, MPI_Comm *newcomm) {
    return FS_CALL(comm, split(comm, split_type, key, info, newcomm));
}
