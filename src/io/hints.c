// The info keys of files. An unknown key, or a value that makes no sense, is ignored.
#include "io/file.h"

#include "comm/coll.h"
#include "core/log.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

enum {
    AGGREGATORS_PER_NODE = 4,
    DEFAULT_BUFFER_BYTES = 1 << 20,
    LEAST_BUFFER_BYTES = 64,
    MOST_BUFFER_BYTES = 1 << 28,
};

static void ignore(const char *key, const char *typed) {
    fs_verbose("io", "info key %s cannot be \"%s\", and is ignored", key, typed);
}

mode_t fs_file_permissions(const fs_info *info) {
    const char *typed = fs_info_get(info, "file_perm");
    if (!typed) return DEFFILEMODE;
    char *end;
    unsigned long permissions = strtoul(typed, &end, 8);
    if (end > typed && fs_text_matches(end, "") && permissions <= ACCESSPERMS)
        return (mode_t)permissions;
    ignore("file_perm", typed);
    return DEFFILEMODE;
}

static size_t number_or(size_t fallback, const fs_info *info, const char *key) {
    const char *typed = fs_info_get(info, key);
    size_t number;
    if (!typed) return fallback;
    if (fs_parse_number(typed, &number) && number > 0) return number;
    ignore(key, typed);
    return fallback;
}

int fs_file_default_hints(fs_file *file) {
    int aggregators = fs_comm_on_node(file->comm)->rank < AGGREGATORS_PER_NODE;
    FS_TRY(fs_coll_allreduce_basic(file->comm, &aggregators, 1, FS_TYPE(MPI_INT), FS_OP_SUM));
    file->hints = (fs_file_hints){true, aggregators, DEFAULT_BUFFER_BYTES};
    return MPI_SUCCESS;
}

int fs_file_set_hints(fs_file *file, const fs_info *info) {
    fs_file_hints hints = file->hints;
    const char *typed = fs_info_get(info, "collective_buffering");
    if (typed && !fs_parse_bool(typed, &hints.aggregates)) ignore("collective_buffering", typed);
    size_t aggregators = number_or((size_t)hints.aggregators, info, "cb_nodes");
    size_t bytes = number_or(hints.buffer_bytes, info, "cb_buffer_size");
    hints.aggregators = (int)FS_MIN(aggregators, (size_t)file->comm->size);
    hints.buffer_bytes = FS_MIN(FS_MAX(bytes, LEAST_BUFFER_BYTES), MOST_BUFFER_BYTES);
    FS_TRY(fs_coll_bcast_bytes(file->comm, &hints, sizeof hints, 0));
    file->hints = hints;
    return MPI_SUCCESS;
}

static void set_number(fs_info *info, const char *key, size_t number) {
    char digits[24];
    snprintf(digits, sizeof digits, "%zu", number);
    fs_info_set(info, key, digits);
}

fs_info *fs_file_hints_used(const fs_file *file) {
    fs_info *info = fs_info_create();
    if (strlen(file->bytes.path) < MPI_MAX_INFO_VAL)
        fs_info_set(info, "filename", file->bytes.path);
    fs_info_set(info, "collective_buffering", file->hints.aggregates ? "true" : "false");
    set_number(info, "cb_nodes", (size_t)file->hints.aggregators);
    set_number(info, "cb_buffer_size", file->hints.buffer_bytes);
    fs_info_set(info, "mpi_memory_alloc_kinds", "mpi,system");
    fs_info_set(info, "farside_fbtl", fs_fbtl_component_name(&file->bytes));
    return info;
}
