# Weak references pull nothing from an archive, so name the importers and exporters that exist.
LDFLAGS += $(shell grep -rhoE '^tml_status tml_([a-z]+_(im|ex)porter|merge)_open' toolkit --include=*.c | sed 's/^tml_status /-Wl,-u,/')
