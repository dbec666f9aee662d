// Choosing a window's component, and starting and stopping components.
#ifndef FS_OSC_SELECT_H
#define FS_OSC_SELECT_H

#include "osc/osc.h"

// Collective. `all_attach` says that every rank may use cross-memory attach on its neighbours.
int fs_win_choose_component(fs_win *win, const fs_win_plan *plan, bool all_attach);
void fs_win_drop_component(fs_win *win);

int fs_osc_settle_components(void);
void fs_osc_close_components(void);

#endif
