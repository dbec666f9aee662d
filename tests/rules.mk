# "make test" builds and runs the tests. TESTS, ROUTES and TIME_FACTOR choose; see tests/run.
.PHONY: test test-roce test-cluster test-programs

test_programs = $(patsubst %.c,$(BUILD)/%,$(call sources,$1))
UNIT_TESTS := $(call test_programs,tests/unit)
MPI_TESTS := $(call test_programs,tests/mpi tests/cli)
FAULTY_PATTERN := $(BUILD)/tests/cli/faulty_pattern
FAULTY_DOCTOR := $(BUILD)/tests/cli/faulty_doctor

$(BUILD)/obj/tests/%.o: FILE_FLAGS := -Wno-conversion

$(UNIT_TESTS): $(BUILD)/%: $(BUILD)/obj/%.o $(ARCHIVE)
	@mkdir -p $(@D)
	@$(LINK) $(filter %.o,$^) $(ARCHIVE) -lcmocka $(LDLIBS) -o $@

$(MPI_TESTS): $(BUILD)/%: $(BUILD)/obj/%.o
$(MPI_TESTS) $(FAULTY_PATTERN): | $(LIBRARY)
	@mkdir -p $(@D)
	@$(LINK) $^ -L$(BUILD)/lib -Wl,-rpath,$(abspath $(BUILD)/lib) -lmpi_abi $(LDLIBS) -o $@

$(BUILD)/tests/cli/faulty_bench: $(call objects,bench/common bench/rma)
$(FAULTY_PATTERN): $(call objects,bench/common bench/pattern tests/cli/faulty_bench.c)

$(FAULTY_DOCTOR): $(call objects,tools/farside-doctor tests/cli/faulty_bench.c) $(ARCHIVE)
	@mkdir -p $(@D)
	@$(LINK) $^ $(LDLIBS) -o $@

$(BUILD)/tests/unit/doctor: $(call objects,$(addprefix tools/farside-doctor/, \
    diagnose_*.c findings.c groups.c options.c schedule.c speeds.c))

$(BUILD)/tests/unit/mapping: $(call objects,$(addprefix tools/mpiexec/,mapping.c policy.c usage.c))

# The second lacks the symbols that rdma-core has gained since 2020.
VERBS_DOUBLE := $(BUILD)/tests/verbs-double/libibverbs.so.1 $(BUILD)/tests/verbs-double/old/libibverbs.so.1
$(BUILD)/tests/verbs-double/old/libibverbs.so.1: HIDING := -Wl,--version-script=tests/verbs-double/old.map
$(VERBS_DOUBLE): $(call objects,tests/verbs-double)
	@mkdir -p $(@D)
	@$(LINK) -shared -Wl,-soname,$(@F) $(HIDING) $^ -o $@

# It loads the real libfabric by its path, since it has the same name.
STRICT_OFI := $(if $(call sources,tests/ofi-strict),$(BUILD)/tests/ofi-strict/libfabric.so.1)
$(BUILD)/obj/tests/ofi-strict/library.o $(BUILD)/lint/tests/ofi-strict/library.ok: PREPROCESSOR += \
    -DREAL_LIBFABRIC='"$(shell pkg-config --variable=libdir libfabric)/libfabric.so.1"'
$(STRICT_OFI): $(call objects,tests/ofi-strict)
	@mkdir -p $(@D)
	@$(LINK) -shared -Wl,-soname,$(@F),-Bsymbolic $^ -ldl -o $@

# The library again, with one file replaced: by the table of window components from tests/component,
# for the route "plain"; and by watches that never fire, for tests/roce/run.
PLAIN_LIBRARY := $(BUILD)/tests/component/$(notdir $(LIBRARY)).1
STALE_LIBRARY := $(BUILD)/tests/stale/$(notdir $(LIBRARY)).1
library_replacing = $(filter-out $(call objects,$1),$(LIBRARY_OBJECTS)) $(call objects,$2)
$(PLAIN_LIBRARY): $(call library_replacing,src/osc/components.c,tests/component)
$(STALE_LIBRARY): $(call library_replacing,src/core/page_watch.c,tests/stale)
$(PLAIN_LIBRARY) $(STALE_LIBRARY):
	@mkdir -p $(@D)
	@$(LINK) -shared -Wl,-soname,$(@F),-z,defs,-z,nodelete $^ $(LDLIBS) -o $@

test-programs: all $(UNIT_TESTS) $(MPI_TESTS) $(FAULTY_PATTERN) $(FAULTY_DOCTOR) $(VERBS_DOUBLE) \
               $(STRICT_OFI) $(PLAIN_LIBRARY) $(STALE_LIBRARY)

TIME_FACTOR ?= $(if $(SANITIZE),4,1)
RUN_TESTS = set -f; $(foreach name,BUILD ROUTES SANITIZE TIME_FACTOR,$(name)='$($(name))')

test: test-programs
	@$(RUN_TESTS) tests/run $(TESTS)

# "make test-libfabric" runs the set "libfabric", and then its real providers on libfabric 2.
.PHONY: test-libfabric
test-libfabric: test-programs
	@$(RUN_TESTS) ROUTES=libfabric tests/run $(TESTS)
	@scripts/install-deps libfabric2
	@if newer=$$(scripts/install-deps --where libfabric2); then \
	    $(RUN_TESTS) ROUTES=ofi-tcp,ofi-shm LD_LIBRARY_PATH=$$newer/lib tests/run $(TESTS); fi

