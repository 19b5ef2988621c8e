/* Each type of argument as JSON. */
#include "toolkit/model/args.h"

#include "toolkit/base/escape.h"

void tml_put_json_value(tml_sink *out, const tml_arg *arg) {
  switch (arg->type) {
  case TML_ARG_NULL:
    tml_put_text(out, "null");
    break;
  case TML_ARG_BOOL:
    tml_put_text(out, arg->as.number ? "true" : "false");
    break;
  case TML_ARG_INT:
    tml_put_signed(out, arg->as.integer);
    break;
  case TML_ARG_UINT:
  case TML_ARG_KOID:
    tml_put_unsigned(out, arg->as.number);
    break;
  case TML_ARG_POINTER:
    tml_put_text(out, "\"0x");
    tml_put_hex(out, arg->as.number);
    tml_put_char(out, '"');
    break;
  case TML_ARG_DOUBLE:
    tml_put_json_real(out, arg->as.real);
    break;
  case TML_ARG_STRING:
    tml_put_json_string(out, arg->as.text);
    break;
  case TML_ARG_JSON:
    tml_put(out, arg->as.text);
    break;
  case TML_ARG_BLOB:
    tml_put_char(out, '"');
    tml_put_hex_bytes(out, arg->as.text);
    tml_put_char(out, '"');
    break;
  }
}
