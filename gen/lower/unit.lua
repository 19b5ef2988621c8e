-- Lowers frames with their records, and groups, to units.
local condition = require("gen.lower.condition")
local layout = require("gen.lower.layout")
local meaning = require("gen.timeline.options")
local names = require("gen.names")
local order = require("gen.lower.order")
local shape = require("gen.lower.shape")
local tags = require("gen.lower.tags")
local use = require("gen.lower.use")

local unit = {}

local MAX_DEPTH = 64

local RECORD = shape.schema(
  condition.OPTIONS,
  { doc = "line", frame = "name", head = "node", after = "table", outer = "boolean" },
  { sets_order = "boolean", topic = "name" }
)

---@param owner Unit
---@param name string
---@param at Place
---@return Variant
function unit.add_variant(owner, name, at)
  local variant = {
    name = name,
    at = at,
    unit = owner,
    steps = {},
    fields = {},
    members = {},
    terms = {},
    marks = {},
  }
  table.insert(owner.variants, variant)
  return variant
end

---@param kind string
---@param name string
---@param at Place
---@return Unit
local function new_unit(kind, name, at)
  return { kind = kind, name = name, at = at, variants = {}, members = {}, public = false }
end

-- The item of an array of numbers.
---@param scalar Scalar
---@param at Place
---@return Unit
function unit.of_scalar(scalar, at)
  local item = new_unit("scalar", scalar.name, at)
  local variant = unit.add_variant(item, scalar.name, at)
  local value = {
    name = "item",
    at = at,
    kind = "number",
    home = "self",
    variant = variant,
    terms = {},
    scalar = scalar,
  }
  item.scalar, variant.fields, variant.steps =
    scalar, { value }, { { op = "field", terms = {}, field = value } }
  return item
end

-- A unit with a `depth` may be the item of an array while it is still being lowered.
---@param spec Spec
---@param owner Unit
---@param depth integer?
local function allow_recursion(spec, owner, depth)
  if depth and depth > MAX_DEPTH then
    spec.report:add(owner.at, ('"depth" is above the limit of %d'):format(MAX_DEPTH))
  end
  spec.unfinished[owner.name] = depth and { unit = owner, depth = depth }
end

unit.GROUP =
  { doc = "line", standalone = "boolean", takes = "table", depth = "count", ends_list = "node" }

---@param spec Spec
---@param declaration Declaration
---@param sets_order boolean?
---@return Unit
function unit.of_group(spec, declaration, sets_order)
  local options = shape.options(spec.report, declaration.body, unit.GROUP, "a group")
  local group = new_unit("group", declaration.name, declaration.at)
  if options.takes then
    spec.report:add(
      group.at,
      ('the group "%s" takes parameters, so it cannot be a type'):format(group.name),
      "splice it in with `use`"
    )
  end
  group.doc, group.public = options.doc, options.standalone or false
  local scope = layout.scope(spec, unit.add_variant(group, group.name, group.at))
  scope.using[group.name] = true
  allow_recursion(spec, group, options.depth)
  if sets_order then
    order.start(scope)
  end
  layout.entries(scope, declaration.body.items, {})
  if options.ends_list and not scope.is_broken then
    group.ends_list = condition.add(scope, {}, { options.ends_list }) or {}
  end
  layout.finish(scope)
  if #scope.variant.members == 0 and not scope.is_broken then
    spec.report:add(
      group.at,
      ('the group "%s" stores no field, so it cannot be a type'):format(group.name),
      "splice it in with `use`"
    )
  end
  return group
end

-- Lowers the frame's entries for one variant, with the record's own where `body` stands.
---@param scope Scope
---@param frame Declaration
---@param lower_record fun()
local function lower_in_frame(scope, frame, lower_record)
  scope.in_frame = true
  function scope.lower_body()
    scope.lower_body, scope.in_frame = nil, false
    lower_record()
    scope.in_frame = true
  end
  layout.entries(scope, frame.body.items, {})
  if scope.lower_body and not scope.is_broken then
    scope.is_broken = true
    scope.spec.report:add(
      frame.at,
      ('the frame "%s" has no `body`'):format(frame.name),
      "put `body` where each record's own fields go"
    )
  end
  scope.in_frame = false
end

-- The unknown record is the frame alone. Lowering it first shows what the frame's fields are.
---@param spec Spec
---@param frame Unit
---@param declaration Declaration
---@param entries Node[]? Its body, if the frame says how to find where that ends.
local function lower_unknown(spec, frame, declaration, entries)
  local variant =
    unit.add_variant(frame, "Unknown" .. names.camel(names.snake(frame.name)), frame.at)
  local scope, before_body, is_sized = layout.scope(spec, variant), {}, false
  variant.is_unknown, variant.is_rejected = true, not frame.keeps_unknown
  variant.doc = "A record that the spec does not know."
    .. (entries and "" or " Its body is the tail.")
  lower_in_frame(scope, declaration, function()
    is_sized = scope.open ~= nil
    for _, step in ipairs(variant.steps) do
      before_body[step] = true
    end
    if scope.head then
      scope.head.spare =
        layout.add_member(scope, "spare", scope.head.scalar, "The header's other bits, in place.")
      scope.head.spare.show, scope.head.spare.is_spare = "hex", true
    end
    layout.entries(scope, entries or {}, {})
  end)
  if
    frame.keeps_unknown
    and not (entries or variant.region and is_sized)
    and not scope.is_broken
  then
    spec.report:add(
      frame.at,
      "a frame cannot keep unknown records unless it knows their length",
      "put `body` in a region, or give the entries of such a record: unknown = { ... }"
    )
  end
  layout.finish(scope)
  tags.check_escapes(scope)
  frame.probe = tags.find_probe(scope, before_body)
  for _, f in ipairs(variant.fields) do
    frame.tag = frame.tag or f.is_tag and f or nil
  end
