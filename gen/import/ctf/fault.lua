-- Abandons an import, for a fault on a line of the metadata. init.lua catches this.
---@param line integer 0 for the file as a whole.
---@param message string
---@param ... any What the message's format takes.
---@return any # It never returns, so it may stand for any value.
local function fault(line, message, ...)
  error({ line = line, message = message:format(...) })
end

return fault
