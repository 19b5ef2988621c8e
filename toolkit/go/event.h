/* The events of a Go trace, of any version. Their type is generated from spec/go2/kinds.lua.
 *
 *   tml_go_event event = {
 *       .kind = TML_GO_LOG,
 *       .time = 1000,
 *       .thread = TML_ID(1), .proc = TML_ID(0), .goroutine = TML_ID(7),
 *       .log = {.category = TML_STRING("cache"), .message = TML_STRING("miss")},
 *   };
 *
 * What is omitted is "none". An event owns nothing: its strings and stacks are borrowed. */
#ifndef TML_GO_EVENT_H
#define TML_GO_EVENT_H

#include "generated/go2/go2_events.h"

#endif
