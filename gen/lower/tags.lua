-- Lowers how a frame knows its records: the probe that reads ahead to the tags, and their marks.
local scalars = require("gen.scalars")

local tags = {}

-- Whether the probe can take a step: it must not depend on what only a record's decoder keeps.
---@param step Step
---@param numbers table<Field, boolean> Those that the probe has read.
---@return boolean
local function can_probe(step, numbers)
  for _, term in ipairs(step.terms) do
    if step.word or not (term.subject.home == "param" or numbers[term.subject]) then
      return false
    end
  end
  local f = step.field
  return not f
    or f.kind == "number"
    or f.kind == "bytes" and f.length ~= nil and f.length.how == "fixed" and not f.align
end

-- The steps that choose a record: the frame's first, to its last tag or its head word.
---@param scope Scope Of the unknown record, which is the frame alone.
---@param before_body table<Step, boolean>
---@return Step[]
function tags.find_probe(scope, before_body)
  local probe, numbers, needed, is_open = {}, {}, 0, true
  for _, step in ipairs(scope.variant.steps) do
    local f = step.field
    if step.op == "word" or step.op == "align" or (f and not f.word) then
      is_open = is_open and can_probe(step, numbers)
      probe[#probe + 1] = is_open and step or nil
    end
    if f and not f.word then
      numbers[f.escape and f.escape.flag or f] = true
    end
    local is_long_tag = f and f.repeats and f.repeats.escape
    if f and (f.is_tag or is_long_tag) then
      if not is_open or not before_body[step] or f.is_tag and #step.terms > 0 then
        scope.spec.report:add(
          f.at,
          ('the tag "%s" is not at a fixed place'):format(f.name),
          "a tag is always present, and only numbers, words, `align` and bytes of a fixed length come before it"
        )
      end
      needed = #probe
    elseif is_open and step.op == "word" and step.word == scope.head then
      needed = #probe
    end
  end
  return { table.unpack(probe, 1, needed) }
end

-- Notes the constants that the probe reads: they are how the frame knows this record.
---@param variant Variant
function tags.find_marks(variant)
  local probe, sources = variant.unit.probe or {}, {}
  for i, step in ipairs(probe) do
    local read = step.word or step.field
    sources[read and (step.word and "word " or "") .. read.name or ""] = #step.terms == 0 and i
      or nil
  end
  for _, step in ipairs(variant.steps) do
    local f = step.field
    local source = f and sources[f.word and "word " .. f.word.name or f.name]
    if f and source and f.constant and #f.terms == 0 then
      local word = probe[source].word
      local is_probed = not word or f.offset + f.scalar.width <= word.scalar.width
      variant.marks[#variant.marks + 1] = is_probed and { source = source, field = f } or nil
    end
  end
  for _, mark in ipairs(variant.marks) do
    if mark.field.name == (variant.unit.tag or {}).name then
      variant.tag_mark = mark
    end
  end
end

-- A tag with an `escape` holds that value when a later field holds the record's number instead.
-- Adds the member that says which form a record has, which for a large number is a constant.
---@param scope Scope
---@param f Field
---@param value integer
function tags.lower_escape(scope, f, value)
  local variant = scope.variant
  if
    not f.is_tag
    or f.word
    or variant.unit.keeps_unknown
    or math.ult(scalars.capacity(f), value)
  then
    scope.is_broken = true
    return scope.spec.report:add(
      f.at,
      '"escape" is a value that a tag can hold, outside a word, in a frame that rejects unknown records'
    )
  end
  local is_large = f.constant and (f.constant == value or math.ult(scalars.capacity(f), f.constant))
  ---@type Field
  local flag = {
    name = f.name .. "_escaped",
    at = f.at,
    doc = ("1 if %s is spelt in its long form."):format(f.name),
    kind = "number",
    home = is_large and "local" or "frame",
    variant = variant,
    terms = {},
    scalar = scalars.named.u8,
    constant = is_large and 1 or nil,
    max = 1,
    optional = true,
    is_hidden = true,
  }
  f.escape, scope.fields[flag.name] = { value = value, flag = flag }, flag
  variant.fields[#variant.fields + 1] = not is_large and flag or nil
end

-- Each escape needs a long form, which is present exactly when the tag escapes.
---@param scope Scope Of the unknown record.
function tags.check_escapes(scope)
  local long_forms = {}
  for _, f in ipairs(scope.variant.fields) do
    local term = #f.terms == 1 and f.terms[1]
    if term and f.repeats and f.repeats.escape and term.subject == f.repeats.escape.flag then
      long_forms[f.repeats] = term.test == "is" and #term.values == 1 and term.values[1] == 1
    end
  end
  for _, f in ipairs(scope.is_broken and {} or scope.variant.fields) do
    if f.escape and not long_forms[f] then
      scope.spec.report:add(
        f.at,
        ('the tag "%s" has an escape, but no long form'):format(f.name),
        ('add { "long_%s", u32, repeats = "%s", when = is("%s_escaped", 1) }'):format(
          f.name,
          f.name,
          f.name
        )
      )
    end
  end
end

-- `head = word(u32) { ... }`: the record's word starts where the frame's does, but is wider.
---@param scope Scope
---@param node Node
---@return Node? bits
function tags.widen_head(scope, node)
  local word, base = assert(scope.head), node.args[1]
  local scalar = #node.args == 2 and base.kind == "name" and scalars.named[base.name]
  local last = scope.variant.steps[#scope.variant.steps]
  if
    scalar
    and scalar.class == "unsigned"
    and (scalar.size or 0) >= (word.scalar.size or math.huge)
    and not (scalar.big or word.scalar.big or scope.spec.is_either_order)
    and (last.field or last).word == word
  then
    word.scalar = scalar
    return node.args[2]
  end
  scope.is_broken = true
  return scope.spec.report:add(
    node.at,
    "a record can only widen a little-endian word that stands just before `body`",
    'for example: head = word(u32) { { "id", 8, 24 } }'
  )
end

return tags
