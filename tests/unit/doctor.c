// Which pairs farside-doctor tests, and whom it blames, with made-up figures.
#include "../../tools/farside-doctor/diagnose.h"
#include "../../tools/farside-doctor/schedule.h"
#include "../../tools/farside-doctor/speeds.h"
#include "unit.h"

enum { MOST_NODES = 200, USUAL_NS = 2000 };

static node_facts nodes[MOST_NODES];
static rank_facts rank_records[MOST_NODES];
static link_facts links[MOST_NODES * MOST_ROUNDS];
static job_facts job;
static finding_list findings;

static void add_link(int from, int to) {
    link_facts *link = &links[job.link_count++];
    *link = (link_facts){from, to, LINK_CHECKED, .measurements = 2};
    for (measure which = 0; which < MEASURES; which++) link->best_ns[which] = USUAL_NS + from;
}

// One rank on each node, and nothing to remark on.
static void make_healthy_job(int count) {
    job = (job_facts){count, count, 0, rank_records, nodes, links, {"verbs", "rdma"}};
    for (int node = 0; node < count; node++) {
        nodes[node] = (node_facts){
            .port_count = 1,
            .ports = {{PORT_USABLE, "card port 1", "", "InfiniBand", "", 100000, 4096, 0xffff}}};
        snprintf(nodes[node].host, sizeof nodes[node].host, "c%d", node);
        rank_records[node] = (rank_facts){node, UNLIMITED, .is_bound = true, .port = "card port 1"};
        for (int round = 0; round < schedule_rounds(count); round++) {
            int partner = schedule_partner(count, round, node);
            if (partner >= node) add_link(node, partner);
            if (partner > node) add_link(partner, node);
        }
    }
}

// NOBODY stands for any node.
static bool joins(const link_facts *link, int from, int to) {
    return (from == NOBODY || link->from == from) && (to == NOBODY || link->to == to);
}

static void cut(int from, int to) {
    for (int i = 0; i < job.link_count; i++)
        if (joins(&links[i], from, to)) links[i].state = LINK_UNREACHABLE;
}

static void slow_down(int from, int to, measure which, double factor) {
    for (int i = 0; i < job.link_count; i++)
        if (joins(&links[i], from, to)) links[i].best_ns[which] *= factor;
}

static void expect_counts(int finding_count, int note_count) {
    findings_free(&findings);
    speeds_compare(&job);
    diagnose_links(&job, &findings);
    diagnose_rdma(&job, &findings);
    diagnose_placement(&job, &findings);
    assert_int_equal(findings_count(&findings, FINDING), finding_count);
    assert_int_equal(findings_count(&findings, NOTE), note_count);
}

static void expect_sentence(int index, const char *beginning) {
    fs_text actual = findings.items[index].sentence;
    actual.chars[strlen(beginning)] = '\0';
    assert_string_equal(actual.chars, beginning);
}

static int count_reachable(int count, int node, bool seen[]) {
    if (node == NOBODY || seen[node]) return 0;
    seen[node] = true;
    int reached = 1;
    for (int round = 0; round < schedule_rounds(count); round++)
        reached += count_reachable(count, schedule_partner(count, round, node), seen);
    return reached;
}

static void the_rounds_cover_all_pairs_or_a_connected_sample(FS_UNUSED void **state) {
    for (int count = 2; count <= MOST_NODES; count++) {
        assert_in_range(schedule_rounds(count), 1, MOST_ROUNDS);
        for (int node = 0; node < count; node++) {
            bool met[MOST_NODES] = {0};
            int partners = 0;
            for (int round = 0; round < schedule_rounds(count); round++) {
                int partner = schedule_partner(count, round, node);
                if (partner == NOBODY) continue;
                assert_in_range(partner, 0, count - 1);
                assert_int_equal(schedule_partner(count, round, partner), node);
                assert_false(partner == node || met[partner]);
                met[partner] = true;
                partners++;
            }
            if (count <= MOST_NODES_FOR_ALL_PAIRS)
                assert_int_equal(partners, count - 1);
            else
                assert_in_range(partners, 7, 8);
        }
        assert_int_equal(count_reachable(count, 0, (bool[MOST_NODES]){0}), count);
    }
}

static void a_healthy_job_gets_no_remark(FS_UNUSED void **state) {
    for (int count = 1; count <= 20; count++) {
        make_healthy_job(count);
        expect_counts(0, 0);
    }
}

static void dead_links_are_put_down_to_a_node_where_one_can_tell(FS_UNUSED void **state) {
    make_healthy_job(100);
    cut(7, NOBODY);
    cut(NOBODY, 93);
    cut(0, 2);
    expect_counts(3, 0);
    expect_sentence(0, "Node 7 (c7) is unreachable");
    expect_sentence(1, "Node 93 (c93) is unreachable");
    expect_sentence(2, "The link between node 0 (c0) and node 2 (c2) is dead");

    make_healthy_job(2);
    cut(1, 0);
    expect_counts(1, 0);
    expect_sentence(0, "The link between node 0 (c0) and node 1 (c1) is dead");

    make_healthy_job(6);
    cut(NOBODY, NOBODY);
    expect_counts(1, 0);
    expect_sentence(0, "Every tested link among nodes 0-5 (c0, c1, c2, c3, ...) is dead");
}

