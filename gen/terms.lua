-- Reasoning about conditions.
local terms = {}

-- What comes before the name of a term's subject: "from.", if it lies in the record's group `from`.
---@param term Term
---@return string
function terms.groups_of(term)
  local path = ""
  for _, holder in ipairs(term.holders or {}) do
    path = path .. holder.name .. "."
  end
  return path
end

---@param test string
---@param subject Field
---@param values integer[]
---@param names string[]?
---@param holders Field[]?
---@return Term
function terms.new(test, subject, values, names, holders)
  local term =
    { test = test, subject = subject, values = values, names = names or {}, holders = holders }
  term.key = ("%s %s %s %s"):format(
    test,
    subject.home == "param" and "param" or "field",
    terms.groups_of(term) .. subject.name,
    table.concat(values, ",")
  )
  return term
end

-- Whether a term holds when its subject has this value.
---@param term Term
---@param value integer
---@return boolean
function terms.passes(term, value)
  local test, first = term.test, term.values[1]
  if test == "has" or test == "lacks" then
    local mask = 0
    for _, bits in ipairs(term.values) do
      mask = mask | bits
    end
    return (value & mask ~= 0) == (test == "has")
  elseif test == "atleast" or test == "below" then
    return math.ult(value, first) == (test == "below")
  end
  for _, listed in ipairs(term.values) do
    if listed == value then
      return test == "is"
    end
  end
  return test == "isnt"
end

-- Whether every term of `some` is among `all`.
---@param all Term[]
---@param some Term[]
---@return boolean
function terms.include(all, some)
  local keys = {}
  for _, term in ipairs(all) do
    keys[term.key] = true
  end
  for _, term in ipairs(some) do
    if not keys[term.key] then
      return false
    end
  end
  return true
end

-- A new list: the terms of `a`, then those of `b` that `a` lacks.
---@param a Term[]
---@param b Term[]
---@return Term[]
function terms.join(a, b)
  local all = { table.unpack(a) }
  for _, term in ipairs(b) do
    if not terms.include(all, { term }) then
      table.insert(all, term)
    end
  end
  return all
end

---@param a Term
---@param b Term
---@return boolean
local function rules_out(a, b)
  if a.subject ~= b.subject or terms.groups_of(a) ~= terms.groups_of(b) then
    return false
  elseif a.test == "is" then
    for _, value in ipairs(a.values) do
      if terms.passes(b, value) then
        return false
      end
    end
    return true
  elseif a.test == "has" and b.test == "lacks" then
    return table.concat(a.values, ",") == table.concat(b.values, ",")
  end
  return a.test == "atleast" and b.test == "below" and not math.ult(a.values[1], b.values[1])
end

-- Whether two lists plainly cannot both hold.
---@param a Term[]
---@param b Term[]
---@return boolean
function terms.exclusive(a, b)
  for _, one in ipairs(a) do
    for _, other in ipairs(b) do
      if rules_out(one, other) or rules_out(other, one) then
        return true
      end
    end
  end
  return false
end

-- Splits steps into runs that share their term at this depth. A step with no such term is a run alone.
---@param steps Step[]
---@param depth integer
---@return { term: Term?, [integer]: Step }[]
function terms.runs(steps, depth)
  local runs = {}
  for _, step in ipairs(steps) do
    local term, last = step.terms[depth], runs[#runs]
    if term and last and last.term and last.term.key == term.key then
      table.insert(last, step)
    else
      table.insert(runs, { step, term = term })
    end
  end
  return runs
end

-- Whether the params alone decide them.
---@param list Term[]
---@return boolean
function terms.on_params(list)
  for _, term in ipairs(list) do
    if term.subject.home ~= "param" then
      return false
    end
  end
  return true
end

---@param term Term
---@return boolean
local function is_on_version(term)
  return term.subject.home == "param" and term.subject.name == "version"
end

-- Whether they can hold in this version.
---@param list Term[]
---@param version integer
---@return boolean
function terms.allow(list, version)
  for _, term in ipairs(list) do
    if is_on_version(term) and not terms.passes(term, version) then
      return false
    end
  end
  return true
end

-- The terms that the version does not decide.
---@param list Term[]
---@return Term[]
function terms.beyond_version(list)
  local open = {}
  for _, term in ipairs(list) do
    open[#open + 1] = not is_on_version(term) and term or nil
  end
  return open
end

-- The one of a field's forms that this version has.
---@param forms Field[]
---@param version integer
---@return Field?
function terms.form_in(forms, version)
  for _, form in ipairs(forms) do
    if terms.allow(form.terms, version) then
      return form
    end
  end
  return nil
end

return terms
