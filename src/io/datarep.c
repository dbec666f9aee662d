// Data representations. "internal" is "native". In "external32" predefined types have sizes of
// their own: displacements that were given in elements follow those, and those in bytes stay.
#include "io/view.h"

#include "core/error.h"
#include "core/settings.h"
#include "datatype/construct.h"

#include <stdlib.h>

static const char *const names[] = {"native", "internal", "external32"};

int fs_datarep_from(const char *name, fs_datarep *out) {
    for (fs_datarep each = 0; each < FS_LENGTH(names); each++) {
        if (!fs_text_matches(name, names[each])) continue;
        *out = each;
        return MPI_SUCCESS;
    }
    return fs_error(MPI_ERR_UNSUPPORTED_DATAREP,
                    "datarep is \"%s\"; the choices are native, internal and external32", name);
}

const char *fs_datarep_name(fs_datarep datarep) { return names[datarep]; }

// One constructor's call, and the type that it was last seen to be made of.
typedef struct {
    int combiner;
    fs_datatype *old, *external; // holds a reference to the second
} constructor;

static int external_layout(fs_datatype *type, fs_datatype **out);

static bool makes_array(const constructor *call) {
    return call->combiner == MPI_COMBINER_SUBARRAY || call->combiner == MPI_COMBINER_DARRAY;
}

static bool counts_in_elements(const constructor *call) {
    return makes_array(call) || call->combiner == MPI_COMBINER_VECTOR ||
           call->combiner == MPI_COMBINER_INDEXED || call->combiner == MPI_COMBINER_INDEXED_BLOCK;
}

static ptrdiff_t rescale(const constructor *call, ptrdiff_t bytes) {
    return call->old->extent ? bytes / call->old->extent * call->external->extent : 0;
}

static int rebuild(constructor *call, const fs_datatype *node, fs_datatype **out);

// A type with no recipe is an inner node of the same call.
static int rebuild_child(constructor *call, fs_datatype *child, fs_datatype **out) {
    if (!child->predefined && !child->recipe) return rebuild(call, child, out);
    if (child != call->old) {
        FS_TRY(external_layout(child, out));
        fs_datatype_release(call->external);
        *call = (constructor){call->combiner, child, *out};
    }
    fs_datatype_retain(*out = call->external);
    return MPI_SUCCESS;
}

static int rebuild_part(constructor *call, const fs_datatype *node, fs_part *part) {
    FS_TRY(rebuild_child(call, part->type, &part->type));
    if (counts_in_elements(call)) {
        part->offset = rescale(call, part->offset);
        part->stride = rescale(call, part->stride);
    } else if (call->combiner != MPI_COMBINER_HVECTOR || !node->recipe) {
        part->stride = part->type->extent;
    }
    return MPI_SUCCESS;
}

// Bounds that were given stay, unless they are an array's. Nothing is padded for alignment.
static int rebuild(constructor *call, const fs_datatype *node, fs_datatype **out) {
    fs_part *parts = fs_allocate(node->part_count * sizeof *parts);
    fs_datatype **children = fs_allocate(node->part_count * sizeof(void *)), *plain = NULL;
    size_t count = 0;
    int status = MPI_SUCCESS;
    for (; count < node->part_count; count++) {
        parts[count] = fs_datatype_part(node, count);
        if ((status = rebuild_part(call, node, &parts[count])) != MPI_SUCCESS) break;
        children[count] = parts[count].type;
    }
    if (status == MPI_SUCCESS)
        status = fs_datatype_compose(parts, count, &plain);
    else
        free(parts);
    while (count > 0) fs_datatype_release(children[--count]);
    free(children);
    FS_TRY(status);
    if (!makes_array(call) && call->combiner != MPI_COMBINER_RESIZED) {
        *out = plain;
        return MPI_SUCCESS;
    }
    ptrdiff_t extent = makes_array(call) ? rescale(call, node->extent) : node->extent;
    status = fs_datatype_resized(plain, node->lb, extent, out);
    fs_datatype_release(plain);
    return status;
}

static int external_layout(fs_datatype *type, fs_datatype **out) {
    fs_datatype *byte = FS_TYPE(MPI_BYTE);
    if (type->predefined) return fs_datatype_contiguous(type->external_size, byte, out);
    constructor call = {type->recipe->combiner, byte, byte};
    int status = rebuild(&call, type, out);
    fs_datatype_release(call.external);
    return status;
}

int fs_datarep_layout(fs_datarep datarep, fs_datatype *type, fs_datatype **out) {
    if (datarep == FS_DATAREP_EXTERNAL32) return external_layout(type, out);
    fs_datatype_retain(*out = type);
    return MPI_SUCCESS;
}
