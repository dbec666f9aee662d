// The target's side of the engine: hands each message from a peer to the room that it is for.
#ifndef FS_OSC_HOST_H
#define FS_OSC_HOST_H

#include "osc/component.h"

extern const fs_osc_host fs_osc_engine_as_host;

#endif
