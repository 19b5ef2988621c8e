/* The consumer that makes a model of a stream. */
#include "toolkit/model/draft.h"

#include <stdlib.h>

typedef struct model_builder {
  tml_consumer consumer;
  tml_draft draft;
  tml_model **model;
} model_builder;

static tml_status take_event(tml_consumer *consumer, const tml_event *event, tml_error *error) {
  return tml_draft_add(&((model_builder *)consumer)->draft, event, TML_DRAFT_BY_ID, error);
}

static tml_status finish_model(tml_consumer *consumer, const tml_timeline *timeline,
                               tml_error *error) {
  model_builder *self = (model_builder *)consumer;
  self->draft.model.timeline = *timeline;
  return tml_draft_finish(&self->draft, self->model, error);
}

static void close_builder(tml_consumer *consumer) {
  tml_draft_free(&((model_builder *)consumer)->draft);
  free(consumer);
}

tml_status tml_model_builder_open(tml_losses *losses, tml_model **model, tml_consumer **builder,
                                  tml_error *error) {
  model_builder *self = malloc(sizeof *self);
  *model = NULL;
  *builder = (tml_consumer *)self;
  if (!self)
    return tml_fail_no_memory(error);
  *self = (model_builder){.consumer = {TML_WANT_TIMELINE, &self->draft.model.symbols, take_event,
                                       finish_model, close_builder},
                          .draft.losses = losses,
                          .model = model};
  return TML_OK;
}
