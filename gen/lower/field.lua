-- Lowers one field: `{ "name", type, option = ... }`, or bits: `{ "name", offset, width, ... }`.
local Report = require("gen.report")
local arrays = require("gen.arrays")
local condition = require("gen.lower.condition")
local evolution = require("gen.lower.evolution")
local extent = require("gen.lower.extent")
local meaning = require("gen.timeline.options")
local names = require("gen.names")
local scalars = require("gen.scalars")
local shape = require("gen.lower.shape")
local tags = require("gen.lower.tags")
local terms = require("gen.terms")

local field = {}

local HOLDS =
  { "label", "user", "symbol", "path", "address", "command", "host", "clock", "memory", "payload" }
local MEANING =
  { enum = "name", flags = "name", index = "name", holds = HOLDS, show = { "hex", "number" } }
local ANY = shape.schema(condition.OPTIONS, meaning.FIELD, { doc = "line" })
local INTEGER = shape.schema(
  MEANING,
  meaning.NUMBER,
  { default = "node" },
  { max = "integer", is = "integer", tag = "boolean", common = "boolean", optional = "boolean" },
  { exported = "boolean" }
)

local SCHEMAS = {
  number = shape.schema(
    ANY,
    INTEGER,
    { width = "count", or_shortest = "boolean", spans = "boolean" },
    { escape = "integer", repeats = "node", from_end = "boolean" }
  ),
  bits = shape.schema(ANY, INTEGER, { signed = "boolean" }),
  bytes = shape.schema(
    ANY,
    meaning.BYTES,
    { default = "node" },
    { len = "node", nul = "boolean", align = "count", holds = HOLDS, show = { "line" } }
  ),
  list = shape.schema(ANY, MEANING, meaning.LIST, { count = "node" }),
  group = shape.schema(ANY, { from_end = "boolean" }),
  param = { doc = "line", enum = "name", flags = "name" },
  alias = shape.schema(MEANING, meaning.NUMBER, { doc = "line", max = "integer", width = "count" }),
}

local FOR_UNSIGNED = arrays.of_words("enum flags index max is tag spans repeats")

---@class Type
---@field kind string
---@field scalar Scalar?
---@field unit Unit?
---@field options table<string, any> Those of a `type` declaration.

---@param spec Spec
---@param node Node
---@param is_item boolean?
---@return Type?
local function named_type(spec, node, is_item)
  local alias = spec.declared.type[node.value]
  if alias then
    return field.alias(spec, alias)
  elseif spec.declared.group[node.value] or spec.declared.frame[node.value] then
    local unit = spec.unit(node.value, node.at, is_item)
    return unit and { kind = "group", unit = unit, options = {} }
  end
  local known = shape.schema(spec.declared.type, spec.declared.group, spec.declared.frame)
  local hint = scalars.named[node.value] and "a built-in type takes no quotes"
    or Report.suggest(node.value, known)
  return spec.report:add(
    node.at,
    ('no type, group or frame is called "%s"'):format(node.value),
    hint
  )
end

---@param spec Spec
---@param node Node
---@param is_item boolean? It is the type of an array's items.
---@return Type?
local function lower_type(spec, node, is_item)
  if node.kind == "string" then
    return named_type(spec, node, is_item)
  elseif shape.is_word(node, "bytes") then
    return { kind = "bytes", options = {} }
  elseif node.kind == "name" and scalars.named[node.name] then
    return { kind = "number", scalar = scalars.named[node.name], options = {} }
  elseif not shape.is_call(node, "array") or #node.args ~= 1 then
    local known = shape.schema(scalars.usual, { bytes = "", array = "" })
    return spec.report:add(node.at, "expected a type", Report.suggest(node.name or "", known))
  end
  local item = lower_type(spec, node.args[1], true)
  if
    item and (item.kind == "bytes" or item.kind == "list" or item.options.max or item.options.width)
  then
    return spec.report:add(
      node.at,
      "an array holds plain numbers, groups or frames",
      "put the item in a group"
    )
  end
  return item
    and {
      kind = "list",
      unit = item.unit or spec.scalar_unit(item.scalar, node.at),
      options = item.options,
    }
