// Failures of the port, the device and connections.
#include "fabric/verbs/connection.h"

#include "core/log.h"

static bool port_is_down[FS_VERBS_RAILS];

static void lose(const fs_verbs_connection *connection, const char *cause) {
    const fs_verbs_address *own = &fs_rails[connection->rail].address,
                           *other = &connection->address;
    fs_text text = {0};
    fs_text_add(&text, "", "%s, from %s (%s%s) to %s%s (%s)", cause, own->name,
                fs_verbs_format_address(&own->gid, own->lid).chars,
                port_is_down[connection->rail] ? ", which is down" : "",
                connection->rail ? "another port than " : "", other->name,
                fs_verbs_format_address(&other->gid, other->lid).chars);
    fs_lose_peer(connection->peer, text.chars);
}

// A port that comes back within the link's time limit loses nothing, so that is only a warning.
static void report_port(size_t rail, const struct ibv_async_event *event) {
    const char *name = fs_rails[rail].address.name;
    if (event->element.port_num != fs_rails[rail].port->number) return;
    if (event->event_type == IBV_EVENT_PORT_ERR) {
        port_is_down[rail] = true;
        fs_log("warning", "%s has gone down", name);
    } else if (event->event_type == IBV_EVENT_PORT_ACTIVE) {
        if (port_is_down[rail]) fs_log("warning", "%s is up again", name);
        port_is_down[rail] = false;
    } else {
        fs_verbose("verbs", "%s: %s", name, fs_ibv.ibv_event_type_str(event->event_type));
    }
}

static void report(size_t rail, const struct ibv_async_event *event) {
    const char *name = fs_rails[rail].address.name;
    const char *what = fs_ibv.ibv_event_type_str(event->event_type);
    switch (event->event_type) {
    case IBV_EVENT_PORT_ERR:
    case IBV_EVENT_PORT_ACTIVE:
    case IBV_EVENT_LID_CHANGE:
    case IBV_EVENT_GID_CHANGE:
    case IBV_EVENT_PKEY_CHANGE: report_port(rail, event); break;
    case IBV_EVENT_QP_FATAL:
    case IBV_EVENT_QP_REQ_ERR:
    case IBV_EVENT_QP_ACCESS_ERR:
        if (!event->element.qp->qp_context) fs_fatal("%s has failed: %s", name, what);
        lose(event->element.qp->qp_context, what);
        break;
    case IBV_EVENT_DEVICE_FATAL:
    case IBV_EVENT_CQ_ERR:
    case IBV_EVENT_SRQ_ERR: fs_fatal("%s has failed: %s", name, what);
    default: break;
    }
}

void fs_verbs_read_events(void) {
    struct ibv_async_event event;
    for (size_t rail = 0; rail < fs_rail_count; rail++) {
        while (fs_ibv.ibv_get_async_event(fs_rails[rail].context, &event) == 0) {
            report(rail, &event);
            fs_ibv.ibv_ack_async_event(&event);
        }
    }
}

// An event may tell the cause behind a failed request.
void fs_verbs_lose(const fs_verbs_connection *connection, const char *cause) {
    fs_verbs_read_events();
    lose(connection, cause);
}
