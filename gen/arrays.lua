-- What Lua's own library lacks for arrays.
local arrays = {}

-- Adds the items of `more` to the end of `array`.
---@generic T
---@param array T[]
---@param more T[]
---@return T[] array
function arrays.append(array, more)
  return table.move(more, 1, #more, #array + 1, array)
end

-- A new array with the items of several, in order.
---@param ... any[]
---@return any[]
function arrays.concat(...)
  local all = {}
  for _, array in ipairs({ ... }) do
    arrays.append(all, array)
  end
  return all
end

---@param array { name: string }[]
---@return table<string, any>
function arrays.by_name(array)
  local named = {}
  for _, item in ipairs(array) do
    named[item.name] = item
  end
  return named
end

---@param text string
---@return string[]
function arrays.of_words(text)
  local words = {}
  for word in text:gmatch("%S+") do
    table.insert(words, word)
  end
  return words
end

---@param text string
---@return table<string, boolean>
function arrays.set_of_words(text)
  local set = {}
  for word in text:gmatch("%S+") do
    set[word] = true
  end
  return set
end

return arrays
