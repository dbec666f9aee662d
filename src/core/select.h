// The one selector. Components bid for a subject; the highest bidder that starts, wins.
#ifndef FS_CORE_SELECT_H
#define FS_CORE_SELECT_H

#include "core/error.h"
#include "core/settings.h"

enum { FS_CANNOT_RUN = -1, FS_PRIORITY_ASKED_FOR = 1000, FS_MAX_COMPONENTS = 8 };

// The first member of each framework's own component type.
typedef struct fs_component {
    const char *name;
    const char *summary;
    // A priority, or fs_decline(why). `subject` is NULL when farside-info asks about this machine.
    // NULL in a component whose library was missing at build time.
    int (*query)(const void *subject);
} fs_component;

#define fs_decline(...) (fs_error_describe(MPI_ERR_OTHER, __VA_ARGS__), FS_CANNOT_RUN)

// A table entry for a component that is built only where `have`, an FS_HAVE_ macro, is 1.
#define FS_COMPONENT_IF(have, component, name, library)                                            \
    FS_COMPONENT_PICK(have, component, name, library)
#define FS_COMPONENT_PICK(have, ...) FS_COMPONENT_##have(__VA_ARGS__)
#define FS_COMPONENT_1(component, name, library) (component)
#define FS_COMPONENT_0(component, name, library)                                                   \
    (&(const fs_component){name, "built without " library, NULL})

typedef struct {
    const char *name;
    fs_setting_id setting;
    const fs_component *components[FS_MAX_COMPONENTS + 1]; // ends at the first NULL
} fs_framework;

typedef struct {
    void *subject;
    // A wish, as from an info key: tried first, unless the framework's setting forces another.
    const char *preferred;
    // The setting does not apply to this subject.
    bool unforced;
    // Starts a candidate, or leaves nothing behind. NULL when there is nothing to start.
    int (*start)(const fs_component *component, void *subject);
    // For a choice that several ranks make together: replaces each value by its minimum over them.
    int (*agree)(int *values, size_t count, void *subject);
    // Undoes `start` when it failed on another rank.
    void (*stop)(const fs_component *component, void *subject);
} fs_selection;

int fs_select(const fs_framework *framework, const fs_selection *selection,
              const fs_component **out);

// The component that the framework's setting forces, or NULL. Fails if it names none.
int fs_select_forced(const fs_framework *framework, const fs_component **out);

// One component's bid. After FS_CANNOT_RUN, fs_error_cause() is the reason.
int fs_component_query(const fs_component *component, const void *subject);

// For farside-doctor: the observer hears of each candidate that fails to start on this rank, and
// can read the reason from fs_error_cause().
void fs_on_failed_start(void (*observer)(const fs_component *component));

#endif
