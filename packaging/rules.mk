# The build folder is laid out as an installed tree, so installing and packaging only copy it.
.PHONY: install uninstall dist deb

PREFIX ?= /usr/local
PACKAGE := farside-$(VERSION)
PKG_CONFIG_FILE := $(BUILD)/lib/pkgconfig/farside.pc
MODULE_FILE := $(BUILD)/share/modulefiles/farside/$(VERSION)
MAN := $(BUILD)/share/man/man1
MAN_PAGES := $(patsubst packaging/man/%,$(MAN)/%,$(wildcard packaging/man/*.1))
WRAPPER_PAGES := $(patsubst %,$(MAN)/%.1,mpicxx mpic++ mpiCC mpifort mpif90 mpif77)
MAN_ALIASES := $(WRAPPER_PAGES) $(MAN)/mpirun.1
DOCUMENTS := $(addprefix $(BUILD)/share/doc/farside/,README.md $(wildcard docs/*.md docs/*/* examples/*.c))

define fill_in_version
@mkdir -p $(@D)
@sed 's/@VERSION@/$(VERSION)/' $< >$@
endef

$(PKG_CONFIG_FILE): packaging/farside.pc.in Makefile
	$(fill_in_version)

$(MODULE_FILE): packaging/modulefile.in Makefile
	$(fill_in_version)

$(MAN_PAGES): $(MAN)/%: packaging/man/% Makefile
	$(fill_in_version)

$(WRAPPER_PAGES): | $(MAN)/mpicc.1
$(MAN)/mpirun.1: | $(MAN)/mpiexec.1
$(MAN_ALIASES):
	@ln -sf $(notdir $|) $@

$(DOCUMENTS): $(BUILD)/share/doc/farside/%: %
	@install -D -m 644 $< $@

all: $(PKG_CONFIG_FILE) $(MODULE_FILE) $(MAN_PAGES) $(MAN_ALIASES) $(DOCUMENTS)

# Through the environment, so that no character of a path needs quoting.
install uninstall: export PREFIX := $(PREFIX)
install uninstall: export DESTDIR := $(DESTDIR)

install: all
	@packaging/tree install $(BUILD)

uninstall:
	@packaging/tree uninstall

deb: all
	@packaging/deb $(BUILD) $(VERSION)

dist:
	@test -e .git || { echo "make dist: this folder is not a Git checkout" >&2; false; }
	@git diff --quiet HEAD || echo "make dist: changes that are not committed are left out" >&2
	@git archive --prefix=$(PACKAGE)/ --output=$(BUILD)/$(PACKAGE).tar.gz HEAD
	@echo "Wrote $(BUILD)/$(PACKAGE).tar.gz"