end

-- Lowers a `type` declaration: a number with options of its own.
---@param spec Spec
---@param declaration Declaration
---@return Type?
function field.alias(spec, declaration)
  local body, base = declaration.body, declaration.body.items[1]
  shape.no_more_items(spec.report, body, 1)
  local scalar = base and base.kind == "name" and scalars.named[base.name]
  if not scalar then
    return spec.report:add(
      body.at,
      "a type starts with a built-in number type",
      'for example: type "id" { uleb, max = 255 }'
    )
  end
  return {
    kind = "number",
    scalar = scalar,
    options = shape.options(spec.report, body, SCHEMAS.alias, "a type"),
  }
end

-- The type of `{ "name", offset, width }`.
---@param report Report
---@param node Node
---@param word Word
---@return Type?
local function bits_type(report, node, word)
  local offset, width = node.items[2], node.items[3]
  if offset.kind ~= "integer" or not width or width.kind ~= "integer" then
    return report:add(node.at, 'bits are written { "name", offset, width }')
  elseif offset.value < 0 or width.value < 1 or width.value > word.scalar.width - offset.value then
    return report:add(
      node.at,
      ("these bits do not lie within the word's %d"):format(word.scalar.width)
    )
  end
  local signed = node.fields.signed and node.fields.signed.value == true
  return {
    kind = "number",
    scalar = { name = "bits", width = width.value, class = signed and "signed" or "unsigned" },
    options = {},
  }
end

-- Applies the options that say what a value means.
---@param spec Spec
---@param f Field
---@param options table<string, any>
local function lower_meaning(spec, f, options)
  f.doc, f.index, f.holds, f.show = options.doc, options.index, options.holds, options.show
  for _, pair in ipairs({ { "enum", "enum" }, { "flags", "flags" }, { "index", "table" } }) do
    local name, known = options[pair[1]], spec.declared[pair[2]]
    if name and not known[name] then
      spec.report:no_such(f.at, pair[2], name, known)
    end
  end
  f.enum = spec.enums[options.enum or options.flags]
  local scalar = f.scalar or f.unit and f.unit.scalar
  if not scalar or scalar.class ~= "unsigned" then
    for _, key in ipairs(arrays.concat(FOR_UNSIGNED, { f.kind ~= "bytes" and "show" or nil })) do
      if options[key] then
        spec.report:add(f.at, ('"%s" needs an unsigned integer'):format(key))
      end
    end
  end
end

-- A field that repeats a constant, such as its record's tag, is that constant.
---@param scope Scope
---@param f Field
---@param node Node
local function lower_repeats(scope, f, node)
  local first = condition.subject(scope, node)
  if not first then
    scope.is_broken = true
  elseif
    f.is_tag
    or f.constant
    or first.repeats
    or first.forms
    or not terms.include(f.terms, first.terms)
  then
    scope.spec.report:add(
      node.at,
      ('"%s" cannot repeat "%s"'):format(f.name, first.name),
      "a plain number repeats an earlier one, of one type, that is present wherever it is"
    )
  else
    f.repeats, f.constant, f.home = first, first.constant, "local"
  end
end

---@param scope Scope
---@param f Field
---@param options table<string, any>
local function lower_number(scope, f, options)
  local report = scope.spec.report
  if options.width and (f.scalar.name ~= "uleb" or options.width > 10) then
    report:add(f.at, '"width" pads a uleb to between 1 and 10 bytes')
  else
    f.padded = options.width
  end
  f.is_tag, f.constant, f.optional =
    options.tag, options.is, options.optional or options.means == "reserved"
  f.is_exported = options.exported
  if options.exported and not options.tag then
    report:add(f.at, '"exported" gives C the values of a tag, and this is none')
  elseif options.tag and not scope.in_frame then
    report:add(
      f.at,
      "only a frame has tags",
      'to choose a record by more bits, give a field in its `head` the option "is"'
    )
  elseif scope.in_frame then
    f.constant = scope.constants[f.name] or f.constant
  end
  if options.repeats then
    lower_repeats(scope, f, options.repeats)
  elseif options.escape then
    tags.lower_escape(scope, f, options.escape)
  end
  for _, value in pairs({ options.max, not f.escape and f.constant or nil }) do
    if math.ult(scalars.capacity(f), value) then
      report:add(
        value == options.max and f.at or scope.variant.at,
        ('%d does not fit in "%s"'):format(value, f.name)
      )
    end
  end
  f.max = options.max ~= scalars.capacity(f) and options.max or nil
