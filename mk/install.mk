# `make install` and `make uninstall` honour PREFIX and DESTDIR. `make dist` builds a source tarball.

.PHONY: install uninstall dist

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
OBJCOPY ?= objcopy

# The headers with public declarations, and all that those include.
PUBLIC_HEADERS = $(sort $(filter %.h,$(shell $(CC) -I. -MM $$(grep -rl '^TML_BEGIN_PUBLIC' --include='*.h' \
  --exclude-dir=testing tracemill.h runtime toolkit $(sort $(dir $(filter generated/%,$(LIB_SOURCES))))))))
# All that the generator reads when it runs, and the specs.
GENERATOR_FILES = $(shell find gen runtime spec -type f) generated/lexers/text_lexer.c LICENSE
STAGE := $(BUILD)/install

# One object, in which the hidden names are local: linking statically then shows only the public ones.
$(STAGE)/libtracemill.a: $(call objects,$(LIB_SOURCES))
	@mkdir -p $(@D) && rm -f $@
	$(CC) -r -nostdlib $^ -o $(@D)/tracemill.o
	$(OBJCOPY) --localize-hidden $(@D)/tracemill.o
	$(AR) qcs $@ $(@D)/tracemill.o

$(STAGE)/tracemill.1: $(BUILD)/tracemill scripts/make-manual
	@mkdir -p $(@D)
	$< --help >$@.txt
	for command in $$(sed -n 's/^  \([a-z][a-z]*\) .*/\1/p' $@.txt); do $< $$command --help || exit; done >$@.commands
	scripts/make-manual tracemill $(VERSION) 'read, check, cut, redact and convert traces' tracemill-gen $@.txt $@.commands >$@

$(STAGE)/tracemill-gen.1: gen/usage.txt scripts/make-manual
	@mkdir -p $(@D)
	scripts/make-manual tracemill-gen $(VERSION) 'generate a C codec from a table' tracemill $< >$@

# $(call install_tree,FILES,FOLDER) copies files under a folder, keeping their paths.
install_tree = for file in $(1); do install -D -m 644 $$file "$(DESTDIR)$(2)/$$file" || exit; done

install: all $(STAGE)/libtracemill.a $(STAGE)/tracemill.1 $(STAGE)/tracemill-gen.1
	install -D -m 755 $(BUILD)/tracemill "$(DESTDIR)$(BINDIR)/tracemill"
	install -D -m 644 $(STAGE)/libtracemill.a "$(DESTDIR)$(LIBDIR)/libtracemill.a"
	install -m 755 $(BUILD)/libtracemill.so "$(DESTDIR)$(LIBDIR)/libtracemill.so.$(VERSION)"
	ln -sf libtracemill.so.$(VERSION) "$(DESTDIR)$(LIBDIR)/$(SONAME)"
	ln -sf $(SONAME) "$(DESTDIR)$(LIBDIR)/libtracemill.so"
	@# An older version's files would otherwise find their way into amalgamations.
	rm -rf "$(DESTDIR)$(DATADIR)/tracemill/gen" "$(DESTDIR)$(DATADIR)/tracemill/runtime"
	@$(call install_tree,$(PUBLIC_HEADERS),$(INCLUDEDIR)/tracemill)
	@$(call install_tree,$(GENERATOR_FILES),$(DATADIR)/tracemill)
	@$(call install_tree,$(wildcard README.md docs/*.md docs/*/*.md generated/*/*.md),$(DATADIR)/doc/tracemill)
	chmod 755 "$(DESTDIR)$(DATADIR)/tracemill/gen/tracemill-gen"
	ln -sfr "$(DESTDIR)$(DATADIR)/tracemill/gen/tracemill-gen" "$(DESTDIR)$(BINDIR)/tracemill-gen"
	install -D -m 644 -t "$(DESTDIR)$(DATADIR)/man/man1" $(STAGE)/tracemill.1 $(STAGE)/tracemill-gen.1
	install -D -m 644 scripts/completion.bash "$(DESTDIR)$(DATADIR)/bash-completion/completions/tracemill"
	ln -sf tracemill "$(DESTDIR)$(DATADIR)/bash-completion/completions/tracemill-gen"
	install -d "$(DESTDIR)$(LIBDIR)/pkgconfig"
	@printf '%s\n' "prefix=$(PREFIX)" "libdir=$(LIBDIR)" "includedir=$(INCLUDEDIR)" "datadir=$(DATADIR)/tracemill" '' \
	  'Name: tracemill' 'Description: Read, check, cut, redact and convert traces' 'Version: $(VERSION)' \
	  'Cflags: -I"$${includedir}/tracemill"' 'Libs: -L"$${libdir}" -ltracemill' 'Libs.private: $(LIBS)' \
	  >"$(DESTDIR)$(LIBDIR)/pkgconfig/tracemill.pc"
	chmod 644 "$(DESTDIR)$(LIBDIR)/pkgconfig/tracemill.pc"

uninstall:
	rm -rf "$(DESTDIR)$(INCLUDEDIR)/tracemill" "$(DESTDIR)$(DATADIR)/tracemill" "$(DESTDIR)$(DATADIR)/doc/tracemill"
	rm -f "$(DESTDIR)$(LIBDIR)/pkgconfig/tracemill.pc" \
	  $(foreach file,libtracemill.a libtracemill.so $(SONAME) libtracemill.so.$(VERSION),"$(DESTDIR)$(LIBDIR)/$(file)") \
	  $(foreach name,tracemill tracemill-gen,"$(DESTDIR)$(BINDIR)/$(name)" "$(DESTDIR)$(DATADIR)/man/man1/$(name).1" \
	    "$(DESTDIR)$(DATADIR)/bash-completion/completions/$(name)")

# The files that git tracks, or outside a checkout all but the build. The same files give the same bytes.
dist:
	@mkdir -p $(BUILD)
	$(if $(wildcard .git),git ls-files -z,find . \( -path ./build -o -samefile $(BUILD) \) -prune -o ! -type d -printf '%P\0') >$(BUILD)/dist-files
	LC_ALL=C sort -z $(BUILD)/dist-files | tar -c --null -T - --transform 's,^,tracemill-$(VERSION)/,S' --owner=0 --group=0 \
	  --numeric-owner --mode=go=rX,u+rw --mtime=@$${SOURCE_DATE_EPOCH:-$$(git log -1 --format=%ct 2>/dev/null || stat -c %Y Makefile)} \
	  -f $(BUILD)/tracemill-$(VERSION).tar
	gzip -9nf $(BUILD)/tracemill-$(VERSION).tar
