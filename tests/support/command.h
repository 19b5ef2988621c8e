/* Runs the program's commands in the caller's own process. */
#ifndef TESTS_SUPPORT_COMMAND_H
#define TESTS_SUPPORT_COMMAND_H

/* Takes the words after `tracemill`, parted by spaces. Returns the exit code. */
int run_in_process(const char *line);

#endif
