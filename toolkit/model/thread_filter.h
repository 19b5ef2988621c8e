/* Internal: a consumer that passes on only the events of some threads. */
#ifndef TML_MODEL_THREAD_FILTER_H
#define TML_MODEL_THREAD_FILTER_H

#include "toolkit/base/named.h"
#include "toolkit/model/stream.h"

/* A thread passes if it is in each set that is not empty. Zeroed, all are. */
typedef struct tml_thread_choice {
  tml_map pids, tids;
  tml_strings names; /* A thread with no name goes by that of its process. */
} tml_thread_choice;

void tml_thread_choice_free(tml_thread_choice *choice);

/* Borrows `choice` and `next`, which it finishes and does not close. In a context switch, a thread
 * that does not pass becomes thread 0. The states of goroutines have no thread, and do not pass. To
 * finish with no event having passed is an error. */
TML_MUST_USE tml_status tml_thread_filter_open(const tml_thread_choice *choice, tml_consumer *next,
                                               tml_consumer **filter, tml_error *error);

#endif
