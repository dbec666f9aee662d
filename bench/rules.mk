# The benchmarks are ordinary MPI programs.
BENCHMARKS := $(addprefix $(BUILD)/bin/,farside-bench farside-bench-io farside-bench-pattern \
                                        farside-bench-scale farside-bench-floor)

$(BUILD)/bin/farside-bench: $(call objects,bench/common bench/rma)
$(BUILD)/bin/farside-bench-floor: $(call objects,bench/floor bench/common/job.c)
$(BUILD)/bin/farside-bench-io: $(call objects,bench/io)
$(BUILD)/bin/farside-bench-pattern: $(call objects,bench/common bench/pattern)
$(BUILD)/bin/farside-bench-scale: $(call objects,bench/scale)
$(BENCHMARKS): | $(LIBRARY)
	@mkdir -p $(@D)
	@echo "  LINK $@"
	@$(LINK) $^ -L$(BUILD)/lib -Wl,-rpath,'$$ORIGIN/../lib' -lmpi_abi $(LDLIBS) -o $@

all: $(BENCHMARKS)

# MPIS names the other MPIs, and BENCH holds options; see bench/compare.py --help.
.PHONY: bench
bench: all
	@scripts/install-deps bench
	@BUILD='$(BUILD)' bench/compare.py $(BENCH)

# CLIFFS holds options; see bench/cliffs.py --help.
.PHONY: cliffs
cliffs: all
	@scripts/install-deps bench
	@BUILD='$(BUILD)' bench/cliffs.py $(CLIFFS)

run: all
	$(BUILD)/bin/mpiexec -n 2 $(BUILD)/bin/farside-bench
