-- Lowers `region { entries..., len = ..., used = ..., unit = ... }`.
local extent = require("gen.lower.extent")
local shape = require("gen.lower.shape")

---@param f Field
---@return boolean
local function has_fixed_size(f)
  for _, form in ipairs(f.forms or { f }) do
    local scalar = assert(form.scalar)
    if not (scalar.size or scalar.is_bits or form.word) and (not form.padded or form.either) then
      return false
    end
  end
  return true
end

-- Whether the record has no such length, since a constant replaces it or leaves it out. A frame's
-- rejected record has no fields but the frame's, so it may lack the length too.
---@param scope Scope
---@param node Node
---@return boolean
local function is_left_out(scope, node)
  local f, variant = scope.fields[node.value], scope.variant
  if scope.absent[node.value] or scope.constants[node.value] then
    return true
  end
  return variant.is_rejected == true and (not f or #f.terms > 0)
end

-- Makes a field one of those that the region's size is derived for.
---@param scope Scope
---@param region Region
---@param node Node
---@param is_optional boolean It may be absent.
---@param is_patched boolean It cannot be inserted, even if it stands before the region.
---@return Field?
local function claim(scope, region, node, is_optional, is_patched)
  local report, part = scope.spec.report, extent.claim_length(scope, node)
  if part and (part.measures or part.region or (not is_optional and #part.terms > 0)) then
    return report:add(
      node.at,
      ('"%s" cannot be this region\'s length'):format(part.name),
      "it must be in every such record, and measure nothing else"
    )
  elseif part and not has_fixed_size(part) and (is_patched or region.holds[part]) then
    return report:add(
      node.at,
      "a varint cannot count its own bytes, or be part of a length",
      (is_patched and "give it" or "put it before the region, or give it")
        .. (part.either and ' a "width" without "or_shortest"' or ' a "width"')
    )
  elseif part then
    part.region, part.home = region, "local"
  end
  return part
end

-- Finds the fields that give a region's length. False if this record has no region after all.
---@param scope Scope
---@param region Region
---@param len Node
---@return boolean
local function lower_length(scope, region, len)
  local nodes = len.kind == "table" and shape.items(scope.spec.report, len, "a length") or { len }
  if len.kind == "table" and #nodes ~= 2 then
    scope.spec.report:add(len.at, "a length in parts names two fields: the low bits, then the high")
  end
  for i, node in ipairs(nodes) do
    if is_left_out(scope, node) then
      return i > 1
    end
    region.parts[#region.parts + 1] = claim(scope, region, node, i > 1, #nodes > 1)
  end
  return true
end

-- The reader narrows as soon as it knows the length: at the start, or after the length's last part.
---@param steps Step[]
---@param region Region
---@param start integer
local function insert_enter(steps, region, start)
  local last = start
  for i = start, #steps do
    local f = steps[i].field
    if f and (f.member or f).region == region then
      last = i
    end
  end
  table.insert(steps, last + 1, { op = "enter", terms = {} })
  if region.trailer then
    table.insert(steps, last + 2, { op = "hide", terms = {} })
  end
end

---@param scope Scope
---@param region Region
---@param options table<string, any>
local function lower_used(scope, region, options)
  if region.trailer or scope.variant.extensions or #region.parts ~= 1 then
    scope.spec.report:add(
      options.used.at,
      '"used" goes with a "len" of one field, and with neither from_end nor when(more)'
    )
  elseif not is_left_out(scope, options.used) then
    region.used = claim(scope, region, options.used, false, true)
  end
end

---@param report Report
---@param node Node
---@return table<string, any>
local function lower_options(report, node)
  local body = #node.args == 1 and shape.value(report, node.args[1], "table", "a region")
  local schema = { len = "node", used = "node", unit = "node" }
  local options = body and shape.options(report, body, schema, "a region") or {}
  options.counts_bits = shape.is_word(options.unit, "bit")
  options.unit = options.unit
    and not options.counts_bits
    and shape.value(report, options.unit, "count", '"unit", unless it is the word bit,')
  return options
end

---@param scope Scope
---@param node Node
---@param outer Term[]
---@param lower_entries fun(scope: Scope, nodes: Node[], outer: Term[])
local function lower_region(scope, node, outer, lower_entries)
  local report, variant, steps = scope.spec.report, scope.variant, scope.variant.steps
  local options = lower_options(report, node)
  if not options.len then
    scope.is_broken = true
    return report:add(
      node.at,
      'a region needs its entries and a "len"',
      'for example: region { { "size", u16 }, body, len = "size" }'
    )
  elseif scope.has_region or #outer > 0 then
    return report:add(
      node.at,
      "a record with its frame, or a group, has one region at most, outside any `when`",
      "put this region in a group of its own, and give a field that type"
    )
  end
  ---@type Region
  local region = {
    at = node.at,
    parts = {},
    unit = options.unit or 1,
    counts_bits = options.counts_bits,
    holds = {},
  }
  table.insert(steps, { op = "start", terms = {} })
  local start, first_field = #steps, #variant.fields + 1
  local takes_rest = shape.is_word(options.len, "rest")
  scope.has_region, scope.open = true, region
  lower_entries(scope, node.args[1].items, outer)
  for i = first_field, #variant.fields do
    region.holds[variant.fields[i]] = true
  end
  if takes_rest or lower_length(scope, region, options.len) then
    variant.region, variant.unit.has_tail = region, true
    scope.is_broken = scope.is_broken or not takes_rest and #region.parts == 0
    if options.used and not scope.is_broken then
      lower_used(scope, region, options)
    end
    insert_enter(steps, region, start)
    steps[#steps + 1] = not region.trailer and { op = "tail", terms = {} } or nil
    table.insert(steps, { op = "leave", terms = {} })
  elseif scope.rest_at or region.trailer or variant.extensions then
    report:add(
      variant.at,
      ("%s has no length, so nothing in it can reach for its end"):format(variant.name)
    )
  else
    table.remove(steps, start)
  end
  scope.open, scope.rest_at = nil, nil
end

return lower_region
