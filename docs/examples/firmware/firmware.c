/* Firmware whose main loop and interrupt handler share one tracer. Built for a PC, it simulates
 * the board, and what it would send goes to standard output. */
#include "acme.h"

#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
volatile uint32_t timer, uart; /* In place of the board's registers. */

static uintptr_t mask_interrupts(void *context) {
  (void)context;
  uintptr_t were_masked;
  __asm__ volatile("mrs %0, primask\n cpsid i" : "=r"(were_masked)::"memory");
  return were_masked;
}

static void restore_interrupts(void *context, uintptr_t were_masked) {
  (void)context;
  __asm__ volatile("msr primask, %0" ::"r"(were_masked) : "memory");
}

static uint32_t read_timer(void) {
  return timer;
}

static bool send(void *context, acme_bytes packet) {
  (void)context;
  for (size_t i = 0; i < packet.size; i++)
    uart = packet.data[i];
  return true;
}
#else
#include <stdio.h>

#define mask_interrupts NULL
#define restore_interrupts NULL

static uint32_t read_timer(void) {
  static uint32_t timer;
  return timer += 250;
}

static bool send(void *context, acme_bytes packet) {
  (void)context;
  return acme_flush_to_file(stdout, packet);
}
#endif

/* Widens the timer to 64 bits. The tracer calls it with interrupts masked. */
static uint64_t read_clock(void *context) {
  static uint64_t time;
  (void)context;
  return time += (uint32_t)(read_timer() - (uint32_t)time);
}

static acme_firmware_tracer tracer;

static void on_encoder_tick(void) {
  acme_firmware_emit_isr_enter(&tracer, 7);
  acme_firmware_emit_isr_exit(&tracer);
}

int main(void) {
  static uint8_t buffer[128];
  acme_tracer_setup setup = {.buffer = buffer, .buffer_size = sizeof buffer, .flush = send};
  acme_tracer_options options = {
      .hooks = {.enter = mask_interrupts, .leave = restore_interrupts, .clock = read_clock}};
  if (acme_firmware_tracer_open_with(&tracer, &setup, &options) != ACME_OK)
    return 1;
  acme_firmware_emit_log(&tracer, ACME_EXTERNAL_ID("motor starts, rpm"), 1200);
  for (int i = 0; i < 200; i++)
    on_encoder_tick();
  acme_firmware_emit_log(&tracer, ACME_EXTERNAL_ID("motor stalls, amps"), -14);
  return acme_firmware_tracer_close(&tracer) != ACME_OK;
}
