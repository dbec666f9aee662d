// Info objects. They work at any time, whether or not MPI is initialized.
#include "mpi/info/info.h"

#include "mpi/env/runtime.h"
#include "mpi/text.h"

// Made again once the job is known.
static const fs_info *environment(void) {
    static fs_info *snapshots[2];
    fs_info **snapshot = &snapshots[fs_runtime_is_open()];
    if (!*snapshot) *snapshot = fs_info_of_environment(0, NULL);
    return *snapshot;
}

static int changeable_from(MPI_Info handle, fs_info **out) {
    if (handle == MPI_INFO_ENV) return fs_error(MPI_ERR_INFO, "MPI_INFO_ENV cannot be changed");
    *out = fs_handle_find(FS_KIND_INFO, handle);
    return *out ? MPI_SUCCESS : fs_handle_invalid(FS_KIND_INFO, handle);
}

static int readable_from(MPI_Info handle, const fs_info **out) {
    *out = handle == MPI_INFO_ENV ? environment() : fs_handle_find(FS_KIND_INFO, handle);
    return *out ? MPI_SUCCESS : fs_handle_invalid(FS_KIND_INFO, handle);
}

int fs_info_from(MPI_Info handle, const fs_info **out) {
    *out = NULL;
    return handle == MPI_INFO_NULL ? MPI_SUCCESS : readable_from(handle, out);
}

MPI_Info fs_info_handle(fs_info *info) { return fs_handle_create(FS_KIND_INFO, info); }

static int check_key(const char *key) {
    if (!key) return fs_error(MPI_ERR_INFO_KEY, "the key is a null pointer");
    if (*key && strlen(key) < MPI_MAX_INFO_KEY) return MPI_SUCCESS;
    return fs_error(MPI_ERR_INFO_KEY, "the key has %zu characters, not 1 to %d", strlen(key),
                    MPI_MAX_INFO_KEY - 1);
}

static int create(MPI_Info *info) {
    FS_CHECK_POINTER(info);
    *info = fs_info_handle(fs_info_create());
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Info_create);
int PMPI_Info_create(MPI_Info *info) { return FS_CALL(FS_NO_OWNER, create(info)); }

static int create_env(int argc, char *argv[], MPI_Info *info) {
    FS_CHECK_POINTER(info);
    *info = fs_info_handle(fs_info_of_environment(argc, argc > 0 ? argv : NULL));
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Info_create_env);
int PMPI_Info_create_env(int argc, char *argv[], MPI_Info *info) {
    return FS_CALL(FS_NO_OWNER, create_env(argc, argv, info));
}

static int duplicate(MPI_Info handle, MPI_Info *newinfo) {
    const fs_info *info;
    FS_TRY(readable_from(handle, &info));
    FS_CHECK_POINTER(newinfo);
    *newinfo = fs_info_handle(fs_info_copy(info));
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Info_dup);
int PMPI_Info_dup(MPI_Info info, MPI_Info *newinfo) {
    return FS_CALL(FS_NO_OWNER, duplicate(info, newinfo));
}

static int destroy(MPI_Info *handle) {
    FS_CHECK_POINTER(handle);
    fs_info *info;
    FS_TRY(changeable_from(*handle, &info));
    fs_handle_destroy(*handle);
    fs_info_destroy(info);
    *handle = MPI_INFO_NULL;
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Info_free);
int PMPI_Info_free(MPI_Info *info) { return FS_CALL(FS_NO_OWNER, destroy(info)); }

static int set(MPI_Info handle, const char *key, const char *value) {
    fs_info *info;
    FS_TRY(changeable_from(handle, &info));
    FS_TRY(check_key(key));
    if (!value) return fs_error(MPI_ERR_INFO_VALUE, "the value is a null pointer");
    if (strlen(value) > MPI_MAX_INFO_VAL)
        return fs_error(MPI_ERR_INFO_VALUE, "the value has %zu characters; the limit is %d",
                        strlen(value), MPI_MAX_INFO_VAL);
    fs_info_set(info, key, value);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Info_set);
