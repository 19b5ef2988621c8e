-- Lowers a spec's declarations to its format. Declarations may come in any order, in any file.
local Report = require("gen.report")
local evolution = require("gen.lower.evolution")
local field = require("gen.lower.field")
local find_packing = require("gen.lower.packing")
local header = require("gen.lower.header")
local lower_kinds = require("gen.kinds.lower")
local lower_table = require("gen.lower.table")
local lower_timeline = require("gen.timeline.lower")
local numbering = require("gen.lower.numbering")
local order = require("gen.lower.order")
local scalars = require("gen.scalars")
local shape = require("gen.lower.shape")
local tracer = require("gen.tracer.lower")
local unit = require("gen.lower.unit")

-- The version of the spec language.
local LANGUAGE = 1
local MAX_NESTING = 16

-- `keyword "name" { body }`
---@class Declaration
---@field name string
---@field at Place
---@field body Node
---@field is_used boolean?

-- The state of lowering a spec.
---@class Spec
---@field report Report
---@field format Format
---@field declared table<string, table<string, Declaration>> By keyword, then by name.
---@field listed table<string, Declaration[]> By keyword, in order.
---@field has_version table<integer, boolean>
---@field params table<string, Field>
---@field enums table<string, Enum>
---@field records table<string, Variant>
---@field unit fun(name: string, at: Place, is_item: boolean?): Unit? Lowers a frame or a group on first use.
---@field unfinished table<string, { unit: Unit, depth: integer }> Those with a `depth`, once begun.
---@field is_either_order boolean?
---@field scalar_unit fun(scalar: Scalar, at: Place): Unit

-- Each keyword, and the space in which its names must differ.
local KEYWORDS = {
  format = "format",
  enum = "enum",
  flags = "enum",
  table = "table",
  type = "type",
  group = "type",
  frame = "type",
  record = "record",
  numbering = "numbering",
  events = "events",
  choice = "choice",
  detail = "detail",
  kind = "kind",
  map = "map",
  running = "running",
  clock = "clock",
  timeline = "timeline",
}

---@param spec Spec
---@param nodes Node[]
local function declare(spec, nodes)
  local report, taken = spec.report, {}
  for keyword in pairs(KEYWORDS) do
    spec.declared[keyword], spec.listed[keyword] = {}, {}
  end
  for _, node in ipairs(nodes) do
    local keyword, body = node.name, node.args[2]
    if not KEYWORDS[keyword] then
      report:add(
        node.at,
        ('"%s" declares nothing'):format(keyword),
        Report.suggest(keyword, KEYWORDS)
      )
    elseif #node.args ~= 2 or body.kind ~= "table" then
      report:add(node.at, ('a declaration is written %s "name" { ... }'):format(keyword))
    elseif shape.value(report, node.args[1], "name", ("the %s's name"):format(keyword)) then
      local declaration = { name = node.args[1].value, at = node.at, body = body }
      local key = KEYWORDS[keyword] .. " " .. declaration.name
      -- A row is named for its record, which may have several.
      if taken[key] and keyword ~= "map" and keyword ~= "timeline" then
        report:add(
          node.at,
          ('"%s" is already declared, at %s:%d'):format(
            declaration.name,
            taken[key].file,
            taken[key].line
          )
        )
      else
        taken[key], spec.declared[keyword][declaration.name] = node.at, declaration
        table.insert(spec.listed[keyword], declaration)
      end
    end
  end
end

-- An enum gives values, and flags give bit numbers.
---@param spec Spec
---@param declaration Declaration
---@param is_flags boolean
local function lower_enum(spec, declaration, is_flags)
  local report, body = spec.report, declaration.body
  local enum =
    { name = declaration.name, at = declaration.at, is_flags = is_flags, names = {}, values = {} }
  shape.no_more_items(report, body, 0)
  for _, name in ipairs(body.keys) do
    local node = body.fields[name]
    local key = shape.quoted(name, node.at)
    if name == "doc" then
      enum.doc = shape.value(report, node, "line", '"doc"')
    elseif
      shape.value(report, key, "name", "a value's name")
      and shape.value(report, node, "integer", ('"%s"'):format(name))
    then
      if is_flags and not math.ult(node.value, 64) then
        report:add(node.at, ('"%s" must be a bit number, 0 to 63'):format(name))
      end
      table.insert(enum.names, name)
      enum.values[name] = is_flags and 1 << node.value or node.value
    end
  end
  spec.enums[enum.name] = enum
  table.insert(spec.format.enums, enum)
