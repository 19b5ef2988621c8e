/* Numbers and wall-clock times in a script. */
#include "toolkit/go/text/script_line.h"

bool tml_go_parse_digits(tml_bytes text, unsigned base, uint64_t *value) {
  *value = 0;
  for (size_t i = 0; i < text.size; i++) {
    unsigned letter = (unsigned)(text.data[i] | 0x20) - 'a', digit = text.data[i] - (unsigned)'0';
    if (digit > 9)
      digit = letter < 6 ? letter + 10 : base;
    if (digit >= base || *value > (UINT64_MAX - digit) / base)
      return false;
    *value = *value * base + digit;
  }
  return text.size > 0;
}

/* Takes `size` digits whose value is at most `max`, and then `after` unless that is 0. */
static bool take_clock_part(tml_bytes *text, size_t size, uint64_t max, char after, int64_t *part) {
  size_t taken = size + (after != 0);
  uint64_t value;
  if (text->size < taken || !tml_go_parse_digits(tml_bytes_of(text->data, size), 10, &value) ||
      value > max || (after && text->data[size] != (uint8_t)after))
    return false;
  *part = (int64_t)value;
  *text = tml_bytes_of(text->data + taken, text->size - taken);
  return true;
}

static bool take_clock_sign(tml_bytes *text, char sign) {
  int64_t found = text->size && text->data[0] == (uint8_t)sign;
  *text = tml_bytes_of(text->data + found, text->size - (size_t)found);
  return found;
}

/* From an early 1st of March, so that a leap day is the last of its year. */
static int64_t count_days(int64_t year, int64_t month, int64_t day) {
  int64_t years = year + 400 - (month < 3), months = (month + 9) % 12;
  return years * 365 + years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5 + day;
}

static bool take_date(tml_bytes *text, int64_t *days) {
  int64_t year, month, day;
  if (!take_clock_part(text, 4, 9999, '-', &year) || !take_clock_part(text, 2, 12, '-', &month) ||
      !take_clock_part(text, 2, 31, 'T', &day) || !month || !day)
    return false;
  *days = count_days(year, month, day) - count_days(1970, 1, 1);
  return count_days(year, month, day) < count_days(year + month / 12, month % 12 + 1, 1);
}

static bool take_zone(tml_bytes *text, int64_t *seconds) {
  *seconds = 0;
  if (take_clock_sign(text, 'Z'))
    return true;
  int64_t sign = take_clock_sign(text, '+') ? 1 : take_clock_sign(text, '-') ? -1 : 0, hour, minute;
  if (!sign || !take_clock_part(text, 2, 23, ':', &hour) ||
      !take_clock_part(text, 2, 59, 0, &minute))
    return false;
  *seconds = sign * (hour * 60 + minute) * 60;
  return true;
}

bool tml_go_parse_wall_time(tml_bytes text, int64_t *seconds, uint64_t *nanoseconds) {
  int64_t days, hour, minute, second, zone, digit;
  if (!take_date(&text, &days) || !take_clock_part(&text, 2, 23, ':', &hour) ||
      !take_clock_part(&text, 2, 59, ':', &minute) || !take_clock_part(&text, 2, 59, 0, &second))
    return false;
  *nanoseconds = 0;
  if (take_clock_sign(&text, '.'))
    for (uint64_t unit = 100000000; unit && take_clock_part(&text, 1, 9, 0, &digit); unit /= 10)
      *nanoseconds += unit * (uint64_t)digit;
  if (!take_zone(&text, &zone) || text.size)
    return false;
  *seconds = ((days * 24 + hour) * 60 + minute) * 60 + second - zone;
  return true;
}
