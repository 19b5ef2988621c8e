/* Numbers are read and written with a point, whatever locale the program has chosen. */
#include "runtime/text/decimal.h"
#include "tests/model/models.h"
#include "toolkit/base/escape.h"

#include <locale.h>

static void use_a_decimal_comma(void) {
  write_scratch("comma.def", TML_TEXT("LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \"\"\n"
                                      "grouping -1\nEND LC_NUMERIC\n"));
  /* It warns of the categories that the definition lacks. */
  shell("localedef -c -i $T/comma.def $T/comma");
  ck_assert(setenv("LOCPATH", scratch("."), 1) == 0 && setlocale(LC_NUMERIC, "comma"));
  ck_assert_str_eq(text_of("%.1f", 0.5), "0,5");
}

TEST(json_numbers_ignore_the_locale) {
  use_a_decimal_comma();
  tml_model *model = load(json_file("[{'ph':'C','ts':1,'args':{'a':0.75,'b':-1.5e-30}}]"), NULL);
  tml_sink text = {0};
  tml_put_json_real(&text, model->args[0].as.real);
  tml_put_json_real(&text, model->args[1].as.real);
  setlocale(LC_NUMERIC, "C");
  ASSERT_BYTES(keep_sink(&text), TML_TEXT("0.75-1.5e-30"));
  tml_model_free(model);
}

TEST(a_decimal_reads_as_strtod_reads_it) {
  static const char *const texts[] = {"0",
                                      "-0.0",
                                      "000.00125",
                                      "1e400",
                                      "-1e-400",
                                      "4.9e-324",
                                      "12E+2",
                                      "0.1e01",
                                      "1e9999999999999999999999",
                                      "1.7976931348623157e308"};
  for (size_t i = 0; i < TML_COUNT(texts); i++)
    ck_assert_str_eq(text_of("%a", tml_decimal_read(tml_text(texts[i]), true)),
                     text_of("%a", strtod(texts[i], NULL)));
  /* 2^53 + 1 lies halfway between two doubles, and a digit far away decides. */
  ck_assert(tml_decimal_read(tml_text(text_of("9007199254740993.%0900d", 0)), true) == 0x1p53);
  ck_assert(tml_decimal_read(tml_text(text_of("9007199254740993.%0900d", 1)), true) == 0x1p53 + 2);
}
