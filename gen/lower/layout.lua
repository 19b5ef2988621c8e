-- Lowers the entries of a frame, a group or a record to a variant's flat list of steps.
local Report = require("gen.report")
local condition = require("gen.lower.condition")
local evolution = require("gen.lower.evolution")
local extent = require("gen.lower.extent")
local field = require("gen.lower.field")
local lower_region = require("gen.lower.region")
local scalars = require("gen.scalars")
local shape = require("gen.lower.shape")
local terms = require("gen.terms")
local use = require("gen.lower.use")

local layout = {}

local MAX_STEPS = 500
-- The runtime's TML_MAX_ALIGN.
local MAX_ALIGN = 64

-- The state of lowering one variant.
---@class Scope
---@field spec Spec
---@field variant Variant
---@field fields table<string, Field>
---@field absent table<string, boolean> Fields that the record's constants leave out.
---@field failed table<string, boolean> Fields whose fault is already reported.
---@field constants table<string, integer> The record's values for fields of its frame.
---@field take_rest fun(at: Place)
---@field in_frame boolean? The entry at hand is the frame's, not the record's.
---@field lower_body fun()? Lowers the record's part, where the frame says `body`.
---@field head Word? The frame's last word, whose free bits a record may take.
---@field open Region? The region that the entry at hand lies in.
---@field rest_at Place? Where a field took the rest of it.
---@field has_region boolean?
---@field words Word[]
---@field using table<string, boolean> The groups that are being spliced in.
---@field uses_of_bits integer? How many groups of bits were spliced in, which is bounded.
---@field entries integer How many were lowered, which is bounded.
---@field is_broken boolean? A fault left the variant incomplete.

---@param spec Spec
---@param variant Variant
---@return Scope
function layout.scope(spec, variant)
  local scope = {
    spec = spec,
    variant = variant,
    fields = {},
    absent = {},
    failed = {},
    constants = {},
    words = {},
    using = {},
    entries = 0,
  }
  function scope.take_rest(at)
    if not scope.open and not scope.is_broken then
      spec.report:add(
        at,
        "only a region has a rest",
        "put this inside a region, so that its end is known"
      )
    end
    scope.rest_at = at
  end
  return scope
end

---@param scope Scope
---@param op string
---@param present Term[]?
---@return Step
local function add_step(scope, op, present)
  local step = { op = op, terms = present or {} }
  table.insert(scope.variant.steps, step)
  return step
end

-- Adds a stored number that is not on the wire under its own name.
---@param scope Scope
---@param name string
---@param scalar Scalar
---@param doc string
---@return Field
function layout.add_member(scope, name, scalar, doc)
  local variant = scope.variant
  local f = {
    name = name,
    at = variant.at,
    doc = doc,
    kind = "number",
    home = "variant",
    variant = variant,
    terms = {},
    scalar = scalar,
    optional = true,
  }
  table.insert(variant.fields, f)
  return f
end

---@param scope Scope
---@param f Field
local function check_overlap(scope, f)
  local mask = scalars.mask(f.scalar.width) << f.offset
  for _, other in ipairs(f.word.bits) do
    if
      mask & scalars.mask(other.scalar.width) << other.offset ~= 0
      and not terms.exclusive(f.terms, other.terms)
    then
      scope.spec.report:add(
        f.at,
        ('the bits of "%s" overlap those of "%s"'):format(f.name, other.name),
        "bits are given as offset, then width"
      )
    end
  end
end

