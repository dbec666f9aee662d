# "make lint". Each C file has a stamp, so a second run checks only what changed.
.PHONY: lint lint-format lint-layers lint-scripts format

CODE_FOLDERS := $(wildcard src tools bench examples tests)
LINT_STAMPS := $(patsubst %.c,$(BUILD)/lint/%.ok,$(call sources,$(CODE_FOLDERS)))
FORMATTED = $(shell find $(CODE_FOLDERS) include -name '*.[ch]')
# Scripts are known by their first line.
scripts_in = $(shell grep -rlIE '^\#!.*\b$1$$' $(CODE_FOLDERS) packaging scripts .ci)

# A few functions would otherwise take most of the time.
ANALYSER_BUDGET ?= -Xclang -analyzer-config -Xclang max-nodes=40000

lint: lint-format lint-layers lint-scripts $(LINT_STAMPS)

$(BUILD)/lint/tests/%.ok: FILE_FLAGS := -Wno-conversion
$(BUILD)/lint/tests/checked/%.ok: FILE_FLAGS := -Wno-conversion -fopenmp
$(BUILD)/lint/%.ok: %.c .clang-tidy $(BUILD)/config.mk
	@mkdir -p $(@D)
	@echo "  LINT $<"
	@$(CC) $(PREPROCESSOR) $(WARNINGS) $(FILE_FLAGS) -O2 -Werror -MMD -MP -MT $@ -MF $(@:.ok=.d) \
	    -S $< -o /dev/null
	@clang-tidy --quiet $< -- $(PREPROCESSOR) $(ANALYSER_BUDGET) >$@ 2>&1 || { cat $@; false; }

lint-format:
	@clang-format --dry-run -Werror $(FORMATTED)

lint-layers: $(call objects,src tools)
	@scripts/check-layers $^

lint-scripts:
	@shellcheck -x $(call scripts_in,(ba)?sh)
	@echo $(call scripts_in,python3) | xargs -r mypy --strict --scripts-are-modules \
	    --cache-dir $(BUILD)/lint/mypy
	@flake8 --max-line-length 110 $(call scripts_in,python3) $(GENERATOR)

format:
	@clang-format -i $(FORMATTED)

-include $(wildcard $(LINT_STAMPS:.ok=.d))