end

---@param spec Spec
---@param node Node?
local function lower_versions(spec, node)
  local versions = spec.format.versions
  for _, item in ipairs(shape.items(spec.report, node, '"versions"')) do
    local version = shape.value(spec.report, item, "integer", "a version")
    if version and (version <= (versions[#versions] or 0) or version > 0x7fffffff) then
      spec.report:add(item.at, "versions are positive 32-bit numbers, in rising order")
    elseif version then
      table.insert(versions, version)
      spec.has_version[version] = true
    end
  end
  spec.format.read_versions = versions[1] and versions or { 0 }
end

local FORMAT = {
  doc = "line",
  language = "integer",
  versions = "table",
  label = "line",
  header = "table",
  params = "table",
  file = "name",
  tracer = "node",
  upgrade = "boolean",
  byte_order = { "either" },
}

---@param spec Spec
---@param declaration Declaration
---@return table<string, any>
local function lower_format(spec, declaration)
  local report, format = spec.report, spec.format
  local options = shape.options(report, declaration.body, FORMAT, "a format")
  shape.no_more_items(report, declaration.body, 0)
  if options.language ~= LANGUAGE then
    report:add(
      format.at,
      options.language
          and ("the spec is in language %d, and this generator knows %d"):format(
            options.language,
            LANGUAGE
          )
        or "the format does not say which spec language it is written in",
      not options.language and ("add language = %d"):format(LANGUAGE) or nil
    )
  end
  if format.name:find("%u") then
    report:add(format.at, "a format's name is in lower case, since it is part of C names")
  end
  lower_versions(spec, options.versions)
  spec.is_either_order = options.byte_order == "either"
  format.tracer = tracer.options(report, options.tracer)
  format.keeps_its_version = options.upgrade == false
  format.doc, format.label =
    options.doc, options.label or format.name .. (#format.versions > 0 and " v" or "")
  if
    not format.label:find("^[!-~][ -~]*$")
    or #format.label > 48
    or (#format.versions == 0 and format.label:find(" $"))
  then
    report:add(
      format.at,
      "a label is 1 to 48 ASCII characters, and a dump's first line cannot end in a space"
    )
  end
  if options.header then
    header.lower_magic(spec, options.header)
  end

  local version = {
    name = "version",
    at = format.at,
    kind = "number",
    home = "param",
    terms = {},
    scalar = scalars.named.u32,
  }
  format.params, spec.params = { version }, { version = version }
  for _, node in ipairs(shape.items(report, options.params, '"params"')) do
    local param = field.param(spec, node)
    if param then
      spec.params[param.name] = param
      table.insert(format.params, param)
    end
  end
  return options
end

-- The records of each frame. One that names no frame belongs to "record", or to the only frame.
---@param spec Spec
---@return table<string, Declaration[]>
local function records_by_frame(spec)
  local frames, sorted = spec.declared.frame, {}
  local usual = #spec.listed.frame == 1 and spec.listed.frame[1].name or "record"
  for name in pairs(frames) do
    sorted[name] = {}
  end
  for _, record in ipairs(spec.listed.record) do
    local node = record.body.fields.frame
    local name = node and tostring(node.value) or usual
    if sorted[name] then
      table.insert(sorted[name], record)
    else
      spec.report:add(
        record.at,
        ('%s belongs to the frame "%s", which is not declared'):format(record.name, name),
        Report.suggest(name, frames)
      )
    end
  end
  for _, frame in ipairs(spec.listed.frame) do
    sorted[frame.name] = numbering.sort(spec, frame.name, sorted[frame.name])
  end
  return sorted
end

---@param spec Spec
---@param header_node Node?
local function lower_units(spec, header_node)
  local records, done, items, depth = records_by_frame(spec), {}, {}, 0
  spec.unfinished = {}
  function spec.unit(name, at, is_item)
    local begun = spec.unfinished[name]
    if done[name] == false and begun and is_item then
      begun.unit.depth = begun.depth
      return begun.unit
    elseif done[name] == false then
      return spec.report:add(
        at,
        ('"%s" contains itself'):format(name),
        is_item and "give it a bound, such as depth = 16"
          or "only an array can, if it has a `depth`"
      )
    elseif depth >= MAX_NESTING then
      return spec.report:add(
        at,
        ("groups and frames nest deeper than the limit of %d"):format(MAX_NESTING)
      )
    elseif not done[name] then
      local frame, group = spec.declared.frame[name], spec.declared.group[name]
      done[name], depth = false, depth + 1
      done[name] = frame and unit.of_frame(spec, frame, records[name]) or unit.of_group(spec, group)
      depth, (frame or group).is_used = depth - 1, true
      table.insert(spec.format.units, done[name])
    end
    return done[name]
  end
  function spec.scalar_unit(scalar, at)
    if not items[scalar.name] then
      items[scalar.name] = unit.of_scalar(scalar, at)
      table.insert(spec.format.units, items[scalar.name])
    end
    return items[scalar.name]
  end

  if header_node and header_node.items[1] then
    header.lower_fields(spec, header_node)
  end
  for _, group in ipairs(spec.listed.group) do
    if shape.options(spec.report, group.body, unit.GROUP, "a group").standalone then
      spec.unit(group.name, group.at)
    end
  end
  for _, frame in ipairs(spec.listed.frame) do
    spec.unit(frame.name, frame.at)
  end
  for _, group in ipairs(#spec.report.faults == 0 and spec.listed.group or {}) do
    if not group.is_used then
      spec.report:add(
        group.at,
        ('nothing uses the group "%s"'):format(group.name),
        "standalone = true gives it decode and encode calls of its own"
      )
    end
  end
end

---@param spec Spec
---@param name string
local function choose_file_frame(spec, name)
  local format = spec.format
  format.file = spec.declared.frame[name] and spec.unit(name, format.at)
  if not format.file then
    spec.report:add(
      format.at,
      ('"file" names "%s", which is no frame'):format(name),
      Report.suggest(name, spec.declared.frame)
    )
  elseif format.params[2] and not format.params[2].of_header then
    spec.report:add(
      format.at,
      'a format with params has no plain "file", since nothing in one would set them'
    )
  elseif #format.versions > 0 and format.header.size == 0 then
    spec.report:add(
      format.at,
      "a file must say which version it is",
      'add header = { prefix = "MAGIC", version = u8 }, or leave out "versions"'
    )
  end
end

-- The format is returned even if it has faults, so that the checks can add theirs.
---@param nodes Node[]
---@param at Place
---@param report Report
---@return Format?
local function lower(nodes, at, report)
  local spec =
    { report = report, declared = {}, listed = {}, has_version = {}, enums = {}, records = {} }
  declare(spec, nodes)
  local declaration, second = spec.listed.format[1], spec.listed.format[2]
  if not declaration or second then
    return report:add(
      second and second.at or at,
      "a spec declares exactly one format",
      'start with format "name" { language = 1 }'
    )
  end
  spec.format = {
    name = declaration.name,
    at = declaration.at,
    label = declaration.name,
    versions = {},
    read_versions = {},
    params = {},
    enums = {},
    tables = {},
    units = {},
    sources = {},
    header = { prefix = "", suffix = "", size = 0, digits = "little" },
  }
  for _, keyword in ipairs({ "enum", "flags" }) do
    for _, enum in ipairs(spec.listed[keyword]) do
      lower_enum(spec, enum, keyword == "flags")
    end
  end
  local options = lower_format(spec, declaration)
  for _, alias in ipairs(spec.listed.type) do
    field.alias(spec, alias)
  end
  numbering.check_names(spec)
  lower_units(spec, options.header)
  evolution.drop_unused_items(spec.format)
  for _, entry in ipairs(spec.listed.table) do
    lower_table(spec, entry)
  end
  if options.file then
    choose_file_frame(spec, options.file)
  end
  order.finish(spec)
  find_packing(spec.format)
  spec.format.kinds = lower_kinds(spec)
  tracer.packet(spec)
  spec.format.timeline = lower_timeline(spec)
  return spec.format
end

return lower