int PMPI_Info_set(MPI_Info info, const char *key, const char *value) {
    return FS_CALL(FS_NO_OWNER, set(info, key, value));
}

static int remove_key(MPI_Info handle, const char *key) {
    fs_info *info;
    FS_TRY(changeable_from(handle, &info));
    FS_TRY(check_key(key));
    if (fs_info_remove(info, key)) return MPI_SUCCESS;
    return fs_error(MPI_ERR_INFO_NOKEY, "the info object has no key \"%s\"", key);
}

FS_PROFILED(MPI_Info_delete);
int PMPI_Info_delete(MPI_Info info, const char *key) {
    return FS_CALL(FS_NO_OWNER, remove_key(info, key));
}

static int look_up(MPI_Info handle, const char *key, int *flag, const char **found) {
    const fs_info *info;
    FS_TRY(readable_from(handle, &info));
    FS_TRY(check_key(key));
    FS_CHECK_POINTER(flag);
    *found = fs_info_get(info, key);
    *flag = *found != NULL;
    return MPI_SUCCESS;
}

static int check_length(int length) {
    return length < 0 ? fs_error(MPI_ERR_ARG, "the length, %d, is negative", length) : MPI_SUCCESS;
}

static int get(MPI_Info info, const char *key, int valuelen, char *value, int *flag) {
    const char *found;
    FS_TRY(check_length(valuelen));
    FS_CHECK_POINTER(value);
    FS_TRY(look_up(info, key, flag, &found));
    if (found) fs_string_store(found, value, (size_t)valuelen + 1);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Info_get);
int PMPI_Info_get(MPI_Info info, const char *key, int valuelen, char *value, int *flag) {
    return FS_CALL(FS_NO_OWNER, get(info, key, valuelen, value, flag));
}

static int get_string(MPI_Info info, const char *key, int *buflen, char *value, int *flag) {
    const char *found;
    FS_CHECK_POINTER(buflen);
    FS_TRY(check_length(*buflen));
    if (*buflen) FS_CHECK_POINTER(value);
    FS_TRY(look_up(info, key, flag, &found));
    if (found) fs_string_offer(found, value, buflen);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Info_get_string);
int PMPI_Info_get_string(MPI_Info info, const char *key, int *buflen, char *value, int *flag) {
    return FS_CALL(FS_NO_OWNER, get_string(info, key, buflen, value, flag));
}

static int get_length(MPI_Info info, const char *key, int *valuelen, int *flag) {
    const char *found;
    FS_CHECK_POINTER(valuelen);
    FS_TRY(look_up(info, key, flag, &found));
    if (found) *valuelen = (int)strlen(found);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Info_get_valuelen);
int PMPI_Info_get_valuelen(MPI_Info info, const char *key, int *valuelen, int *flag) {
    return FS_CALL(FS_NO_OWNER, get_length(info, key, valuelen, flag));
}

static int count_keys(MPI_Info handle, int *nkeys) {
    const fs_info *info;
    FS_TRY(readable_from(handle, &info));
    FS_CHECK_POINTER(nkeys);
    *nkeys = (int)fs_info_count(info);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Info_get_nkeys);
int PMPI_Info_get_nkeys(MPI_Info info, int *nkeys) {
    return FS_CALL(FS_NO_OWNER, count_keys(info, nkeys));
}

static int get_key(MPI_Info handle, int n, char *key) {
    const fs_info *info;
    FS_TRY(readable_from(handle, &info));
    FS_CHECK_POINTER(key);
    if (n < 0 || (size_t)n >= fs_info_count(info))
        return fs_error(MPI_ERR_ARG, "there is no key %d among %zu", n, fs_info_count(info));
    fs_string_store(fs_info_key(info, (size_t)n), key, MPI_MAX_INFO_KEY);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Info_get_nthkey);
int PMPI_Info_get_nthkey(MPI_Info info, int n, char *key) {
    return FS_CALL(FS_NO_OWNER, get_key(info, n, key));
}
