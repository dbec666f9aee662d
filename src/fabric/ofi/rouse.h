// Without a wait object a computing peer's agent naps, and the longer the less work it sees. But a
// provider serves RMA unseen. So a peer that keeps us waiting gets a message. Engine lock.
#ifndef FS_FABRIC_OFI_ROUSE_H
#define FS_FABRIC_OFI_ROUSE_H

void fs_ofi_rousing_begin(void);
void fs_ofi_rousing_end(void);

#endif
