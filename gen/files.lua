-- The little that the generator asks of the file system.
local files = {}

-- One word for the shell.
---@param word string
---@return string
function files.quote(word)
  return "'" .. word:gsub("'", [['\'']]) .. "'"
end

-- A file's bytes; or nil and why not. A file longer than `limit` is refused.
---@param path string
---@param limit integer?
---@return string?, string?
function files.read(path, limit)
  local file, why = io.open(path, "rb")
  if not file then
    return nil, assert(why):sub(#path + 3)
  end
  local text, failure = file:read(limit and limit + 1 or "a")
  file:close()
  if limit and text and #text > limit then
    return nil, ("it is larger than the limit of %d bytes"):format(limit)
  end
  return text or (not failure and "" or nil), failure
end

-- The names in a folder, sorted by byte and without hidden ones; nil if it is no folder.
---@param path string
---@return string[]?
function files.list(path)
  local command =
    'CDPATH= cd -- %s 2>/dev/null && for f in *; do [ ! -f "$f" ] || printf \'%%s\\0\' "$f"; done'
  local shell = assert(io.popen(command:format(files.quote(path))))
  local names = {}
  for name in shell:read("a"):gmatch("[^%z]+") do
    table.insert(names, name)
  end
  table.sort(names)
  return shell:close() and names or nil
end

---@param path string
---@return boolean?
function files.make_folder(path)
  return (os.execute("mkdir -p -- " .. files.quote(path)))
end

-- Writes a whole file, or returns nil and why not.
---@param path string
---@param text string
---@return boolean?, string?
function files.write(path, text)
  local file, why = io.open(path, "wb")
  if not file then
    return nil, why
  end
  local written, write_failure = file:write(text)
  local closed, close_failure = file:close()
  if written and closed then
    return true
  end
  return nil, path .. ": " .. (write_failure or close_failure)
end

-- Whether a path names nothing, an empty file, or a file whose first bytes match a pattern.
---@param path string
---@param pattern string
---@return boolean
function files.may_replace(path, pattern)
  if os.execute(("test -e %s && ! test -f %s"):format(files.quote(path), files.quote(path))) then
    return false
  end
  local file = io.open(path, "rb")
  local start = file and file:read(200)
  if file then
    file:close()
  end
  return not start or start:find(pattern) ~= nil
end

return files
