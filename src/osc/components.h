// The components, by what they are for.
#ifndef FS_OSC_COMPONENTS_H
#define FS_OSC_COMPONENTS_H

#include "osc/component.h"

// Those that a window chooses among.
extern const fs_framework fs_osc_framework;

extern const fs_osc_node_component *const fs_osc_on_node;
extern const fs_osc_message_component *const fs_osc_by_message;

#endif
