-- The cases of a kind are all the ways to pick an option for each of its choices.
local member = require("gen.kinds.member")

local cases = {}

-- Each case is compared with each row, and has a test.
cases.MAX = 4096

-- Gives nil if there are too many.
---@param kinds Kinds
---@param kind EventKind
---@return Case[]?
function cases.of_kind(kinds, kind)
  local all = { {} }
  for _, m in ipairs(member.of_kind(kinds, kind)) do
    local longer = {}
    for _, case in ipairs(m.choice and all or {}) do
      for _, option in ipairs(m.choice.options) do
        table.insert(longer, setmetatable({ [m] = option }, { __index = case }))
      end
    end
    all = m.choice and longer or all
    if #all > cases.MAX then
      return nil
    end
  end
  return all
end

-- Whether a row can encode this case. Two choices that share a wire field must agree.
---@param row Row
---@param case Case
---@return boolean
function cases.fits(row, case)
  local said = {}
  for _, equation in ipairs(row.equations) do
    local option, source = case[equation.member], equation.source
    if option and equation.how == "constant" and equation.value ~= option then
      return false
    elseif option and source then
      if not equation.options[option.name] or (said[source] or option.name) ~= option.name then
        return false
      end
      said[source] = option.name
    end
  end
  return true
end

return cases
