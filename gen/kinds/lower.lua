-- Lowers `events`, `choice`, `detail`, `kind` and `map` declarations, and checks them.
local arrays = require("gen.arrays")
local check = require("gen.kinds.check")
local lower_row = require("gen.kinds.row")
local member = require("gen.kinds.member")
local numbering = require("gen.lower.numbering")
local shape = require("gen.lower.shape")

-- The context that a row needs is stored as a mask of eight bits.
local MAX_CONTEXT = 8

-- Names that a shared member may not take: the built-in members, and the options of a row.
local RESERVED = "kind origin time needs fill given where stateless yields_to alias_of"

---@param report Report
---@param node Node
---@return Option?
local function lower_option(report, node)
  local is_table = node.kind == "table" and #node.items > 0
  local name = shape.value(report, is_table and node.items[1] or node, "name", "an option's name")
  local schema = { doc = "line", label = "line", also = "table" }
  local options = is_table and shape.options(report, node, schema, "an option") or {}
  local also = {}
  for _, item in ipairs(shape.items(report, options.also, '"also"')) do
    also[#also + 1] = shape.value(report, item, "name", "a wire enum's name")
  end
  if is_table then
    shape.no_more_items(report, node, 1)
  end
  return name
    and { name = name, at = node.at, doc = options.doc, label = options.label or name, also = also }
end

---@param report Report
---@param declaration Declaration
---@return Choice
local function lower_choice(report, declaration)
  local name, body = declaration.name, declaration.body
  local options = shape.options(report, body, { doc = "line", prefix = "name" }, "a choice")
  local list = {}
  for _, node in ipairs(body.items) do
    list[#list + 1] = lower_option(report, node)
  end
  if #body.items == 0 then
    report:add(declaration.at, ('the choice "%s" has no options'):format(name))
  end
  return {
    name = name,
    at = declaration.at,
    doc = options.doc,
    prefix = options.prefix or name,
    options = list,
    named = arrays.by_name(list),
  }
end

-- The details, with those that are listed first.
---@param spec Spec
---@param choices table<string, Choice>
---@return Detail[]
local function lower_details(spec, choices)
  local report, details, lists = spec.report, {}, {}
  local schema = { doc = "line", enum = "name", max = "integer" }
  for i, declaration in ipairs(spec.listed.detail) do
    local body = declaration.body
    local detail = { name = declaration.name, at = declaration.at, members = {} }
    local scope = { choices = choices, schema = schema, taken = {}, detail = detail }
    detail.doc = shape.options(report, body, { doc = "line" }, "a detail").doc
    detail.members, lists[detail] = member.lower_all(spec, body.items, scope)
    details[i] = detail
    if #body.items == 0 then
      report:add(detail.at, ('the detail "%s" has no members'):format(detail.name))
    end
  end
  local named, ordered = arrays.by_name(details), {}
  for _, detail in ipairs(details) do
    for m, node in pairs(lists[detail]) do
      m.item = shape.find(report, node, named, "detail")
      if m.item and next(lists[m.item]) then
        report:add(node.at, ('"%s" holds a list, so it cannot be in one'):format(m.item.name))
      elseif m.item then
        m.item.is_listed = true
      end
    end
  end
  for _, is_listed in ipairs({ true, false }) do
    for _, detail in ipairs(details) do
      ordered[#ordered + 1] = (detail.is_listed or false) == is_listed and detail or nil
    end
  end
  return ordered
end

---@param report Report
---@param declaration Declaration
---@param details table<string, Detail>
---@return EventKind
local function lower_kind(report, declaration, details)
  local schema = { doc = "line", label = "line", detail = "node", rows = "boolean" }
  local options = shape.options(report, declaration.body, schema, "a kind")
  shape.no_more_items(report, declaration.body, 0)
  local detail = options.detail and shape.find(report, options.detail, details, "detail")
  if detail then
    detail.is_in_event = true
  end
  return {
    name = declaration.name,
    at = declaration.at,
    doc = options.doc,
    label = options.label or declaration.name,
    also = {},
    detail = detail,
    has_rows = options.rows ~= false,
    rows = {},
  }
end

---@param spec Spec
---@param kinds Kinds
---@param body Node
---@param context Node?
local function lower_shared(spec, kinds, body, context)
  local report, taken = spec.report, arrays.set_of_words(RESERVED)
  kinds.shared = {
    { name = "time", at = kinds.at, type = "i64", is_given = true, doc = "In nanoseconds." },
  }
  for i, node in ipairs(shape.items(report, context, '"context"')) do
    local name = shape.value(report, node, "name", "a context member's name")
    if name and taken[name] then
      report:add(node.at, ('the name "%s" is already in use here'):format(name))
    elseif i > MAX_CONTEXT then
      report:add(node.at, ("the context passes the limit of %d members"):format(MAX_CONTEXT))
    elseif name then
      taken[name] = true
      table.insert(kinds.context, { name = name, at = node.at, type = "id", is_given = true })
      table.insert(kinds.shared, kinds.context[#kinds.context])
    end
  end
  local own = member.lower_all(spec, body.items, {
    choices = arrays.by_name(kinds.choices),
    schema = { doc = "line", enum = "name", max = "integer", aside = "boolean" },
    taken = taken,
  })
  arrays.append(kinds.shared, own)
end

---@param spec Spec
---@param kinds Kinds
---@param body Node
local function lower_events(spec, kinds, body)
  local report, frames = spec.report, spec.listed.frame
  local options = shape.options(report, body, {
    doc = "line",
    frame = "node",
    strings = "node",
    stacks = "node",
    context = "table",
    facts = "table",
    quick = "boolean",
  }, "`events`")
  local usual = #frames == 1 and frames[1].name or "record"
  local node = options.frame or shape.quoted(usual, kinds.at)
  local frame = shape.find(report, node, spec.declared.frame, "frame")
  kinds.doc, kinds.frame = options.doc, frame and spec.unit(frame.name, kinds.at) --[[@as Unit]]
  for _, role in ipairs({ "strings", "stacks" }) do
    local found = options[role] and shape.find(report, options[role], spec.declared.table, "table")
    kinds[role] = found and found.name
  end
  kinds.quick = options.quick
  lower_shared(spec, kinds, body, options.context)
  kinds.facts = member.lower_all(spec, shape.items(report, options.facts, '"facts"'), {
    choices = {},
    schema = { doc = "line", index = "name" },
    taken = {},
  })
end

---@param spec Spec
---@return Declaration?
local function the_declaration(spec)
  local listed = spec.listed
  local stray = listed.kind[1] or listed.map[1] or listed.detail[1] or listed.choice[1]
  if listed.events[2] then
    return spec.report:add(listed.events[2].at, "a spec declares `events` once at most")
  elseif stray and not listed.events[1] then
    return spec.report:add(stray.at, "this needs an `events` declaration", 'add events "name" {}')
  elseif listed.events[1] and not listed.map[1] then
    return spec.report:add(listed.events[1].at, "`events` needs at least one `kind` and one `map`")
  end
  return listed.events[1]
end

-- Each pass runs only if the earlier ones found no fault, which would cause false ones in it.
---@param spec Spec
---@return Kinds?
local function lower_kinds(spec)
  local report, declaration = spec.report, the_declaration(spec)
  if not declaration or #report.faults > 0 then
    return nil
  end
  local kinds = { name = declaration.name, at = declaration.at }
  kinds.context, kinds.choices, kinds.kinds, kinds.rows, kinds.rows_of = {}, {}, {}, {}, {}
  for i, choice in ipairs(spec.listed.choice) do
    kinds.choices[i] = lower_choice(report, choice)
  end
  kinds.details = lower_details(spec, arrays.by_name(kinds.choices))
  for i, kind in ipairs(numbering.sort(spec, kinds.name, spec.listed.kind)) do
    kinds.kinds[i] = lower_kind(report, kind, arrays.by_name(kinds.details))
  end
  lower_events(spec, kinds, declaration.body)
  for _, map in ipairs(#report.faults == 0 and spec.listed.map or {}) do
    kinds.rows[#kinds.rows + 1] = lower_row(report, kinds, map)
  end
  for _, row in ipairs(kinds.rows) do
    kinds.rows_of[row.record] = kinds.rows_of[row.record] or {}
    table.insert(kinds.rows_of[row.record], row)
    table.insert(row.kind.rows, row)
  end
  if #report.faults == 0 then
    check(spec.format, kinds, report)
  end
  return kinds
end

return lower_kinds
