/* Symbols from this machine: ELF files, kallsyms and the lists of JIT compilers. */
#include "tests/perf_samples/recording.h"
#include "toolkit/perf/symbols/elf.h"
#include "toolkit/perf/symbols/lists.h"

#include <stdlib.h>

#define BASE UINT64_C(0x7f0000000000)
#define TEXT UINT64_C(0xffffffff81000000)

static void build(const char *flags) {
  write_scratch("program.c", TML_TEXT("int puts(const char *);\n"
                                      "static int hidden(void) { return puts(\"\"); }\n"
                                      "int shown(void) { return hidden(); }\n"
                                      "int __shown(void) __attribute__((alias(\"shown\")));\n"
                                      "int main(void) { return shown(); }\n"));
  shell_ok("cd $T && mkdir -p root/bin && cc -O0 %s -Wl,--build-id=0x0123456789abcdef program.c -o "
           "root/bin/program",
           flags);
}

/* Samples one byte into a function, at the file offset that objdump gives. */
static void sample_function(const char *name) {
  outcome found = shell_ok(
      "objdump -dF $T/root/bin/program | sed -n 's/.*<%s> (File Offset: \\(.*\\)):/\\1/p'", name);
  ck_assert_uint_gt(found.out.size, 0);
  put_sample(1, 5, 5, USER, BASE + strtoull(found.text, NULL, 16) + 1);
}

static void record_program(void) {
  start(0);
  put_mmap(0, 5, BASE + 0x100, 1 << 24, 0x100, "/bin/program");
  sample_function("hidden");
  sample_function("_*shown");
}

static outcome functions(const char *options) {
  outcome result = events(text_of("-F ip,sym,symoff %s", options));
  result.text = shell_ok("awk '{$1=\"\"; print substr($0, 2)}' $T/out").text;
  return result;
}

static const char *const linkings[] = {"-fPIE -pie", "-fno-PIE -no-pie", "-fPIC -shared"};

LOOP_TEST(functions_are_found_however_the_file_is_linked, TML_COUNT(linkings)) {
  build(linkings[_i]);
  record_program();
  sample_function("puts@plt");
  ck_assert_str_eq(functions("--symfs $T/root").text, "hidden+0x1\nshown+0x1\nputs@plt+0x1\n");
}

TEST(a_stripped_library_has_its_dynamic_symbols_and_those_of_its_debug_file) {
  build("-fPIC -shared");
  record_program();
  shell_ok("cd $T && objcopy --only-keep-debug root/bin/program debug && strip root/bin/program");
  const char *stripped = functions("--symfs $T/root").text;
  ASSERT_CONTAINS(stripped, "program+0x");
  ASSERT_CONTAINS(stripped, "\nshown+0x1\n");
  shell_ok("cd $T && d=root/usr/lib/debug/.build-id/01 && mkdir -p $d && mv debug "
           "$d/23456789abcdef.debug");
  ck_assert_str_eq(functions("--symfs $T/root").text, "hidden+0x1\nshown+0x1\n");
}

static void put_build_id(const char *path, const char *id) {
  tml_perf_build_id_entry entry = {.misc = USER | TML_PERF_MISC_BUILD_ID_SIZE,
                                   .build_id = tml_bytes_of(id, 20),
                                   .build_id_size = 8,
                                   .path = tml_text(path)};
  put_feature(TML_PERF_FEATURE_ID_BUILD_ID,
              (tml_perf_feature_section){TML_PERF_FEATURE_BUILD_ID,
                                         .feature_build_id = {{1, &entry, {0}}}});
}

#define RIGHT_ID "\x01\x23\x45\x67\x89\xab\xcd\xef............"
#define WRONG_ID "\x01\x23\x45\x67\x89\xab\xcd\xee............"

TEST(only_the_recorded_build_gives_symbols) {
  build("");
  record_program();
  put_build_id("/bin/program", RIGHT_ID);
  ck_assert_str_eq(functions("--symfs $T/root").text, "hidden+0x1\nshown+0x1\n");

  record_program();
  put_build_id("/bin/program", WRONG_ID);
  outcome result = functions("--symfs $T/root");
  ck_assert_ptr_null(strstr(result.text, "shown"));
  ASSERT_CONTAINS(result.errors, "their build id is not the recorded one: 1");
  ASSERT_CONTAINS(result.errors, "no symbols for /bin/program (another build)\n");
}

