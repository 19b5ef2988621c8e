/* Simulates a few minutes of a cafe, and traces them to standard output. Times are milliseconds. */
#include "acme.h"

enum { TILL = 1, FIRST_BARISTA, BARISTAS = 3, ORDERS = 14 };

static const struct drink {
  const char *name;
  struct {
    const char *name;
    unsigned seconds;
  } steps[4];
} menu[] = {
    {"latte", {{"grind", 7}, {"brew", 16}, {"steam", 14}, {"pour", 6}}},
    {"espresso", {{"grind", 7}, {"brew", 17}}},
    {"tea", {{"boil", 12}, {"steep", 22}}},
    {"mocha", {{"grind", 7}, {"brew", 16}, {"melt", 9}, {"steam", 14}}},
};

static acme_cafe_tracer tracer;

/* Returns when the drink is ready. */
static uint64_t make_drink(uint8_t barista, unsigned ticket, uint64_t now) {
  const struct drink *drink = &menu[(ticket + ticket / 4) % 4];
  acme_cafe_emit_start(&tracer, now, barista, acme_text(drink->name));
  acme_cafe_emit_take(&tracer, now + 100, barista, ticket);
  for (size_t i = 0; i < 4 && drink->steps[i].name; i++) {
    acme_cafe_emit_start(&tracer, now += 700, barista, acme_text(drink->steps[i].name));
    acme_cafe_emit_stop(&tracer, now += UINT64_C(1000) * drink->steps[i].seconds, barista);
  }
  acme_cafe_emit_stop(&tracer, now += 700, barista);
  return now;
}

static void trace_queue(const uint64_t *ordered, const uint64_t *taken, uint64_t now) {
  unsigned length = 0;
  for (size_t i = 0; i < ORDERS; i++)
    length += ordered[i] <= now && now < taken[i];
  acme_cafe_emit_queue(&tracer, now, length);
}

static void serve_customers(void) {
  uint64_t now = 0, free_at[BARISTAS] = {0}, ordered[ORDERS], taken[ORDERS];
  for (unsigned i = 0; i < ORDERS; i++) {
    acme_cafe_emit_start(&tracer, now, TILL, acme_text("sale"));
    ordered[i] = now += 6000 + i * 1700 % 3000;
    acme_cafe_emit_order(&tracer, now - 100, TILL, i + 1, acme_text(i % 2 ? "Ann" : "Bo"));
    acme_cafe_emit_stop(&tracer, now, TILL);

    size_t next = 0;
    for (size_t j = 1; j < BARISTAS; j++)
      next = free_at[j] < free_at[next] ? j : next;
    taken[i] = (free_at[next] > now ? free_at[next] : now) + 1500;
    free_at[next] = make_drink((uint8_t)(FIRST_BARISTA + next), i + 1, taken[i]);
    now += i == 8 ? 40000 : 800;
  }
  for (size_t i = 0; i < ORDERS; i++) {
    trace_queue(ordered, taken, ordered[i]);
    trace_queue(ordered, taken, taken[i]);
  }
}

int main(void) {
  static const char *const staff[] = {"till", "barista A", "barista B", "barista C"};
  static uint8_t buffer[4096];
  acme_tracer_setup setup = {.buffer = buffer,
                             .buffer_size = sizeof buffer,
                             .flush = acme_flush_to_file,
                             .context = stdout};
  if (acme_cafe_tracer_open(&tracer, &setup) != ACME_OK)
    return 1;
  for (size_t i = 0; i <= BARISTAS; i++)
    acme_cafe_emit_hire(&tracer, (uint8_t)(TILL + i), acme_text(staff[i]));
  serve_customers();

  /* Closing reports the first failure of any call. */
  return acme_cafe_tracer_close(&tracer) != ACME_OK || fflush(stdout) != 0;
}