test-roce test-cluster: test-%: test-programs
	@$(RUN_TESTS) tests/$*/run $(TESTS)

# "make test-soak" runs the soak test on all routes at once.
SOAK_SECONDS ?= 1200
.PHONY: test-soak test-long test-matrix
test-soak: test-programs
	@set -f; awk '$$2 ~ /^all,(local|libfabric)/ { print $$1 }' tests/routes | BUILD='$(BUILD)' \
	    TEST_SECONDS=$(SOAK_SECONDS) TIME_FACTOR=$$(($(SOAK_SECONDS) / 60 + 10)) \
	    xargs -P 0 -I {} nice -n 15 env ROUTES={} tests/run mpi/soak

# "make test-long" adds what CI only samples. The soak test runs beside the rest.
test-long: test-soak test-matrix
	@$(MAKE) --no-print-directory test-roce
	@$(MAKE) --no-print-directory test-roce ROUTES=roce-ofi TESTS=mpi/
test-matrix: test-programs
	@TEST_SEED=2 TEST_ROUNDS=60 $(MAKE) --no-print-directory test TESTS=rma/random TIME_FACTOR=8
	@$(RUN_TESTS) LAUNCHER='$(BUILD)/bin/mpiexec --check' ROUTES=local,libfabric tests/run rma/random
	@$(RUN_TESTS) TEST_SEED=2 TEST_ROUNDS=12 TEST_OMITTED='1 4 9 16' tests/run checker_model
	@$(RUN_TESTS) FOLDERS=mutation tests/run
	@$(MAKE) --no-print-directory test-libfabric
	@$(MAKE) --no-print-directory test SANITIZE=address,undefined ROUTES=local,libfabric TIME_FACTOR=8
	@$(MAKE) --no-print-directory test SANITIZE=thread ROUTES=sanitized TIME_FACTOR=16
	@$(MAKE) --no-print-directory test-fuzz FUZZ_SEED=2 FUZZ_RUNS=100000
	@$(MAKE) --no-print-directory test-aarch64 AARCH64_CFLAGS=-O2 TOO_SLOW_TO_EMULATE= TIME_FACTOR=8

.PHONY: test-package
test-package: all
	@scripts/install-deps package
	@$(RUN_TESTS) FOLDERS=package tests/run $(TESTS)

# "make test-fuzz" gives each parser a short seeded run. The targets need a build of their own.
FUZZ_RUNS ?= 20000
FUZZ_SEED ?= 1
FUZZERS := $(call test_programs,tests/fuzz)
.PHONY: test-fuzz fuzz

test-fuzz:
	@scripts/install-deps fuzz
	@$(MAKE) --no-print-directory fuzz BUILD=$(BUILD)/fuzz CC=clang CFLAGS='-O1 -g' \
	    SANITIZE=fuzzer-no-link,address,undefined

$(FUZZERS): $(BUILD)/%: $(BUILD)/obj/%.o $(ARCHIVE)
	@mkdir -p $(@D)
	@$(LINK) -fsanitize=fuzzer $^ $(LDLIBS) -o $@

fuzz: $(FUZZERS:=.run)
$(BUILD)/tests/fuzz/%.run: $(BUILD)/tests/fuzz/% FORCE
	@$< -seed=$(FUZZ_SEED) -runs=$(FUZZ_RUNS) -timeout=30 -max_len=8192 -artifact_prefix=$<- \
	    $(addprefix -dict=,$(wildcard tests/fuzz/$*.dict)) >$<.log 2>&1 || { tail -n 60 $<.log; false; }
	@echo "pass  fuzz/$*: $$(grep -o 'DONE.* ft: [0-9]*' $<.log)"

# "make test-aarch64" builds for that processor, and runs the unit tests and the one-sided tests of one
# node under qemu-user. The optional libraries are left out, since pkg-config knows only the host's.
AARCH64_CFLAGS ?= -O1
TOO_SLOW_TO_EMULATE ?= unit/handles mpi/rma/huge
.PHONY: test-aarch64 test-emulated
test-aarch64:
	@scripts/install-deps aarch64
	@cmocka=$$(scripts/install-deps --where cmocka-arm64)/usr && PKG_CONFIG_LIBDIR=/dev/null \
	    $(MAKE) --no-print-directory test-emulated BUILD=$(BUILD)/aarch64 ROUTES=default \
	    CC=aarch64-linux-gnu-gcc AR=aarch64-linux-gnu-ar GFORTRAN=false WHOLE_LIBRARY_FLAGS= \
	    CFLAGS="$(AARCH64_CFLAGS) -isystem $$cmocka/include" \
	    LDFLAGS="-L$$cmocka/lib/aarch64-linux-gnu -Wl,-rpath,$$cmocka/lib/aarch64-linux-gnu" \
	    EMULATOR='qemu-aarch64 -cpu neoverse-n1 -L /usr/aarch64-linux-gnu'

test-emulated: $(UNIT_TESTS) $(filter $(BUILD)/tests/mpi/rma/%,$(MPI_TESTS)) $(BUILD)/bin/mpiexec
	@$(RUN_TESTS) EMULATOR='$(EMULATOR)' EXCEPT='$(TOO_SLOW_TO_EMULATE)' FOLDERS='unit mpi' \
	    tests/run $(or $(TESTS),unit/ rma/)