-- A trailer is found from the region's end, so the bytes that no field takes lie before it.
---@param scope Scope
---@param f Field
---@return boolean
local function start_trailer(scope, f)
  local region = scope.open
  if scope.variant.is_unknown and not (f.repeats and scope.variant.unit.keeps_unknown) then
    return false
  elseif f.kind == "number" and not (f.repeats and f.scalar.size and #f.terms == 0) then
    scope.spec.report:add(
      f.at,
      'a from_end number has a fixed size, is always present, and "repeats" another'
    )
    return false
  elseif not region or region.trailer or not terms.on_params(f.terms) then
    scope.spec.report:add(
      f.at,
      "a from_end group is the last field of a region, and only params decide if it is present"
    )
    return false
  end
  region.trailer, scope.rest_at = f, nil
  if f.unit then
    f.unit.is_trailer = true
  end
  add_step(scope, "tail")
  return true
end

-- Lowers a field, or with `word` some bits of that word.
---@param scope Scope
---@param node Node
---@param outer Term[]
---@param word Word?
function layout.field(scope, node, outer, word)
  local report, variant, rest_at = scope.spec.report, scope.variant, scope.rest_at
  local f, options = field.lower(scope, node, outer, word)
  if not f or not options or (options.from_end and not start_trailer(scope, f)) then
    return
  elseif not options.from_end and scope.open and (rest_at or scope.open.trailer) then
    report:add(f.at, ('"%s" follows a field that runs to the end of the region'):format(f.name))
  end
  if word then
    check_overlap(scope, f)
    table.insert(word.bits, f)
  end
  if
    options.spans and (variant.span or variant.unit.kind ~= "frame" or #f.terms > #variant.terms)
  then
    report:add(f.at, '"spans" marks one field of a record, which is always present')
  elseif options.spans then
    variant.span, variant.outer = f, true
  end
  if options.or_shortest and (f.padded or 0) < 4 then
    report:add(
      f.at,
      '"or_shortest" goes with a "width" of 4 or more',
      "with less, the two spellings of a common length would be the same bytes"
    )
  elseif options.or_shortest then
    f.either = layout.add_member(
      scope,
      f.name .. "_padded",
      scalars.named.u8,
      ("1 if %s is padded to %d bytes."):format(f.name, f.padded)
    )
    f.either.terms, f.either.home, f.either.max = f.terms, f.home, 1
  end
  if scope.fields[f.name] then
    evolution.add_form(scope, f)
  else
    scope.fields[f.name] = f
    table.insert(variant.fields, f)
  end
  add_step(scope, "field", f.terms).field = f
end

-- What each call among the entries does.
---@type table<string, fun(scope: Scope, node: Node, outer: Term[])>
local CALLS = {}

-- word(u64) { bits... }
function CALLS.word(scope, node, outer)
  local report, base = scope.spec.report, node.args[1]
  local scalar = #node.args == 2 and base.kind == "name" and scalars.named[base.name]
  if not scalar or scalar.class ~= "unsigned" or scalar.is_bits then
    scope.is_broken = true
    return report:add(
      node.at,
      "a word is an unsigned integer (u8, u16, u32, u64 or uleb), and its bits",
      'for example: word(u8) { { "low", 0, 4 } }'
    )
  end
  local word = {
    name = "word" .. (#scope.words > 0 and #scope.words + 1 or ""),
    scalar = scalar,
    terms = outer,
    bits = {},
  }
  table.insert(scope.words, word)
  add_step(scope, "word", outer).word = word
  for _, bits in ipairs(use.bits(scope, node.args[2], "a word")) do
    layout.field(scope, bits, outer, word)
  end
  if scope.in_frame and scope.lower_body and #outer == 0 then
    scope.head = word
  end
end

-- when(more) { ... }: present if the region has bytes left. A stored count says how many were.
---@param scope Scope
---@param at Place
---@param outer Term[]
---@return Term[]
local function more_block(scope, at, outer)
  local variant = scope.variant
  if not scope.open or #outer > 0 or scope.rest_at then
    scope.spec.report:add(
      at,
      "when(more) stands directly in a region, before any field that takes the rest"
    )
  end
  local count = variant.extensions
    or layout.add_member(
      scope,
      "extensions",
      scalars.named.u8,
      "How many of the optional blocks are present."
    )
  variant.extensions, count.max = count, (count.max or 0) + 1
  add_step(scope, "more").number = count.max
  return { terms.new("atleast", count, { count.max }) }
end

-- when(test, ...) { entries... }
function CALLS.when(scope, node, outer)
  local tests = { table.unpack(node.args, 1, #node.args - 1) }
  if #tests == 0 then
    return scope.spec.report:add(
      node.at,
      "`when` takes tests, and then entries",
      'for example: when(is("kind", 1)) { { "x", u8 } }'
    )
  end
  local is_more = #tests == 1 and shape.is_word(tests[1], "more")
  local present = is_more and more_block(scope, node.at, outer)
    or condition.add(scope, outer, tests)
  if present then
    layout.entries(
      scope,
      shape.items(scope.spec.report, node.args[#node.args], "the block of a `when`"),
      present
    )
  end
end

-- use "group": the group's entries, as if they were written here.
function CALLS.use(scope, node, outer)
  use.splice(scope, node, function(entries)
    layout.entries(scope, entries, outer)
  end)
end

-- region { entries..., len = ... }
function CALLS.region(scope, node, outer)
  lower_region(scope, node, outer, layout.entries)
end

-- align(N): zeros up to a multiple of N bytes from the start of the innermost region.
function CALLS.align(scope, node, outer)
  local size = #node.args == 1 and node.args[1].kind == "integer" and node.args[1].value or 0
  if size < 1 or size > MAX_ALIGN or size & size - 1 ~= 0 then
    scope.spec.report:add(
      node.at,
      ("`align` takes a number of bytes: a power of two, %d at most"):format(MAX_ALIGN)
    )
  elseif scope.open and (scope.rest_at or scope.open.trailer) then
    scope.spec.report:add(node.at, "`align` follows a field that runs to the end of the region")
  else
    add_step(scope, "align", outer).number = size
  end
end

---@param scope Scope
---@param nodes Node[]
---@param outer Term[]
function layout.entries(scope, nodes, outer)
  local report = scope.spec.report
  for _, node in ipairs(nodes) do
    scope.entries = scope.entries + 1
    if scope.entries > MAX_STEPS then
      scope.is_broken = true
      return report:add(
        scope.variant.at,
        ("%s has more than the limit of %d entries"):format(scope.variant.name, MAX_STEPS)
      )
    elseif node.kind == "call" and CALLS[node.name] then
      CALLS[node.name](scope, node, outer)
    elseif node.kind == "call" then
      report:add(node.at, ('"%s" is no entry'):format(node.name), Report.suggest(node.name, CALLS))
    elseif not shape.is_word(node, "body") then
      layout.field(scope, node, outer)
    elseif scope.in_frame and scope.lower_body and #outer == 0 then
      scope.lower_body()
    else
      report:add(node.at, "`body` stands once in a frame, outside any `when`")
    end
  end
end

-- A word is closed after its last bits, or with the region whose length it holds.
---@param scope Scope
---@param word Word
local function close_word(scope, word)
  local steps, first, last, holds_length = scope.variant.steps, 0, 0, false
  for i, step in ipairs(steps) do
    local is_bits = step.field and step.field.word == word
    holds_length = holds_length or (is_bits == true and step.field.region ~= nil)
    if step.word == word or is_bits or (holds_length and step.op == "leave") then
      first, last = step.word == word and i or first, i
    end
  end
  if not word.scalar.size and last - first > #word.bits then
    scope.spec.report:add(
      word.bits[#word.bits].at,
      "a varint is written whole, so its bits cannot hold a region's length or follow other entries"
    )
  end
  table.insert(steps, last + 1, { op = "close", terms = word.terms, word = word })
end

-- Completes a variant whose entries are all lowered.
---@param scope Scope
function layout.finish(scope)
  local variant = scope.variant
  evolution.finish(scope)
  for _, word in ipairs(scope.words) do
    close_word(scope, word)
  end
  for _, f in ipairs(variant.fields) do
    if f.home == "variant" then
      table.insert(variant.members, f)
    elseif f.measures and not scope.is_broken and not evolution.always_measures(f) then
      extent.refuse_length(scope.spec.report, f.measures, f)
    end
  end
  variant.is_broken = scope.is_broken
end

return layout