end

-- The name of `{ "name", ... }`, which must be new among `taken`.
---@param report Report
---@param node Node
---@param taken table<string, Field>
---@return string?
local function lower_name(report, node, taken)
  if node.kind ~= "table" or #node.items < 2 then
    return report:add(node.at, "expected a field", 'a field is written { "name", type }')
  end
  local name = shape.value(report, node.items[1], "name", "a field's name")
  if name and name:find("%u") then
    return report:add(node.at, ('the field name "%s" is not in lower case'):format(name))
  elseif names.OWN_MEMBERS[name] then
    return report:add(
      node.at,
      ('"%s" is a member that generated structs have of their own'):format(name),
      "choose another name"
    )
  elseif taken[name] then
    return report:add(
      node.at,
      ('there is already a field "%s", on line %d'):format(name, taken[name].at.line)
    )
  end
  return name
end

-- Gives nil for a faulty field, and for one that this record's constants leave out.
---@param scope Scope
---@param node Node
---@param outer Term[]
---@param word Word?
---@return Field?, table<string, any>?
function field.lower(scope, node, outer, word)
  local spec, report = scope.spec, scope.spec.report
  local name = lower_name(report, node, {})
  local type = name
    and (word and bits_type(report, node, word) or not word and lower_type(spec, node.items[2]))
  if not name or not type then
    scope.failed[name or ""], scope.is_broken = true, true
    return nil
  elseif type.kind == "group" and type.unit.kind == "frame" then
    return report:add(
      node.at,
      "a frame nests only in an array",
      ('write array "%s", count = 1'):format(type.unit.name)
    )
  end
  shape.no_more_items(report, node, word and 3 or 2)
  local options = shape.schema(
    type.options,
    shape.options(report, node, SCHEMAS[word and "bits" or type.kind], "this field")
  )
  local present = condition.of_options(scope, outer, options, node.at)
  if not present then
    scope.absent[name] = true
    return nil
  end

  ---@type Field
  local f = {
    name = name,
    at = node.at,
    kind = type.kind,
    home = "variant",
    variant = scope.variant,
    terms = present,
    scalar = type.scalar,
    unit = type.unit,
    word = word,
    offset = word and node.items[2].value,
  }
  lower_meaning(spec, f, options)
  meaning.of_field(report, f, options)
  if f.kind == "number" then
    lower_number(scope, f, options)
  elseif f.kind ~= "group" then
    extent.lower(scope, f, options)
  end
  if options.default then
    evolution.lower_default(report, f, options.default)
  end
  if f.constant or f.repeats then
    f.home = "local"
  elseif
    (scope.in_frame and not f.is_tag) or (options.common and scope.variant.unit.kind == "frame")
  then
    f.home = "frame"
  end
  return f, options
end

-- Lowers one of the format's params.
---@param spec Spec
---@param node Node
---@return Field?
function field.param(spec, node)
  local name = lower_name(spec.report, node, spec.params)
  if not name then
    return nil
  end
  shape.no_more_items(spec.report, node, 2)
  local types = { bool = scalars.bool, u32 = scalars.named.u32, u64 = scalars.named.u64 }
  local scalar = node.items[2].kind == "name" and types[node.items[2].name]
  if not scalar then
    return spec.report:add(node.at, "a param is a bool, a u32 or a u64")
  end
  local param =
    { name = name, at = node.at, kind = "number", home = "param", terms = {}, scalar = scalar }
  lower_meaning(spec, param, shape.options(spec.report, node, SCHEMAS.param, "a param"))
  return param
end

return field
