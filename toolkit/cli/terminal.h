/* What the program says on standard error. cli_note, in job.h, is the rest of it. */
#ifndef CLI_TERMINAL_H
#define CLI_TERMINAL_H

#include "toolkit/engine/format.h"

/* Shows notes, and on a terminal what a job is waiting for. */
extern const tml_listener cli_listener;

/* Shows how much of an input is read, if standard error is a terminal and the work takes a while.
 */
void cli_watch_progress(tml_input *input);

/* Takes the progress line off the terminal. */
void cli_hide_progress(void);

#endif
