#include "fabric/ofi/atomic.h"

#include "datatype/arithmetic.h"
#include "fabric/ofi/endpoint.h"

static const struct {
    uint8_t ours;
    enum fi_datatype theirs;
} types[] = {{FS_AS_INT64, FI_INT64}, {FS_AS_UINT64, FI_UINT64}, {FS_AS_DOUBLE, FI_DOUBLE}};

static const struct {
    fs_op ours;
    enum fi_op theirs;
} ops[] = {{FS_OP_SUM, FI_SUM},
           {FS_OP_MIN, FI_MIN},
           {FS_OP_MAX, FI_MAX},
           {FS_OP_PROD, FI_PROD},
           {FS_OP_BAND, FI_BAND},
           {FS_OP_BOR, FI_BOR},
           {FS_OP_BXOR, FI_BXOR},
           {FS_OP_LAND, FI_LAND},
           {FS_OP_LOR, FI_LOR},
           {FS_OP_LXOR, FI_LXOR},
           {FS_OP_REPLACE, FI_ATOMIC_WRITE},
           {FS_OP_NO_OP, FI_ATOMIC_READ}};

static struct {
    bool is_reported;
    enum fi_op op;
} survey[FS_LENGTH(types)][FS_OPS];

static bool has_basics;

static bool is_reported(enum fi_datatype type, enum fi_op op) {
    size_t count = 0;
    int result = op == FI_CSWAP ? fi_compare_atomicvalid(fs_ofi.endpoint, type, op, &count)
                                : fi_fetch_atomicvalid(fs_ofi.endpoint, type, op, &count);
    return result == 0 && count > 0;
}

void fs_ofi_survey_atomics(void) {
    has_basics = fs_ofi_provider.info->caps & FI_ATOMIC && is_reported(FI_UINT64, FI_SUM) &&
                 is_reported(FI_UINT64, FI_ATOMIC_READ) && is_reported(FI_UINT64, FI_CSWAP);
    for (size_t i = 0; i < FS_LENGTH(types); i++)
        for (size_t j = 0; j < FS_LENGTH(ops); j++) {
            survey[i][ops[j].ours].op = ops[j].theirs;
            survey[i][ops[j].ours].is_reported =
                has_basics && is_reported(types[i].theirs, ops[j].theirs);
        }
}

bool fs_ofi_has_basic_atomics(void) { return has_basics; }

bool fs_ofi_find_atomic(uint8_t type, fs_op op, fs_ofi_atomic_kind *out) {
    for (size_t i = 0; i < FS_LENGTH(types); i++) {
        if (types[i].ours != fs_arithmetic_of[type]) continue;
        *out = (fs_ofi_atomic_kind){types[i].theirs, survey[i][op].op};
        return survey[i][op].is_reported;
    }
    return false;
}
