/* Internal: sums of samples by stack, as sorted lines of words, for folded stacks and flame graphs.
 */
#ifndef TML_EXPORT_PROFILE_LINES_H
#define TML_EXPORT_PROFILE_LINES_H

#include "toolkit/export/profile/profile.h"

/* A longer name is cut short, since a line repeats it for each of its frames. */
#define TML_MAX_FRAME_NAME 4096

/* The event, if there are several; the thread, if it has a name; the frames, outermost first. */
typedef struct tml_line {
  const uint32_t *words; /* Ids in `texts`, all of them printable. */
  size_t count;
  uint64_t total;
  uint32_t measure;
  const tml_strings *texts; /* The same in all lines, as qsort gives a comparison nothing else. */
} tml_line;

typedef struct tml_line_exporter {
  tml_profiler profiler;
  tml_named measures; /* Of tml_measure, by the name of an event. */
  /* From tml_lines_sort on. No two lines have the same words. */
  tml_line *lines;
  size_t count;
  /* The rest is private. */
  uint32_t last_measure;
  bool is_folded;
  tml_strings words;
  uint32_t *word_of_name; /* 0 until it is needed. */
  tml_sink text;
  tml_arena arena;
} tml_line_exporter;

typedef struct tml_measure {
  tml_map totals; /* From a thread's name in the high half, and a stack in the low. */
  uint64_t total;
  bool is_time; /* Its totals are nanoseconds. */
} tml_measure;

static inline tml_measure *tml_lines_measure(const tml_line_exporter *self, uint32_t id) {
  return tml_named_at(&self->measures, id);
}

static inline bool tml_lines_have_several_measures(const tml_line_exporter *self) {
  return self->measures.items &&
         self->measures.keys.count + (tml_lines_measure(self, 0)->total > 0) > 1;
}

/* Two of the hooks of a tml_line_exporter. */
tml_status tml_lines_add(tml_profiler *profiler, const tml_event *sample, uint32_t thread,
                         tml_error *error);
void tml_lines_free(tml_profiler *profiler);

/* Folded lines have no semicolon in a word, and are in the order of their texts. Others are in the
 * order of their words, so that all with the same first words are neighbours. False if there is no
 * memory. */
TML_MUST_USE bool tml_lines_sort(tml_line_exporter *self, bool is_folded);

#endif
