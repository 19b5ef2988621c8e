-- Lowers frames with their records, and groups, to units.
local condition = require("gen.lower.condition")
local layout = require("gen.lower.layout")
local meaning = require("gen.timeline.options")
local names = require("gen.names")
local shape = require("gen.lower.shape")
local use = require("gen.lower.use")

local unit = {}

local RECORD = shape.schema(
  condition.OPTIONS,
  { doc = "line", frame = "name", head = "table", after = "table", outer = "boolean" }
)

---@param owner Unit
---@param name string
---@param at Place
---@return Variant
local function add_variant(owner, name, at)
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
  local variant = add_variant(item, scalar.name, at)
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

unit.GROUP = { doc = "line", standalone = "boolean", takes = "table" }

---@param spec Spec
---@param declaration Declaration
---@return Unit
function unit.of_group(spec, declaration)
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
  local scope = layout.scope(spec, add_variant(group, group.name, group.at))
  scope.using[group.name] = true
  layout.entries(scope, declaration.body.items, {})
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

-- The reads that choose a record: the frame's leading numbers, to its last tag or its head word.
---@param scope Scope
---@param body_step integer
---@return Step[]
local function find_probe(scope, body_step)
  local probe, needed, is_plain = {}, 0, true
  for i, step in ipairs(scope.variant.steps) do
    local f = step.field
    if step.op == "word" or (f and not f.word) then
      is_plain = is_plain and #step.terms == 0 and (not f or f.kind == "number")
      probe[#probe + 1] = is_plain and step or nil
    end
    if f and f.is_tag and (not is_plain or #step.terms > 0 or i > body_step) then
      scope.spec.report:add(
        f.at,
        ('the tag "%s" is not at a fixed place'):format(f.name),
        "only plain numbers and words may come before a tag"
      )
    elseif (f and f.is_tag) or (is_plain and step.op == "word" and step.word == scope.head) then
      needed = #probe
    end
  end
  return { table.unpack(probe, 1, needed) }
end

-- The unknown record is the frame alone. Lowering it first shows what the frame's fields are.
---@param spec Spec
---@param frame Unit
---@param declaration Declaration
local function lower_unknown(spec, frame, declaration)
  local camel = names.snake(frame.name):gsub("^%l", string.upper):gsub("_(%w)", string.upper)
  local variant = add_variant(frame, "Unknown" .. camel, frame.at)
  local scope, body_step = layout.scope(spec, variant), 0
  variant.is_unknown, variant.doc =
    true, "A record that the spec does not know. Its body is the tail."
  lower_in_frame(scope, declaration, function()
    body_step = scope.open and #variant.steps or -#variant.steps
    if scope.head then
      scope.head.spare =
        layout.add_member(scope, "spare", scope.head.scalar, "The header's other bits, in place.")
    end
  end)
  if frame.keeps_unknown and not (variant.region and body_step > 0) and not scope.is_broken then
    spec.report:add(
      frame.at,
      "a frame cannot keep unknown records unless it knows their length",
      "put `body` in a region"
    )
  end
  layout.finish(scope)
  frame.probe = find_probe(scope, math.abs(body_step) + 2)
  for _, f in ipairs(variant.fields) do
    frame.tag = frame.tag or f.is_tag and f or nil
  end
end

-- Notes the constants that the probe reads: they are how the frame knows this record.
---@param variant Variant
local function find_marks(variant)
  local sources, count = {}, 0
  for _, step in ipairs(variant.steps) do
    local f = step.field
    if step.op == "word" or (f and not f.word) then
      count = count + 1
      sources[step.word or f] = count <= #variant.unit.probe and count or nil
    end
    if f and f.constant and #f.terms == 0 and sources[f.word or f] then
      table.insert(variant.marks, { source = sources[f.word or f], field = f })
    end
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
      schema[f.name] = "integer"
    end
  end
  local options = shape.options(report, declaration.body, schema, "a record")
  for _, f in ipairs(frame_fields) do
    scope.constants[f.name] = not RECORD[f.name] and options[f.name] or nil
    if f.is_tag and not scope.constants[f.name] then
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
  local report, variant = spec.report, add_variant(frame, declaration.name, declaration.at)
  local scope = layout.scope(spec, variant)
  local options = record_options(scope, declaration)
  variant.doc, variant.outer, variant.since, variant.before =
    options.doc, options.outer, options.since, options.before
  meaning.of_record(variant, options)
  variant.terms = condition.of_options(scope, {}, options, variant.at) or {}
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
    for _, bits in ipairs(scope.head and use.bits(scope, options.head, "`head`") or {}) do
      layout.field(scope, bits, {}, scope.head)
    end
    layout.entries(scope, declaration.body.items, {})
  end)
  layout.entries(scope, shape.items(report, options.after, "`after`"), {})
  layout.finish(scope)
  find_marks(variant)
  spec.records[variant.name] = variant
end

-- Gathers the members that records share, which must agree in type.
---@param spec Spec
---@param frame Unit
local function gather_members(spec, frame)
  local seen = {}
  for _, variant in ipairs(frame.variants) do
    for _, f in ipairs((frame.keeps_unknown or not variant.is_unknown) and variant.fields or {}) do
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
    { doc = "line", unknown = { "keep", "reject" } },
    "a frame"
  )
  local frame = new_unit("frame", declaration.name, declaration.at)
  frame.doc, frame.public, frame.keeps_unknown = options.doc, true, options.unknown == "keep"
  lower_unknown(spec, frame, declaration)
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
