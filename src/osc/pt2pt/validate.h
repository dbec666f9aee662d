// A target trusts nothing in a fragment, or a list, that arrives by message.
#ifndef FS_OSC_PT2PT_VALIDATE_H
#define FS_OSC_PT2PT_VALIDATE_H

#include "osc/pt2pt/channel.h"

// Adds a sound list to those of its origin.
bool fs_pt2pt_admit_list(fs_target_half *half, const void *payload, size_t payload_bytes);
// If the fragment has a layout, this leaves it in *blocks.
bool fs_pt2pt_admits_fragment(const fs_osc_host *host, const fs_target_half *half,
                              const fs_fragment *fragment, const void *payload,
                              size_t payload_bytes, fs_stretch *blocks);
bool fs_pt2pt_admits_staged(const fs_osc_host *host, const fs_target_half *half,
                            const fs_fragment *fragment);

#endif
