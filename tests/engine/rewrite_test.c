/* Which records cut, redact and repair write, and what they say of it. */
#include "tests/engine/samples.h"

#define DUMP " -o - | ours dump - | grep -vE '^(Trace|FileHeader) '"

TEST(a_cut_keeps_the_entries_that_are_in_force_and_no_other) {
  ASSERT_PRINTS("sampler", "ours cut in --from 30ms --until 30ms" DUMP,
                "Name id=1 text=\"secret_main\"\n"
                "Name id=2 text=\"secret_work\"\n"
                "Name id=3 text=\"/secret/a.c\"\n"
                "Place id=1 func=1 file=3 line=10\n"
                "Place id=2 func=2 file=3 line=20\n"
                "Stack id=1 places=[2,1]\n"
                "Name id=2 text=\"secret_rest\"\n"
                "Sample at=40 tid=7 stack=1 cost=3\n");
  ASSERT_PRINTS("sampler", "ours cut in --from 50ms" DUMP,
                "Forget\nSample at=60 tid=7 stack=0 cost=1\n");
}

TEST(a_delta_grows_by_what_the_cut_skips) {
  ASSERT_PRINTS("packets", "ours cut in --from 101ns --until 1us" DUMP,
                "TracePacket size=16 stream=1 sequence=0 dropped=0 time=1000\n"
                "String id=1 text=\"secret a\"\n"
                "Query dt=200 took=50 sql=1\n");
}

/* Nothing but the records before the window says how often the timer has wrapped. */
TEST(events_that_a_window_counts_from_are_kept_and_reported) {
  ASSERT_SAYS("rtos", "ours cut in --from 136.25ms -o out", 0,
              "events outside the window kept, as later records rely on them");
}

TEST(a_record_that_only_sets_the_time_is_written_again) {
  ASSERT_PRINTS("cores",
                "assemble 'Sync cpu=0 now=0' 'Page cpu=0 number=0' '\tLock dt=0 id=1' "
                "'\tTake dt=0 lock=1' '\tDrop dt=1' 'Sync cpu=0 now=9000' 'Page cpu=0 number=1' "
                "'\tTake dt=5 lock=1' '\tDrop dt=1' | ours cut - --from 1ms" DUMP " | grep -c Take",
                "1\n");
}

TEST(redaction_reaches_the_header_and_spares_labels) {
  ASSERT_PRINTS("sampler", "ours redact in -o - | ours dump - | sed -n 2p", "FileHeader epoch=0\n");
  ASSERT_PRINTS("rpc", "ours redact in" DUMP " | grep -oE 'front|/cart|items|167772161' | xargs",
                "front /cart items\n");
  ASSERT_PRINTS("packets", "ours redact in -o - | ours dump - | grep -c 'machine=7$' || true",
                "0\n");
}

TEST(redaction_drops_unknown_records) {
  ASSERT_SAYS("sampler",
              "printf '\\11\\6secret' >>in; ours redact in -o out && ! grep -a secret out", 0,
              "of unknown kinds were removed");
}

TEST(a_repair_stands_in_for_a_lost_entry) {
  ASSERT_PRINTS("sampler",
                "assemble 'Place id=1 func=9 file=0 line=1' 'Stack id=1 places=[1]' "
                "'Sample at=1 tid=1 stack=1 cost=1' | ours repair - -o - | ours events -",
                "0.001000000 Sample tid=1 stack=[{ func=\"lost string 9\" file=\"\" line=1 }] "
                "cost=1\n");
}

TEST(a_placeholder_changes_no_time) {
  ASSERT_PRINTS("rtos",
                "assemble 'Tick timer=60000' 'Send timer=464 queue=3' 'Leave timer=466' | "
                "ours repair - -o - | ours events -",
                "0.033000000 Send queue=\"lost string 3\"\n0.033001000 Leave\n");
}

/* The first batch takes the bytes from 6 to 48. */
TEST(a_repair_resumes_at_the_next_batch) {
  ASSERT_PRINTS("batches",
                "{ head -c 17 in; printf '\\377\\377\\377'; tail -c +21 in; } | "
                "ours repair - -o - | ours events - | cut -d' ' -f1 | xargs",
                "1.000000000 1.007385253 1.007690429 1.015319824 1.037628173 1.045410156 "
                "1.053192138\n");
}
