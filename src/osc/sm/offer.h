// Offering batches to their target. An offer is a word in the target's mailbox, and whichever of
// the two ranks clears that word owns the batch. So an offer that is withdrawn leaves nothing
// behind.
#ifndef FS_OSC_SM_OFFER_H
#define FS_OSC_SM_OFFER_H

#include "core/context.h"

// Names one of this rank's batches to the node.
unsigned fs_offer_name(const fs_context *context, unsigned place);

// Offers a batch, with its successors, to the rank with this node index, and
// wakes that rank if it sleeps in a wait. Returns the offer, or NULL if the mailbox is full.
atomic_uint *fs_offer_make(int target, unsigned batch);
// Both return false if the target has taken it.
bool fs_offer_stands(const atomic_uint *offer, unsigned batch);
bool fs_offer_withdraw(atomic_uint *offer, unsigned batch);

// The target's side: carries out what is on offer, and returns whether there was anything.
bool fs_offers_serve(void);
bool fs_offers_are_waiting(void);
void fs_offers_finalize(void);

#endif
