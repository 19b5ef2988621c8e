/* The running kernel is the recorded one if it has the recorded build id. A pipe, a compressed file
 * and a killed recording have none. Then it must have the recorded release, if there is one, and
 * its code or its data must end where the recorded mapping does. */
#include "toolkit/perf/symbols/kernel.h"

#include "toolkit/perf/symbols/lists.h"

#include <fcntl.h>
#include <unistd.h>

tml_status tml_kernel_read_given(tml_binaries *binaries, tml_error *error) {
  const char *path = binaries->options.kallsyms;
  tml_symtab *symbols = &binaries->kernel.local;
  tml_error cause;
  tml_status status =
      tml_symtab_read_file(symbols, path, TML_KALLSYMS, binaries->options.losses, &cause);
  if (status == TML_NO_MEMORY)
    return tml_fail_no_memory(error);
  if (status != TML_OK || !symbols->count)
    return tml_fail(error, TML_IO, 0, "cannot take the kernel's symbols from %s: %s", path,
                    status != TML_OK ? cause.message
                                     : "it has no line ADDRESS TYPE NAME with an address above 0");
  return TML_OK;
}

static tml_build_id running_build_id(void) {
  uint8_t notes[4096];
  int file = open("/sys/kernel/notes", O_RDONLY | O_CLOEXEC);
  ssize_t size = file < 0 ? 0 : read(file, notes, sizeof notes);
  if (file >= 0)
    close(file);
  return tml_build_id_of(tml_build_id_in_notes(tml_bytes_of(notes, size > 0 ? (size_t)size : 0)));
}

bool tml_kernel_has_running_release(const tml_binaries *binaries) {
  return binaries->release.size &&
         tml_bytes_equal(binaries->release, tml_text(binaries->running.release));
}

/* 0 if there is none. Sorting the table drops aliases, so call this first. */
static uint64_t address_of(const tml_symtab *table, tml_bytes name) {
  for (size_t i = 0; i < table->count; i++)
    if (tml_bytes_equal(table->items[i].name, name))
      return table->items[i].start;
  return 0;
}

/* The kernel lies at a random place after each boot. */
static void find_shift(tml_binaries *binaries) {
  uint64_t anchor = address_of(&binaries->kernel.local, binaries->anchor);
  if (anchor && binaries->anchor_address)
    binaries->kernel_shift = anchor - binaries->anchor_address;
}

static bool ends_as_recorded(const tml_binaries *binaries) {
  uint64_t end = binaries->kernel_end + binaries->kernel_shift;
  return end && (end == address_of(&binaries->kernel.local, TML_TEXT("_etext")) ||
                 end == address_of(&binaries->kernel.local, TML_TEXT("_edata")));
}

/* NULL if neither the running kernel nor perf's build-id cache can have the recorded symbols. */
static const char *find_kallsyms(const tml_binaries *binaries, char cached[PATH_MAX]) {
  const tml_build_id *recorded = &binaries->kernel.build_id;
  const char *symfs = binaries->options.symfs;
  tml_build_id running = running_build_id();
  if (tml_build_id_is_known(recorded)
          ? tml_build_id_equal(recorded, &running)
          : !binaries->release.size || tml_kernel_has_running_release(binaries))
    return "/proc/kallsyms";
  return tml_cached_path(cached, symfs ? symfs : "", tml_build_id_bytes(recorded), "kallsyms") &&
                 tml_is_regular_file(cached)
             ? cached
             : NULL;
}

static tml_status read_local(tml_binaries *binaries, tml_error *error) {
  tml_binary *kernel = &binaries->kernel;
  char cached[PATH_MAX];
  const char *path = find_kallsyms(binaries, cached);
  if (!path)
    return TML_OK;
  tml_status status = tml_symtab_read_file(&kernel->local, path, TML_KALLSYMS, NULL, error);
  find_shift(binaries);
  if (status != TML_OK ||
      (!tml_build_id_is_known(&kernel->build_id) && !ends_as_recorded(binaries)))
    tml_symtab_free(&kernel->local);
  return status == TML_NO_MEMORY ? status : TML_OK;
}

tml_status tml_kernel_load(tml_binaries *binaries, tml_error *error) {
  tml_binary *kernel = &binaries->kernel;
  tml_status status = TML_OK;
  kernel->was_loaded = true;
  if (binaries->options.kallsyms)
    find_shift(binaries);
  else if (!kernel->carried.count)
    status = read_local(binaries, error);
  tml_symtab_sort(&kernel->local);
  tml_losses_add(binaries->options.losses, "kernel whose symbols are not at hand; see --kallsyms",
                 !kernel->local.count && !kernel->carried.count);
  return status;
}
