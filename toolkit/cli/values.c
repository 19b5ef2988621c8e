/* The values of options. */
#include "toolkit/cli/job.h"

#include <errno.h>
#include <stdlib.h>

static const char digits[] = "0123456789";

/* How many decimal places a unit lies above the nanosecond, and a factor for minutes and hours. */
static const struct {
  const char *name;
  size_t places;
  int64_t factor;
} units[] = {{"ns", 0, 1}, {"us", 3, 1}, {"\xc2\xb5s", 3, 1}, {"ms", 6, 1},
             {"s", 9, 1},  {"m", 9, 60}, {"h", 9, 3600}};

bool cli_parse_duration(const char *text, int64_t *nanoseconds) {
  const char *whole = text + (*text == '-' || *text == '+');
  size_t whole_size = strspn(whole, digits);
  const char *fraction = whole + whole_size + (whole[whole_size] == '.');
  size_t fraction_size = strspn(fraction, digits), unit = 0;
  const char *suffix = strcmp(text, "0") == 0 ? "ns" : fraction + fraction_size;
  while (unit < TML_COUNT(units) && strcmp(suffix, units[unit].name) != 0)
    unit++;
  if (whole_size + fraction_size == 0 || unit == TML_COUNT(units))
    return false;

  int64_t value = 0;
  for (size_t i = 0; i < whole_size + units[unit].places; i++) {
    int digit = i < whole_size                   ? whole[i]
                : i - whole_size < fraction_size ? fraction[i - whole_size]
                                                 : '0';
    if (__builtin_mul_overflow(value, 10, &value) ||
        __builtin_add_overflow(value, digit - '0', &value))
      return false;
  }
  return !__builtin_mul_overflow(value, *text == '-' ? -units[unit].factor : units[unit].factor,
                                 nanoseconds);
}

tml_status cli_duration(cli_job *job, cli_option option, int64_t *nanoseconds) {
  const char *text = job->options->value[option];
  if (!text || cli_parse_duration(text, nanoseconds))
    return TML_OK;
  return cli_misuse(job, "--%s takes a time with its unit, such as 20ms or 1.5s, not \"%s\"",
                    cli_option_name(option), text);
}

tml_status cli_window(cli_job *job, int64_t *from, int64_t *until) {
  *from = TML_EARLIEST;
  *until = TML_LATEST;
  tml_status status = cli_duration(job, CLI_FROM, from);
  if (status == TML_OK)
    status = cli_duration(job, CLI_UNTIL, until);
  return status == TML_OK && *from > *until ? cli_misuse(job, "--from is later than --until")
                                            : status;
}

tml_status cli_number(cli_job *job, cli_option option, uint64_t *value) {
  const char *text = job->options->value[option];
  if (!text)
    return TML_OK;
  errno = 0;
  *value = strtoull(text, NULL, 10);
  if (!*text || text[strspn(text, digits)] || errno)
    return cli_misuse(job, "--%s takes a number, not \"%s\"", cli_option_name(option), text);
  return TML_OK;
}

tml_status cli_choice(cli_job *job, cli_option option, const char *const *choices,
                      unsigned *index) {
  const char *text = job->options->value[option];
  char known[200] = "";
  for (unsigned i = 0; text && choices[i]; i++) {
    if (strcmp(text, choices[i]) == 0) {
      *index = i;
      return TML_OK;
    }
    size_t size = strlen(known);
    snprintf(known + size, sizeof known - size, "%s%s",
             i == 0           ? ""
             : choices[i + 1] ? ", "
                              : " or ",
             choices[i]);
  }
  return text ? cli_misuse(job, "--%s takes %s, not \"%s\"", cli_option_name(option), known, text)
              : TML_OK;
}
