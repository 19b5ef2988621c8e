/* Rewrites a Go, perf or FXT trace without what is private. docs/guides/redact.md tells what that
 * is.
 *
 *   tml_redactor *redactor;
 *   tml_status status = tml_redactor_open(&redactor, &(tml_redaction){0}, &error);
 *   if (status == TML_OK)
 *     status = tml_redact(redactor, input, &out, &losses, &error);
 *   tml_redactor_close(redactor);
 *
 * One redactor gives one name the same pseudonym in every trace. */
#ifndef TML_REDACT_H
#define TML_REDACT_H

#include "runtime/sink.h"
#include "toolkit/io/input.h"
#include "toolkit/io/losses.h"

TML_BEGIN_PUBLIC

/* Kinds of data are sets of these bits. TML_HOLDS_UNDECLARED stands also for records, and parts of
 * records, that the spec does not describe. */
#define TML_DATA(holds) (UINT32_C(1) << (holds))

/* The functions and files of frames in Go's standard library. */
#define TML_DATA_STDLIB (UINT32_C(1) << 31)

/* Zeroed, it keeps nothing private. */
typedef struct tml_redaction {
  uint32_t keep;            /* The kinds of data to leave as they are. Labels always stay. */
  uint32_t assumed_version; /* 0, or the version to read a Go trace as. */
  bool makes_map;           /* Remember each pseudonym, for tml_redactor_write_map. */
} tml_redaction;

typedef struct tml_redactor tml_redactor;

/* Draws a random secret from the system. After a failure `*redactor` is NULL. */
TML_MUST_USE tml_status tml_redactor_open(tml_redactor **redactor, const tml_redaction *redaction,
                                          tml_error *error);

/* Accepts NULL. */
void tml_redactor_close(tml_redactor *redactor);

/* Takes the secret of an earlier map, and with `makes_map` its entries too. Call it first. */
TML_MUST_USE tml_status tml_redactor_read_map(tml_redactor *redactor, tml_source *map,
                                              tml_error *error);

/* Writes the secret, and what each pseudonym stands for. It undoes the redaction. */
void tml_redactor_write_map(const tml_redactor *redactor, tml_sink *out);

/* Reads `input`, which must be at its start, and writes a trace of the same format and version.
 * Does not flush `out`. Of a cut file it writes all that is whole, and returns TML_TRUNCATED. */
TML_MUST_USE tml_status tml_redact(tml_redactor *redactor, tml_input *input, tml_sink *out,
                                   tml_losses *losses, tml_error *error);

/* The kinds of data that the traces so far had, and that were replaced or removed; or that stayed.
 */
uint32_t tml_redactor_hidden(const tml_redactor *redactor);
uint32_t tml_redactor_remaining(const tml_redactor *redactor);

TML_END_PUBLIC
#endif
