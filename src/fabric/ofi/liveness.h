// Noticing a peer that has gone, where the provider would not. Engine lock.
#ifndef FS_FABRIC_OFI_LIVENESS_H
#define FS_FABRIC_OFI_LIVENESS_H

// Once for each second of waiting.
void fs_ofi_look_for_silent_peers(void);

#endif