TEST(two_builds_of_one_path_are_told_apart) {
  build("");
  start(0);
  for (int i = 0; i < 2; i++) {
    put((tml_perf_record){TML_PERF_MMAP2,
                          USER | TML_PERF_MISC_MMAP_BUILD_ID,
                          {.time = 1},
                          .mmap2 = {5, 5, BASE, 1 << 24, .build_id_size = 8,
                                    .build_id = tml_bytes_of(i ? WRONG_ID : RIGHT_ID, 20),
                                    .path = TML_TEXT("/bin/program")}});
    sample_function("hidden");
  }
  ASSERT_CONTAINS(functions("--symfs $T/root").text, "hidden+0x1\nprogram+0x");
}

TEST(what_is_no_elf_file_shows_as_file_and_offset) {
  shell_ok("cd $T && mkfifo pipe && echo text >text");
  start(0);
  const char *const paths[] = {"/absent", "/pipe", "/text"};
  for (uint64_t i = 0; i < TML_COUNT(paths); i++) {
    put_mmap(i + 1, 5, BASE, 0x1000, 0x2000, paths[i]);
    put_sample(i + 1, 5, 5, USER, BASE + 0x34);
  }
  outcome result = functions("--symfs $T");
  ck_assert_str_eq(result.text, "absent+0x2034\npipe+0x2034\ntext+0x2034\n");
  ASSERT_CONTAINS(result.errors, "3 binaries not found");
}

TEST(a_jit_compilers_list_names_anonymous_code) {
  shell_ok("mkdir $T/tmp && printf '1000 40 stale\\r\\n0x1000 0x20 JS:*run "
           "app.js;1\\r\\nrubbish\\n\\n2000 8 last' >$T/tmp/perf-5.map");
  start(0);
  put_mmap(0, 5, 0x1000, 0x2000, 0x1234, "//anon");
  put_sample(1, 5, 5, USER, 0x1004);
  put_sample(2, 5, 5, USER, 0x1020);
  put_sample(3, 5, 5, USER, 0x2007);
  outcome result = functions("--symfs $T");
  ck_assert_str_eq(result.text, "JS:*run app.js;1+0x4\nperf-5.map+0x1020\nlast+0x7\n");
  ASSERT_CONTAINS(result.errors, "list of symbols that hold no symbol: 1");
}

/* The kernel lay `shift` bytes higher than in the list. */
static void record_kernel(uint64_t shift) {
  write_scratch("kallsyms", TML_TEXT("\xef\xbb\xbf"
                                     "ffffffff81000000 T _text\nffffffff81000000 T startup\n"
                                     "ffffffff81000200 t second\nffffffff81000100 T "
                                     "first\nffffffffc0000000 t probe\t[driver]\n"));
  start(0);
  put_mmap(0, -1, TEXT + shift, 0x1000, TEXT + shift, "[kernel.kallsyms]_text");
  put_mmap(0, -1, UINT64_C(0xffffffffc0000000), 0x1000, 0, "/lib/driver.ko");
  put_sample(1, 5, 5, KERNEL, TEXT + shift + 1);
  put_sample(2, 5, 5, KERNEL, TEXT + shift + 0x1ff);
  put_sample(3, 5, 5, KERNEL, UINT64_C(0xffffffffc0000010));
}

TEST(kallsyms_names_the_kernel_and_its_modules) {
  record_kernel(0);
  shell_ok("gzip $T/kallsyms");
  ck_assert_str_eq(functions("--kallsyms $T/kallsyms.gz").text,
                   "startup+0x1\nfirst+0xff\nprobe+0x10\n");
}

TEST(kallsyms_of_another_boot_is_shifted_and_its_modules_are_not_trusted) {
  record_kernel(0x2000000);
  ck_assert_str_eq(functions("--kallsyms $T/kallsyms").text,
                   "startup+0x1\nfirst+0xff\ndriver.ko+0x10\n");
}

LOOP_TEST(the_running_kernel_does_not_name_another_ones_addresses, 3) {
  record_kernel(0);
  if (_i == 1)
    put_build_id("[kernel.kallsyms]", WRONG_ID);
  if (_i == 2)
    put_feature(TML_PERF_FEATURE_ID_OS_RELEASE,
                (tml_perf_feature_section){TML_PERF_FEATURE_OS_RELEASE,
                                           .feature_os_release = {TML_TEXT("0.1")}});
  outcome result = functions("");
  ck_assert_str_eq(result.text, "[kernel.kallsyms]+0x1\n[kernel.kallsyms]+0x1ff\ndriver.ko+0x10\n");
  ASSERT_CONTAINS(result.errors, "see --kallsyms");
}