static void a_split_network_does_not_flood_the_report(FS_UNUSED void **state) {
    make_healthy_job(16);
    for (int from = 0; from < 8; from++)
        for (int to = 8; to < 16; to++) cut(from, to);
    expect_counts(13, 0);
    expect_sentence(12, "The same holds for 52 more of the links among nodes 1-15 ");
}

static void slow_is_far_from_the_median(FS_UNUSED void **state) {
    make_healthy_job(4);
    slow_down(3, NOBODY, LARGE_PUT, 3);
    slow_down(NOBODY, 3, LARGE_PUT, 3);
    expect_counts(0, 0);
    slow_down(3, NOBODY, LARGE_PUT, 2);
    slow_down(NOBODY, 3, LARGE_PUT, 2);
    expect_counts(1, 0);
    expect_sentence(0, "Node 3 (c3) is slow: a put of 1 MiB");

    make_healthy_job(8);
    slow_down(5, 1, ATOMIC_LATENCY, 10);
    slow_down(2, 3, GET_LATENCY, 0.01); // one fast link does not make the others slow
    expect_counts(1, 0);
    expect_sentence(0, "The link between node 1 (c1) and node 5 (c5) is slow: an atomic by node 5 "
                       "on node 1 takes 20 µs, against 2 µs on the median link.");
}

static void slow_needs_good_evidence(FS_UNUSED void **state) {
    make_healthy_job(3);
    slow_down(0, 1, PUT_LATENCY, 10);
    expect_counts(0, 0);

    make_healthy_job(4);
    slow_down(0, 1, PUT_LATENCY, 10);
    expect_counts(1, 0);
    nodes[2].is_oversubscribed = true;
    expect_counts(0, 2);
    nodes[2].is_oversubscribed = false;
    COPY_TEXT(nodes[1].boot_id, "same");
    COPY_TEXT(nodes[2].boot_id, "same");
    expect_counts(0, 1);
    COPY_TEXT(nodes[2].boot_id, "other");
    for (int i = 0; i < job.link_count; i++) links[i].measurements = 1;
    expect_counts(0, 1);
    expect_sentence(0, "1 of the links seemed slow");
}

static void the_minority_differs(FS_UNUSED void **state) {
    make_healthy_job(7);
    nodes[0].ports[0].mtu = nodes[1].ports[0].mtu = nodes[5].ports[0].mtu = 2048;
    COPY_TEXT(nodes[6].ports[0].link_layer, "RoCE v2");
    nodes[3].ports[0].pkey = 0x8001;
    expect_counts(3, 0);
    expect_sentence(0, "The MTU is 2048 on nodes 0-1, 5 (c0, c1, c5), but 4096 on most nodes.");
    expect_sentence(1, "The link layer is RoCE v2 on node 6 (c6), but InfiniBand on most nodes.");
    expect_sentence(2, "The P_Key is 0x8001 on node 3 (c3), but 0xffff on most nodes.");

    make_healthy_job(2);
    nodes[1].ports[0].megabits = 25000;
    expect_counts(1, 0);
    expect_sentence(0, "The link rate is 100 Gb/s on node 0 (c0), and 25 Gb/s on node 1 (c1).");
}

static void a_low_limit_matters_only_between_nodes(FS_UNUSED void **state) {
    make_healthy_job(2);
    rank_records[1].memlock = 256 * FS_MIB;
    expect_counts(0, 1);
    rank_records[1].memlock = 8 * FS_MIB;
    expect_counts(1, 0);

    make_healthy_job(1);
    rank_records[0].memlock = 8 * FS_MIB;
    expect_counts(0, 1);
}

static void placement_is_only_noted(FS_UNUSED void **state) {
    make_healthy_job(4);
    rank_records[0].is_bound = false;
    rank_records[1].cma = CMA_DENIED;
    rank_records[2].distance = 12;
    rank_records[3].distance = 32;
    expect_counts(0, 3);
    expect_sentence(0, "On node 0 (c0), ranks are not bound");
    expect_sentence(1, "On node 1 (c1), cross-memory attach is denied");
    expect_sentence(2, "On node 3 (c3), some ranks are on another socket");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_rounds_cover_all_pairs_or_a_connected_sample),
        cmocka_unit_test(a_healthy_job_gets_no_remark),
        cmocka_unit_test(dead_links_are_put_down_to_a_node_where_one_can_tell),
        cmocka_unit_test(a_split_network_does_not_flood_the_report),
        cmocka_unit_test(slow_is_far_from_the_median),
        cmocka_unit_test(slow_needs_good_evidence),
        cmocka_unit_test(the_minority_differs),
        cmocka_unit_test(a_low_limit_matters_only_between_nodes),
        cmocka_unit_test(placement_is_only_noted)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
