-- The types that an event's members can have, each as C patterns.

---@class MemberType
---@field c string? Nil when the member's choice or item names it.
---@field is_set string A test that a value is not the omitted one.
---@field differ string A test that two values say different things.
---@field carries table<string, boolean> The sorts of wire field that can hold one.

local DIFFER = "%s != %s"

---@type table<string, MemberType>
return {
  bool = { c = "bool", is_set = "%s", differ = DIFFER, carries = { unsigned = true } },
  u64 = { c = "uint64_t", is_set = "%s != 0", differ = DIFFER, carries = { unsigned = true } },
  i64 = {
    c = "int64_t",
    is_set = "%s != 0",
    differ = DIFFER,
    carries = { unsigned = true, signed = true },
  },
  f64 = {
    c = "double",
    is_set = "%s != 0",
    differ = "memcmp(&%s, &%s, sizeof(double)) != 0",
    carries = { double = true },
  },
  id = {
    c = "tml_id",
    is_set = "!tml_id_is_none(%s)",
    differ = "!tml_id_equal(%s, %s)",
    carries = { unsigned = true },
  },
  string = {
    c = "tml_string",
    is_set = "%s.text.size != 0",
    differ = "!tml_bytes_equal(%s.text, %s.text)",
    carries = { string = true, bytes = true },
  },
  bytes = {
    c = "tml_bytes",
    is_set = "%s.size != 0",
    differ = "!tml_bytes_equal(%s, %s)",
    carries = { bytes = true },
  },
  calls = {
    c = "tml_calls",
    is_set = "%s.count != 0",
    differ = "!tml_calls_equal(%s, %s)",
    carries = { stack = true },
  },
  value = {
    c = "tml_value",
    is_set = "%s.type != TML_VALUE_NONE",
    differ = "!tml_value_equal(%s, %s)",
    carries = { unsigned = true, bytes = true },
  },
  attributes = {
    c = "tml_attribute",
    is_set = "%s[0].name",
    differ = "!tml_attributes_equal(%s, %s)",
    carries = {},
  },
  choice = { is_set = "%s != 0", differ = DIFFER, carries = { unsigned = true } },
  list = { is_set = "%s.count != 0", differ = "!same_${item}_list(%s, %s)", carries = {} },
}
