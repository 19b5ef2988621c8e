-- Emits the functions that decode, step through and encode the lists of one unit.
local Code = require("gen.emit.code")
local arrays = require("gen.arrays")
local names = require("gen.names")
local sizes = require("gen.sizes")
local steps = require("gen.emit.steps")
local unpack = require("gen.emit.unpack")

local lists = {}

-- Items of a plain size are only measured. Others are each decoded, so a list that is kept is valid.
local DECODERS = {
  plain_list = "return (${list}){(size_t)count, NULL, tml_read_items(in, field, count, ${size})};",
  plain_rest = [[
    size_t count = tml_left(in) / ${size};
    return (${list}){count, NULL, tml_read_items(in, field, count, ${size})};]],
  _list = [[
    ${start}
    ${type} item;
    for (uint64_t i = 0; i < count && tml_reader_ok(in); i++)${each}
    return (${list}){(size_t)count, ${mark}, tml_bytes_since(in, start)};]],
  _rest = [[
    ${start}
    ${type} item;
    size_t count = 0;
    for (; tml_left(in); count++)${each}
    return (${list}){count, ${mark}, tml_bytes_since(in, start)};]],
}

-- The same two for the records of a packet, which stay in the caller's room if there is any.
local UNPACKER = [[
  ${start}
  tml_unpacked room = tml_take_room(place, &${name}_type);
  ${type} spare;
  size_t i = 0;
  for (; ${more}; i++) {
    ${type} *item = &spare;
    if (i < room.capacity) {
      item = (${type} *)room.items + i;
      room.starts[i] = ${item_start};
    }
    ${call}${unspell}
  }
  return (${list}){i, ${mark}, tml_bytes_since(in, start)};]]

local STOP_AT_LAST = [[
  if (${is_last}) {
    ${counter}++;
    break;
  }]]

local MORE = { _list = "i < count && tml_reader_ok(in)", _rest = "tml_left(in)" }

local BLAME_ITEM = [[
  const uint8_t *item_start = in->at;
  ${call}
  if (TML_UNLIKELY(!tml_reader_ok(in)))
    tml_blame_item(in, &${name}_type, ${item}, item_start);]]

local BOUNDED = [[
  if (++place->nesting > ${depth})
    tml_${cursor}_reject(${variable}, field, "it nests deeper than the limit of #", ${depth});
  else
    ${call};
  place->nesting--;]]

local MARK_START = [[
  const uint8_t *start = tml_next_bit(in, place);
  const ${type} *mark = (const ${type} *)tml_mark_place(in, place);]]

local NEXT = [[
  bool ${name}_next(${list} *list, ${params}, ${type} *item) {
    ${prologue}if (list->count == 0)
      return false;
    list->count--;
    if (${is_array}) {
      *item = *list->items++;
      return true;
    }
    tml_reader in = tml_reader_of(list->wire);
    in.depth = 1;
    ${step}
    return tml_reader_ok(&in);
  }
]]

local STEP = [[
  ${call};
  ${unspell}list->wire = tml_bytes_of(in.at, tml_left(&in));]]

local PLACED_STEP = [[
  tml_place here = tml_resume_place(&in, list->items), *place = &here;
  ${call};
  ${unspell}list->items = (const ${type} *)tml_mark_place(&in, place);
  in.at = list->count ? tml_next_bit(&in, place) : in.at;
  list->wire = tml_bytes_of(in.at, tml_left(&in));]]

local ENCODER = [[
  for (${type} item; list.count && tml_writer_ok(out);) {
    if (${name}_next(&list, params, &item))${each}
    else${otherwise}
  }]]

---@param functions Functions
---@param unit Unit
---@return table<string, string>
local function holes_of(functions, unit)
  local name = names.public(functions.format, unit.name)
  return {
    name = name,
    list = name .. "_list",
    type = names.unit_type(functions.format, unit),
    params = functions:params(),
  }
end

-- The name and the parameters of each decoder that the unit's lists need, by the kind of list.
---@param functions Functions
---@param unit Unit
---@return { suffix: string, name: string, parameters: string[] }[]
local function decoders_of(functions, unit)
  local found = {}
  for _, suffix in
    ipairs(
      arrays.concat({ unit.counted and "_list" or nil }, { unit.fills_rest and "_rest" or nil })
    )
  do
    table.insert(found, {
      suffix = suffix,
      name = "decode_" .. names.snake(unit.name) .. suffix,
      parameters = {
        "tml_reader *in",
        functions:params(),
        "const char *field",
        suffix == "_list" and "uint64_t count" or nil,
      },
    })
  end
  return found
end

---@param functions Functions
---@param unit Unit
---@return string name, string[] parameters
local function encoder_of(functions, unit)
  local list = names.public(functions.format, unit.name) .. "_list list"
  return "encode_" .. names.snake(unit.name) .. "_list",
    { "tml_writer *out", functions:params(), "const char *field", list }
