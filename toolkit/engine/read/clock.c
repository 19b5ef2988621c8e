/* Clocks. Products of two 64-bit numbers are held in 128 bits, so none is rounded. */
#include "toolkit/engine/read/clock.h"

__extension__ typedef __int128 wide;

/* Two times of less than this add up to one that fits. */
#define HALF_OF_ALL_TIME (INT64_MAX / 2)

uint64_t tml_running_in(const tml_operand *operand) {
  uint64_t running = 0;
  for (; operand; operand = operand->otherwise)
    running |= operand->from == TML_FROM_RUNNING ? TML_MEMBER(operand->number) : 0;
  return running;
}

uint64_t tml_clock_inputs(const tml_clock *clock) {
  return tml_running_in(clock->rate) | tml_running_in(clock->per) | tml_running_in(clock->seconds) |
         tml_running_in(clock->offset);
}

static wide number_of(const tml_state *state, const tml_operand *operand, wide fallback) {
  tml_datum value = tml_state_value(state, operand, state->params);
  if (value.kind == TML_DATUM_SIGNED)
    return (int64_t)value.as.number;
  return value.kind == TML_DATUM_UNSIGNED ? (wide)value.as.number : fallback;
}

static wide nanoseconds_in(wide ticks, const tml_tick_scale *scale) {
  wide product = ticks * (wide)scale->per;
  return (product < 0 ? product - (scale->rate - 1) : product) / scale->rate;
}

static bool fits_time(wide time) {
  return time > INT64_MIN && time <= INT64_MAX;
}

bool tml_tick_scale_update(tml_tick_scale *scale, const tml_state *state) {
  const tml_clock *clock = &state->meaning->clock;
  wide rate = number_of(state, clock->rate, TML_NANOSECOND_RATE);
  wide per = number_of(state, clock->per, TML_NANOSECOND_RATE);
  if (rate <= 0 || per <= 0 || per > HALF_OF_ALL_TIME)
    return false;
  if (rate != scale->rate || per != scale->per) {
    scale->rate = (uint64_t)rate;
    scale->per = (uint64_t)per;
    scale->factor = scale->per % scale->rate ? 0 : scale->per / scale->rate;
  }
  wide base = number_of(state, clock->seconds, 0) * (wide)TML_NANOSECOND_RATE;
  if (clock->offset)
    base += nanoseconds_in(number_of(state, clock->offset, 0), scale);
  scale->has_base = fits_time(base);
  scale->base = scale->has_base ? (int64_t)base : 0;
  wide safe = rate * (wide)(HALF_OF_ALL_TIME / scale->per);
  bool is_far = base > HALF_OF_ALL_TIME || base < -HALF_OF_ALL_TIME;
  scale->safe_ticks = is_far ? 0 : safe < INT64_MAX ? (uint64_t)safe : INT64_MAX;
  return true;
}

bool tml_divide_ticks(const tml_tick_scale *scale, uint64_t ticks, int64_t *time) {
  wide count = scale->is_signed ? (wide)(int64_t)ticks : (wide)ticks;
  wide exact = scale->base + nanoseconds_in(count, scale);
  bool fits = scale->has_base && fits_time(exact);
  *time = fits ? (int64_t)exact : 0;
  return fits;
}
