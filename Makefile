# Builds everything into $(BUILD). The README lists the targets.
VERSION := 0.1.0
# SANITIZE=address,undefined or SANITIZE=thread builds an instrumented tree beside the plain one.
comma := ,
BUILD ?= build$(if $(SANITIZE),/$(subst $(comma),-,$(SANITIZE)))
CFLAGS ?= -O2 -g
GFORTRAN ?= gfortran

MAKEFLAGS += --no-builtin-rules $(if $(filter 0,$(MAKELEVEL)),-j$(shell nproc))
.DELETE_ON_ERROR:
.SECONDARY:
.DEFAULT_GOAL := all
.PHONY: all deps run clean FORCE

# ---- Dependencies. Make remakes an included file and starts again before it looks at any goal,
# so "make deps test" installs first and then sees what was installed.
ifneq ($(MAKECMDGOALS),clean)
-include $(BUILD)/config.mk
endif

$(BUILD)/config.mk: FORCE $(filter deps,$(MAKECMDGOALS))
	@scripts/configure $@ '$(CC) $(CFLAGS) $(LDFLAGS)' '$(GFORTRAN)'

deps:
	@scripts/install-deps build

# ---- Flags
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wundef \
            -Wno-missing-field-initializers
SANITIZER_FLAGS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all \
                   -fno-omit-frame-pointer $(if $(findstring thread,$(SANITIZE)),-Wno-tsan))
PREPROCESSOR := -std=c11 -D_GNU_SOURCE -DFS_VERSION='"$(VERSION)"' -DFARSIDE_NO_DEPRECATION_WARNINGS \
                -Iinclude -Isrc $(CONFIG_CFLAGS)
CODE_FLAGS := -pthread -fPIC -fvisibility=hidden -fno-plt -ftls-model=initial-exec $(TUNING_FLAGS)
LINK = $(CC) $(CFLAGS) $(SANITIZER_FLAGS) -pthread -fno-lto $(LDFLAGS)

define compile
@mkdir -p $(@D)
@echo "  CC   $<"
@$(CC) $(PREPROCESSOR) $(WARNINGS) $(CODE_FLAGS) $(CFLAGS) $(FILE_FLAGS) $(SANITIZER_FLAGS) \
    -MMD -MP -c $< -o $@
endef

$(BUILD)/obj/%.o: %.c $(BUILD)/config.mk
	$(compile)

sources = $(filter-out $(ABSENT_SOURCES),$(sort $(shell find $1 -name '*.c' 2>/dev/null)))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(call sources,$1))

# ---- The library. Tools and unit tests link the archive, where internal names are visible.
LIBRARY := $(BUILD)/lib/libmpi_abi.so
ARCHIVE := $(BUILD)/obj/libfarside.a
HEADERS := $(patsubst %,$(BUILD)/%,$(wildcard include/*.h))
LIBRARY_OBJECTS := $(filter-out $(call objects,src/compat src/hooks),$(call objects,src))
LDLIBS := -ldl -lm

# A call passes through several small files, and is an eighth faster if those are optimised as one.
# The objects hold ordinary code too, for everything else that links them. No later flag undoes
# -fno-lto, so this link leaves it out.
AS_A_WHOLE := $(if $(SANITIZE),,$(WHOLE_LIBRARY_FLAGS))
$(LIBRARY_OBJECTS): CODE_FLAGS += $(AS_A_WHOLE)

$(LIBRARY).1: $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	@echo "  LINK $@"
	@$(filter-out -fno-lto,$(LINK)) $(CODE_FLAGS) $(AS_A_WHOLE) -shared \
	    -Wl,-soname,$(@F),-z,defs,-z,nodelete \
	    $^ $(LDLIBS) -o $@

$(LIBRARY): $(LIBRARY).1
	@ln -sf $(<F) $@

$(ARCHIVE): $(LIBRARY_OBJECTS)
	@rm -f $@ && $(AR) rcsT $@ $^

$(BUILD)/include/%.h: include/%.h
	@install -D -m 644 $< $@

all: $(LIBRARY) $(HEADERS)

include $(wildcard */rules.mk)
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)

clean:
	rm -rf $(BUILD)
