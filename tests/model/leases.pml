/* The hand-over of one word between the NIC and the CPUs; see src/osc/fragment/leases.h.
 *
 * Each origin on another node adds to the word a few times, by either way, without a flush. A
 * neighbour of the owner adds once by its own CPU. An atomic block is code under the engine lock.
 * Defining one of the WITHOUT_ names takes a safeguard out. */

#define ORIGINS 2
#define STEPS(origin) (3 - (origin))

mtype = { ASK, GRANT, REFUSE, RECALL, RETURNED };

chan to_owner = [2 * ORIGINS] of { mtype, byte };
chan to_origin[ORIGINS] = [2] of { mtype };

/* The owner's mailbox, and its own records. */
bool stripe_is_held, is_listed, is_disputed, is_recalled;
byte holders;

/* Each origin's state. */
bool holds[ORIGINS], owes[ORIGINS], is_issuing[ORIGINS], was_recalled[ORIGINS];
mtype answer[ORIGINS];
chan at_nic[ORIGINS] = [1] of { byte };     /* the number of an atomic that is under way */
chan by_message[ORIGINS] = [3] of { byte }; /* and those of accumulates for the owner's CPU */

/* What is checked. */
byte nic_updates, cpu_updates, applied[ORIGINS];

/* An update is a read and then a write, and others can come in between. */
inline update(own, other) {
    d_step { own++; assert(other == 0) }
    own--
}

inline apply_oldest(queue, origin) {
    d_step { queue ? number; assert(number == applied[origin]); applied[origin]++; number = 0 }
}

inline take_stripe_for_cpu() {
    do
    :: atomic { !stripe_is_held -> stripe_is_held = true }
       if
       :: atomic { is_listed -> is_disputed = true; stripe_is_held = false }
          !is_listed || !is_disputed
       :: else -> break
       fi
    od
}

active proctype neighbour() {
    take_stripe_for_cpu();
    update(cpu_updates, nic_updates);
    stripe_is_held = false
}

/* Requests that are held up. Signals and the other origins' requests overtake them. */
proctype held_up(byte origin) {
    byte number;
end:
    do
    :: nempty(by_message[origin]) ->
       take_stripe_for_cpu();
       update(cpu_updates, nic_updates);
       apply_oldest(by_message[origin], origin);
       stripe_is_held = false
    od
}

inline grant_to(origin) {
    holders = holders | 1 << origin;
    to_origin[origin] ! GRANT
}

active proctype owner() {
    byte origin;
end:
    do
    :: atomic {
           to_owner ? ASK, origin ->
           if
           :: is_listed && !is_recalled -> grant_to(origin)
#ifdef WITHOUT_STRIPE
           :: !is_listed ->
#else
           :: !is_listed && !stripe_is_held ->
#endif
              is_listed = true; is_disputed = false; grant_to(origin)
           :: else -> to_origin[origin] ! REFUSE
           fi;
           origin = 0
       }
    :: atomic {
           to_owner ? RETURNED, origin ->
           holders = holders & ~(1 << origin);
           if
           :: holders == 0 -> is_listed = false; is_recalled = false
           :: else
           fi;
           origin = 0
       }
    :: atomic {
           is_listed && is_disputed && !is_recalled ->
           is_recalled = true;
           for (origin : 0 .. ORIGINS - 1) {
               if
               :: holders >> origin & 1 -> to_origin[origin] ! RECALL
               :: else
               fi
           }
           origin = 0
       }
    od
}

#if defined WITHOUT_DRAINING
#define HAS_DRAINED (!is_issuing[me])
#elif defined WITHOUT_COUNT_OF_ISSUERS
#define HAS_DRAINED (len(at_nic[me]) == 0)
#else
#define HAS_DRAINED (!is_issuing[me] && len(at_nic[me]) == 0)
#endif

/* An origin's handlers. */
proctype agent(byte me) {
end:
    do
    :: atomic { to_origin[me] ? GRANT -> answer[me] = GRANT }
    :: atomic { to_origin[me] ? REFUSE -> answer[me] = REFUSE }
    :: atomic { to_origin[me] ? RECALL -> holds[me] = false; owes[me] = true; was_recalled[me] = true }
    :: atomic { owes[me] && HAS_DRAINED -> owes[me] = false; to_owner ! RETURNED, me }
    od
}

proctype nic(byte origin) {
    byte number;
end:
    do
    :: nempty(at_nic[origin]) -> update(nic_updates, cpu_updates); apply_oldest(at_nic[origin], origin)
    od
}

inline seek_lease() {
#ifndef WITHOUT_AWAITING_MESSAGES
    empty(by_message[me]);
#endif
    if
    :: atomic { !holds[me] -> was_recalled[me] = false; to_owner ! ASK, me }
       atomic {
           answer[me] != 0 ->
#ifdef WITHOUT_VOIDING
           holds[me] = answer[me] == GRANT;
#else
           holds[me] = answer[me] == GRANT && !was_recalled[me];
#endif
           answer[me] = 0
       }
    :: else
    fi
}

proctype program(byte me) {
    byte step;
    for (step : 0 .. STEPS(me) - 1) {
        if
        :: by_message[me] ! step
        :: true ->
           seek_lease();
           if
           :: atomic { holds[me] -> is_issuing[me] = true }
              atomic { at_nic[me] ! step; is_issuing[me] = false }
           :: else -> by_message[me] ! step
           fi
        fi
    }
    applied[me] == STEPS(me) /* a flush, which must return */
}

init {
    byte each;
    atomic {
        for (each : 0 .. ORIGINS - 1) {
            run program(each); run agent(each); run nic(each); run held_up(each)
        }
    }
}
