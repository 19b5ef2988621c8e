/* Internal: what the files that build, slice and replay a model share. False means that there is no
 * memory. */
#ifndef TML_MODEL_ARRAYS_H
#define TML_MODEL_ARRAYS_H

#include "toolkit/base/sort.h"
#include "toolkit/model/model.h"

/* Few enough that a merge can keep its inputs close in time. */
#define TML_EVENTS_PER_STEP 16

/* Appends arguments to a model's, whose array has room for `capacity`. */
TML_MUST_USE bool tml_model_copy_args(tml_model *model, size_t *capacity, const tml_arg *args,
                                      size_t count, tml_run *copies);

/* Gives `model` the events of `from` that `order` names, which must go thread by thread. Links to
 * the others are cut. The model must have its threads. */
TML_MUST_USE bool tml_model_gather(tml_model *model, const tml_model *from, const tml_ranked *order,
                                   size_t count);

/* Links the scheduling records of each CPU. The CPUs that the model has already stay. */
TML_MUST_USE bool tml_model_link_cpus(tml_model *model);

TML_MUST_USE tml_status tml_model_emit_names(const tml_model *model, tml_consumer *consumer,
                                             tml_error *error);
void tml_model_clear(tml_model *model);

/* Copies stacks from one set of symbols to another, each once. Zeroed, it is ready. */
typedef struct tml_stack_copier {
  uint32_t *copies; /* By the id of an original, or 0 until it is needed. */
  tml_frame *frames;
  size_t frame_capacity;
} tml_stack_copier;

/* Replaces the ids of an event's two stacks. `from` must gain no stack after the first call. */
TML_MUST_USE bool tml_copy_stacks(tml_stack_copier *copier, const tml_symbols *from,
                                  tml_symbols *to, tml_event *event);
void tml_stack_copier_free(tml_stack_copier *copier);

#endif
