# Each example is a whole program in one file, built for the tests with mpicc, as a user would.
EXAMPLES := $(patsubst %.c,$(BUILD)/%,$(wildcard examples/*.c))

$(EXAMPLES): $(BUILD)/%: %.c $(BUILD)/bin/mpicc $(HEADERS) | $(LIBRARY)
	@mkdir -p $(@D)
	@echo "  MPICC $<"
	@$(BUILD)/bin/mpicc $(CFLAGS) $< -o $@

test-programs: $(EXAMPLES)