TEST(options_that_lead_to_no_symbols_are_errors) {
  record_kernel(0);
  write_scratch("hidden", TML_TEXT("0000000000000000 T _text\n"));
  const char *const options[] = {"--kallsyms $T/hidden", "--kallsyms $T/absent",
                                 "--symfs $T/absent"};
  for (size_t i = 0; i < TML_COUNT(options); i++) {
    outcome result = events(options[i]);
    ck_assert_int_eq(result.code, 1);
    ASSERT_CONTAINS(result.errors, strchr(options[i], '/'));
  }
}

TEST(a_bpf_program_has_the_name_of_its_record) {
  start(0);
  put((tml_perf_record){TML_PERF_KSYMBOL,
                        .ksymbol = {TEXT, 0x40, .name = TML_TEXT("bpf_prog_filter")}});
  put_sample(1, 5, 5, KERNEL, TEXT + 0x3f);
  ck_assert_str_eq(functions("").text, "bpf_prog_filter+0x3f\n");
}

TEST(the_running_vdso_serves_only_its_own_build) {
  tml_symtab table = {0};
  tml_build_id other = tml_build_id_of(TML_TEXT(WRONG_ID)), any = {{0}};
  tml_program vdso = {0};
  ck_assert_int_ne(tml_program_open_vdso(&vdso, "", &other), TML_PROGRAM_FOUND);
  ck_assert_uint_eq(table.count, 0);
  /* Valgrind and some sandboxes give a process none. */
  bool has_clock = tml_program_open_vdso(&vdso, "", &any) == TML_PROGRAM_MISSING;
  ck_assert(has_clock || tml_symtab_read_elf(&table, &vdso));
  tml_program_close(&vdso);
  for (size_t i = 0; i < table.count; i++)
    has_clock |= strstr((const char *)table.items[i].name.data, "clock_gettime") != NULL;
  ck_assert(has_clock);
  tml_symtab_free(&table);
}

TEST(the_note_on_missing_symbols_names_the_first_binaries_that_samples_hit) {
  start(0);
  put_mmap(0, 5, 0x100000, 0x1000, 0, "/never-hit");
  for (uint64_t i = 0; i < 10; i++) {
    put_mmap(0, 5, i << 12, 0x1000, 0, text_of("/lib%d", (int)i));
    put_sample(1, 5, 5, USER, i << 12);
  }
  const char *errors = shell_ok("tracemill summary %s --symfs $T", finish()).errors;
  ASSERT_CONTAINS(errors, "no symbols for /lib0 (not found), /lib1 (not found), ");
  ASSERT_CONTAINS(errors, "/lib7 (not found), and 2 more\n");
}

TEST(a_long_path_is_not_repeated_for_each_address) {
  enum { ADDRESSES = 1000 };
  start(0);
  put_mmap(0, 5, 0, ADDRESSES, 0, text_of("/%060000d", 0));
  for (uint64_t i = 0; i < ADDRESSES; i++)
    put_sample(1, 5, 5, USER, i);
  outcome result = shell_ok("tracemill convert %s --to folded -o -", finish());
  ck_assert_uint_lt(result.out.size, ADDRESSES * (NAME_MAX + 30));
  ck_assert_uint_lt(strlen(result.errors), 1000);
}

TEST(an_address_of_sixteen_digits_may_have_either_case_and_nothing_else) {
  tml_sink list = {0};
  for (int byte = '!'; byte <= UINT8_MAX; byte++)
    tml_put_format(&list, "0123456789%cBcDeF T name\n", byte);
  tml_source source = tml_source_of_bytes(keep_sink(&list));
  tml_symtab table = {0};
  tml_error error;
  ASSERT_OK(tml_symtab_read_list(&table, &source, TML_KALLSYMS, NULL, &error), &error);
  ck_assert_uint_eq(table.count, strlen("0123456789ABCDEFabcdef"));
  for (uint64_t i = 0; i < table.count; i++)
    ck_assert_uint_eq(table.items[i].start, UINT64_C(0x01234567890bcdef) | (i < 16 ? i : i - 6)
                                                                               << 20);
  tml_symtab_free(&table);
}
