# The checker's hooks are two small libraries of their own; hooks/tap.h says what each does.
THREAD_HOOKS := $(BUILD)/lib/libfarside_threads.so
ACCESS_HOOKS := $(BUILD)/lib/libfarside_check.so
# With this file, GCC instruments a program but does not link its sanitizer.
CHECK_SPECS := $(BUILD)/lib/farside/check.specs

# They go into programs that have no sanitizer. Cancellation and exceptions pass through them.
$(call objects,src/hooks): private SANITIZER_FLAGS :=
$(call objects,src/hooks): private FILE_FLAGS := -fexceptions

$(THREAD_HOOKS): $(call objects,src/hooks/threads)
$(ACCESS_HOOKS): $(call objects,src/hooks/accesses) $(THREAD_HOOKS)
$(ACCESS_HOOKS): private HOOK_LIBRARIES := -Wl,-rpath,'$$ORIGIN' -latomic
$(THREAD_HOOKS) $(ACCESS_HOOKS):
	@mkdir -p $(@D)
	@echo "  LINK $@"
	@$(CC) $(CFLAGS) -pthread $(LDFLAGS) -shared -Wl,-soname,$(@F),-z,defs,-z,nodelete $^ \
	    $(HOOK_LIBRARIES) -ldl -o $@

$(CHECK_SPECS): src/hooks/check.specs
	@install -D -m 644 $< $@

all: $(THREAD_HOOKS) $(ACCESS_HOOKS) $(CHECK_SPECS)
