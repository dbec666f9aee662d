# The build folder is laid out as an installed tree, so installing and packaging only copy it.
.PHONY: install uninstall dist deb

PREFIX ?= /usr/local
PACKAGE := farside-$(VERSION)
PKG_CONFIG_FILE := $(BUILD)/lib/pkgconfig/farside.pc
MAN := $(BUILD)/share/man/man1
MAN_PAGES := $(patsubst packaging/man/%,$(MAN)/%,$(wildcard packaging/man/*.1))
MAN_ALIASES := $(MAN)/mpicxx.1 $(MAN)/mpifort.1 $(MAN)/mpirun.1
DOCUMENTS := $(addprefix $(BUILD)/share/doc/farside/,README.md $(wildcard docs/*.md docs/*/* examples/*.c))

define fill_in_version
@mkdir -p $(@D)
@sed 's/@VERSION@/$(VERSION)/' $< >$@
endef

$(PKG_CONFIG_FILE): packaging/farside.pc.in Makefile
	$(fill_in_version)

$(MAN_PAGES): $(MAN)/%: packaging/man/% Makefile
	$(fill_in_version)

$(MAN)/mpicxx.1 $(MAN)/mpifort.1: | $(MAN)/mpicc.1
$(MAN)/mpirun.1: | $(MAN)/mpiexec.1
$(MAN_ALIASES):
	@ln -sf $(notdir $|) $@

$(DOCUMENTS): $(BUILD)/share/doc/farside/%: %
	@install -D -m 644 $< $@

all: $(PKG_CONFIG_FILE) $(MAN_PAGES) $(MAN_ALIASES) $(DOCUMENTS)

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
