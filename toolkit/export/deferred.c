/* A record is the event's time, pid and tid, and then the event as a collector would store it. */
#include "toolkit/export/deferred.h"

#include <stdlib.h>

typedef struct head {
  int64_t start;
  uint64_t pid, tid;
} head;

tml_status tml_defer(tml_deferred *deferred, const tml_event *event, tml_error *error) {
  tml_sorter *sorter = &deferred->events;
  tml_put(&sorter->sink, tml_bytes_of(&(head){event->start, event->pid, event->tid}, sizeof(head)));
  tml_stored_pack(&sorter->sink, &(tml_stored){.event = *event}, event->start);
  return tml_sorter_add(sorter, event->kind == TML_EVENT_FLOW ? event->phase : TML_FLOW_END + 1,
                        error);
}

tml_status tml_deferred_write(tml_deferred *deferred, tml_event_writer *write, void *context,
                              tml_error *error) {
  tml_sorter *sorter = &deferred->events;
  tml_arg_room room = {0};
  tml_status status = tml_sorter_rewind(sorter, error);
  while (status == TML_OK && sorter->current) {
    tml_bytes record = sorter->current->bytes;
    head owner;
    tml_stored stored;
    memcpy(&owner, record.data, sizeof owner);
    tml_stored_unpack(
        &(tml_sorted){owner.start, {record.data + sizeof owner, record.size - sizeof owner}},
        &stored);
    stored.event.pid = owner.pid;
    stored.event.tid = owner.tid;
    status = tml_stored_unpack_args(&stored, &room, 0) ? write(context, &stored.event, error)
                                                       : tml_fail_no_memory(error);
    if (status == TML_OK)
      status = tml_sorter_advance(sorter, error);
  }
  free(room.args);
  return status;
}
