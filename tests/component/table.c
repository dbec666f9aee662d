// Stands in for src/osc/components.c in the library that the route "plain" loads.
#include "osc/components.h"

extern const fs_osc_node_component fs_osc_sm;
extern const fs_osc_component fs_osc_plain;
extern const fs_osc_message_component fs_osc_pt2pt;

const fs_framework fs_osc_framework = {
    "osc",
    FS_SETTING_OSC,
    {&fs_osc_sm.component.base, &fs_osc_plain.base, &fs_osc_pt2pt.component.base}};

const fs_osc_node_component *const fs_osc_on_node = &fs_osc_sm;
const fs_osc_message_component *const fs_osc_by_message = &fs_osc_pt2pt;
