/* Internal: from ticks to nanoseconds, exactly. */
#ifndef TML_ENGINE_READ_CLOCK_H
#define TML_ENGINE_READ_CLOCK_H

#include "runtime/timeline/state.h"

#define TML_NANOSECOND_RATE UINT64_C(1000000000)

typedef struct tml_tick_scale {
  uint64_t rate, per;  /* So many ticks take so many nanoseconds. */
  uint64_t factor;     /* Nanoseconds a tick, or 0 if that is no whole number. */
  uint64_t safe_ticks; /* Fewer than these make a time that fits. */
  int64_t base;        /* The time of tick 0. */
  bool has_base;       /* That fits. */
  bool is_signed;      /* Ticks may be below 0. */
} tml_tick_scale;

/* The running values that an operand may come from. It may be NULL. */
uint64_t tml_running_in(const tml_operand *operand);

/* The running values that a clock's rate and base come from. */
uint64_t tml_clock_inputs(const tml_clock *clock);

/* Sets the scale from the state's clock as it is now. False if the clock stands still. */
TML_MUST_USE bool tml_tick_scale_update(tml_tick_scale *scale, const tml_state *state);

/* The slow path of tml_ticks_to_time. */
TML_MUST_USE bool tml_divide_ticks(const tml_tick_scale *scale, uint64_t ticks, int64_t *time);

/* Rounds down. False if the time does not fit. */
TML_MUST_USE static inline bool tml_ticks_to_time(const tml_tick_scale *scale, uint64_t ticks,
                                                  int64_t *time) {
  if (TML_UNLIKELY(!scale->factor || ticks >= scale->safe_ticks))
    return tml_divide_ticks(scale, ticks, time);
  *time = scale->base + (int64_t)(ticks * scale->factor);
  return true;
}

static inline bool tml_ticks_fit(const tml_tick_scale *scale, uint64_t ticks) {
  int64_t time;
  return ticks < scale->safe_ticks || tml_divide_ticks(scale, ticks, &time);
}

#endif