end

-- The call for one item. If the unit may hold its own kind, that counts against its bound.
---@param unit Unit
---@param cursor "reader"|"writer"
---@param call string
---@return string
local function bounded(unit, cursor, call)
  local holes = { depth = tostring(unit.depth), cursor = cursor, call = call }
  holes.variable = cursor == "reader" and "in" or "out"
  return unit.depth and Code.fill(BOUNDED, holes) or call .. ";"
end

-- The body of a loop or an `if`, to stand right after its bracket.
---@param text string
---@return string
local function block(text)
  return (text:find("\n") and " {\n%s\n}" or "\n%s"):format(text)
end

-- Declares the functions of a unit that may hold its own kind, ahead of all that call them.
---@param functions Functions
---@param unit Unit
function lists.declare(functions, unit)
  for _, decoder in ipairs(decoders_of(functions, unit)) do
    functions:declare(holes_of(functions, unit).list, decoder.name, decoder.parameters)
  end
  functions:declare("void", encoder_of(functions, unit))
end

---@param functions Functions
---@param unit Unit
function lists.decode(functions, unit)
  local holes, id = holes_of(functions, unit), names.snake(unit.name)
  local is_plain = sizes.plain(unit) ~= nil
  local is_placed = unit.aligns or unit.starts_in_bits or unit.ends_in_bits
  holes.size = is_plain and functions:call("size_of_" .. id, "params") or ""
  local is_unpacked = unpack.units(functions.format)[unit]
  holes.item = is_unpacked and "item" or "&item"
  holes.call = bounded(unit, "reader", functions:call("decode_" .. id, "in", "params", holes.item))
  if unit.kind == "frame" then
    holes.call = (unit.depth and "item.which = 0;\n" or "") .. holes.call
    holes.call = Code.fill(BLAME_ITEM, holes)
  end
  if unit.ends_list then
    local test = steps.condition(functions.format, unit.ends_list)
    functions:define(
      "bool",
      "is_last_" .. id,
      { "const " .. holes.type .. " *r" },
      { "return " .. test .. ";" }
    )
    holes.is_last, holes.counter =
      ("is_last_%s(%s)"):format(id, holes.item), is_unpacked and "i" or "count"
    holes.call = holes.call .. "\n" .. Code.fill(STOP_AT_LAST, holes)
  end
  holes.each, holes.mark = block(holes.call), is_placed and "mark" or "NULL"
  holes.start = is_placed and Code.fill(MARK_START, holes) or "const uint8_t *start = in->at;"
  holes.item_start = is_placed and "tml_next_bit(in, place)" or "in->at"
  holes.unspell = unit.public and "\nitem->verbatim = tml_bytes_of(NULL, 0);" or ""
  for _, decoder in ipairs(decoders_of(functions, unit)) do
    local body = is_unpacked and UNPACKER
      or DECODERS[(is_plain and "plain" or "") .. decoder.suffix]
    holes.more = MORE[decoder.suffix]
    functions:define(holes.list, decoder.name, decoder.parameters, { Code.fill(body, holes) })
  end

  holes.call = functions:call("decode_" .. id, "&in", "params", "item")
  holes.prologue = holes.call:find("[( ]params[,)]") and "" or "(void)params;\n"
  holes.unspell = unit.public and "item->verbatim = tml_bytes_of(NULL, 0);\n" or ""
  holes.is_array = is_placed and "tml_is_array(list->items)" or "list->items"
  holes.call = is_placed and holes.call or steps.with_place(holes.call, "0")
  holes.step = Code.fill(is_placed and PLACED_STEP or STEP, holes)
  functions.code:paragraph(NEXT, holes)
end

---@param functions Functions
---@param unit Unit
function lists.encode(functions, unit)
  local holes = holes_of(functions, unit)
  local call = functions:call("encode_" .. names.snake(unit.name), "out", "params", "&item")
  local each = bounded(unit, "writer", call)
  if unit.kind == "frame" then
    each = ("%s\nif (TML_UNLIKELY(out->fault.status == TML_INVALID))\ntml_blame(&out->fault, &%s_type, &item);"):format(
      each,
      holes.name
    )
  end
  if unit.ends_list then
    each = ('%s\nif (list.count && is_last_%s(&item))\ntml_writer_reject(out, field, "%s", 0);'):format(
      each,
      names.snake(unit.name),
      "an item follows the one that ends the list"
    )
  end
  holes.each = block(each)
  holes.otherwise = (each:find("\n") and " {\n%s\n}" or "\n%s"):format(
    'tml_writer_reject(out, field, "its items were decoded with other params", 0);'
  )
  local name, parameters = encoder_of(functions, unit)
  functions:define(
    "void",
    name,
    parameters,
    { (Code.fill(ENCODER, holes):gsub("}\n%s*else", "} else")) }
  )
end

return lists
