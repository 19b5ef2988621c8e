/* Symbols that simpleperf embeds name frames with no binary at hand. */
#include "tests/perf_samples/recording.h"
#include "toolkit/base/protobuf.h"

/* The sample lies 0x110 bytes into its mapping, and so at the offset 0x3110 of its file. */
static void record_library(void) {
  start(0);
  put_mmap(0, 5, 0x7000, 0x1000, 0x3000, "/system/lib.so");
  put_sample(1, 5, 5, USER, 0x7110);
}

static void put_file(tml_perf_file_entry file, uint64_t address) {
  tml_perf_file_symbol symbol = {address, 0x20, TML_TEXT("draw")};
  file.symbols = (tml_perf_file_symbol_list){1, &symbol, {0}};
  put_feature(TML_PERF_FEATURE_ID_FILE,
              (tml_perf_feature_section){TML_PERF_FEATURE_FILE, .feature_file = {{1, &file, {0}}}});
}

static const struct {
  tml_perf_file_entry file;
  uint64_t address;
} placings[] = {
    {{.kind = TML_PERF_FILE_KIND_ELF,
      .min_vaddr = 0x50000,
      .extensions = 1,
      .min_vaddr_offset = 0x1000},
     0x52100},
    {{.kind = TML_PERF_FILE_KIND_ELF, .min_vaddr = 0x50000}, 0x50100},
    {{.kind = TML_PERF_FILE_KIND_DEX, .min_vaddr = 0x50000}, 0x3100},
};

LOOP_TEST(the_file_feature_places_symbols_by_the_kind_of_file, TML_COUNT(placings)) {
  tml_perf_file_entry file = placings[_i].file;
  file.path = TML_TEXT("/system/lib.so");
  record_library();
  put_file(file, placings[_i].address);
  outcome result = events("-F ip,sym,symoff");
  ck_assert_str_eq(result.text, "7110 draw+0x10\n");
  ck_assert_str_eq(result.errors, "");
}

TEST(a_symbol_map_needs_no_mapping) {
  start(0);
  put_sample(1, 5, 5, USER, 0x7110);
  put_sample(2, 6, 6, USER, 0x7110);
  put_file(
      (tml_perf_file_entry){.path = TML_TEXT("perf-5.map"), .kind = TML_PERF_FILE_KIND_SYMBOL_MAP},
      0x7100);
  ck_assert_str_eq(events("-F ip,sym,dso").text,
                   "7110 draw (perf-5.map)\n7110 [unknown] ([unknown])\n");
}

TEST(the_symbols_of_a_jit_cache_have_addresses_in_memory) {
  start(0);
  put((tml_perf_record){TML_PERF_MMAP2, USER,
                        .mmap2 = {5, 5, 0x7100, 0x20, 0x999, .prot = TML_PERF_PROT_JIT_SYMFILE,
                                  .path = TML_TEXT("cache")}});
  put_sample(1, 5, 5, USER, 0x7110);
  put_file((tml_perf_file_entry){.path = TML_TEXT("cache"),
                                 .kind = TML_PERF_FILE_KIND_ELF,
                                 .extensions = 1},
           0x7100);
  ck_assert_str_eq(events("-F ip,sym").text, "7110 draw\n");
}

TEST(a_modules_symbols_count_from_its_mapping) {
  start(0);
  put_mmap(0, -1, 0x7000, 0x1000, 0, "/driver.ko");
  put_sample(1, 5, 5, KERNEL, 0x7110);
  put_file((tml_perf_file_entry){.path = TML_TEXT("/driver.ko"),
                                 .kind = TML_PERF_FILE_KIND_MODULE,
                                 .min_vaddr = 0x40,
                                 .extensions = 1,
                                 .min_vaddr_offset = 0x100},
           0x40);
  ck_assert_str_eq(events("-F ip,sym,symoff").text, "7110 draw+0x10\n");
}

/* The field numbers are those of simpleperf's record_file.proto. The second run cuts the message.
 */
LOOP_TEST(the_file2_feature_is_a_protocol_buffer, 2) {
  tml_sink message = {0};
  tml_proto_bytes(&message, 1, TML_TEXT("/system/lib.so"));
  tml_proto_unsigned(&message, 2, 2);
  tml_proto_unsigned(&message, 3, 0x50000);
  size_t part = tml_proto_open(&message, 4);
  tml_proto_unsigned(&message, 1, 0x52100);
  tml_proto_unsigned(&message, 2, 0x20);
  tml_proto_bytes(&message, 3, TML_TEXT("draw"));
  tml_proto_close(&message, part);
  part = tml_proto_open(&message, 6);
  tml_proto_unsigned(&message, 1, 0x1000);
  tml_proto_close(&message, part);
  tml_proto_fixed64(&message, 99, 0);
  message.size -= (size_t)_i;

  record_library();
  tml_perf_file2_entry file = {keep_sink(&message)};
  put_feature(
      TML_PERF_FEATURE_ID_FILE2,
      (tml_perf_feature_section){TML_PERF_FEATURE_FILE2, .feature_file2 = {{1, &file, {0}}}});
  outcome result = events("-F ip,sym,symoff");
  ck_assert_str_eq(result.text, "7110 draw+0x10\n");
  ck_assert_str_eq(result.errors, _i ? "tracemill: damaged lists of embedded symbols: 1\n" : "");
}

TEST(old_recordings_end_with_their_symbols_as_records) {
  record_library();
  put_mmap(0, -1, 0, UINT64_MAX, 0, "[kernel.kallsyms]");
  put_sample(2, 5, 5, KERNEL, 0xc0000008);
  put((tml_perf_record){TML_PERF_KERNEL_SYMBOL, .kernel_symbol = {TML_TEXT("c0000000 T idle\n")}});
  put((tml_perf_record){TML_PERF_DSO,
                        .dso = {TML_PERF_FILE_KIND_ELF, 3, 0x50000, TML_TEXT("/system/lib.so")}});
  put((tml_perf_record){TML_PERF_SYMBOL, .symbol = {0x50100, 0x20, 3, TML_TEXT("draw")}});
  put((tml_perf_record){TML_PERF_SYMBOL, .symbol = {0x50100, 0x20, 4, TML_TEXT("stray")}});
  outcome result = events("-F ip,sym,symoff");
  ck_assert_str_eq(result.text, "7110 draw+0x10\nc0000008 idle+0x8\n");
  ASSERT_CONTAINS(result.errors, "symbols that came too late, or for no file: 1");
}