end

-- A record's options, and among them its values for the frame's tags and length.
---@param scope Scope
---@param declaration Declaration
---@return table<string, any>
local function record_options(scope, declaration)
  local report, frame_fields = scope.spec.report, scope.variant.unit.variants[1].fields
  local schema = shape.schema(RECORD, meaning.RECORD)
  for _, f in ipairs(frame_fields) do
    if (f.is_tag or f.region) and not RECORD[f.name] then
      schema[f.name] = f.is_tag and f.enum and "node" or "integer"
    end
  end
  local options = shape.options(report, declaration.body, schema, "a record")
  for _, f in ipairs(frame_fields) do
    local value = not RECORD[f.name] and options[f.name] or nil
    scope.constants[f.name] = value
    if value and f.is_tag and f.enum then
      scope.constants[f.name] = condition.value(report, f, value) or 0
    elseif f.is_tag and not value then
      scope.is_broken = true
      report:add(
        declaration.at,
        ('%s needs a value for the tag "%s"'):format(declaration.name, f.name),
        ("wire numbers are explicit: add %s = N"):format(f.name)
      )
    end
  end
  return options
end

---@param spec Spec
---@param frame Unit
---@param frame_declaration Declaration
---@param declaration Declaration
local function lower_record(spec, frame, frame_declaration, declaration)
  local report, variant = spec.report, unit.add_variant(frame, declaration.name, declaration.at)
  local scope = layout.scope(spec, variant)
  local options = record_options(scope, declaration)
  variant.doc, variant.outer, variant.since, variant.before =
    options.doc, options.outer, options.since, options.before
  variant.topic = type(options.topic) == "string" and options.topic or nil
  meaning.of_record(variant, options)
  variant.terms = condition.of_options(scope, {}, options, variant.at) or {}
  if options.sets_order then
    order.start(scope)
  end
  if not declaration.body.fields.doc then
    report:add(
      variant.at,
      variant.name .. " has no doc",
      'add doc = "One line on what it records."'
    )
  end
  lower_in_frame(scope, frame_declaration, function()
    if options.head and not scope.head then
      report:add(
        options.head.at,
        "`head` takes the free bits of a word, but the frame has none before `body`"
      )
    end
    local head = options.head
    if scope.head and shape.is_call(head, "word") then
      head = tags.widen_head(scope, head)
    end
    for _, bits in ipairs(scope.head and use.bits(scope, head, "`head`") or {}) do
      layout.field(scope, bits, {}, scope.head)
    end
    layout.entries(scope, declaration.body.items, {})
  end)
  layout.entries(scope, shape.items(report, options.after, "`after`"), {})
  layout.finish(scope)
  tags.find_marks(variant)
  spec.records[variant.name] = variant
end

-- Gathers the members that records share, which must agree in type.
---@param spec Spec
---@param frame Unit
local function gather_members(spec, frame)
  local seen = {}
  for _, variant in ipairs(frame.variants) do
    for _, f in ipairs(variant.is_rejected and {} or variant.fields) do
      local first = seen[f.name]
      if f.home == "frame" and not first then
        seen[f.name] = f
        table.insert(frame.members, f)
      elseif
        f.home == "frame"
        and names.field_type(spec.format, f) ~= names.field_type(spec.format, first)
      then
        spec.report:add(
          f.at,
          ('the common field "%s" has another type on line %d'):format(f.name, first.at.line)
        )
      end
    end
  end
end

---@param spec Spec
---@param declaration Declaration
---@param records Declaration[]
---@return Unit
function unit.of_frame(spec, declaration, records)
  local options = shape.options(
    spec.report,
    declaration.body,
    { doc = "line", unknown = "node", depth = "count" },
    "a frame"
  )
  local frame = new_unit("frame", declaration.name, declaration.at)
  local unknown, entries = options.unknown, nil
  if unknown and unknown.kind == "table" then
    entries = shape.items(spec.report, unknown, '"unknown"')
  elseif unknown then
    unknown = shape.value(spec.report, unknown, { "keep", "reject" }, '"unknown"')
  end
  frame.doc, frame.public, frame.keeps_unknown =
    options.doc, true, entries ~= nil or unknown == "keep"
  allow_recursion(spec, frame, options.depth)
  lower_unknown(spec, frame, declaration, entries)
  if #records == 0 then
    spec.report:add(frame.at, ('the frame "%s" has no record'):format(frame.name))
  end
  for _, record in ipairs(records) do
    lower_record(spec, frame, declaration, record)
  end
  gather_members(spec, frame)
  return frame
end

return unit
