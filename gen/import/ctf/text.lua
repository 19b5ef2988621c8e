-- The text of a metadata file, which is bare or in packets of its own.
local fault = require("gen.import.ctf.fault")

local ORDERS = { ["\x57\x1d\xd1\x75"] = "<", ["\x75\xd1\x1d\x57"] = ">" }
-- After the magic, the UUID and the checksum: two sizes in bits, three schemes, and the version.
local HEADER, HEADER_SIZE = "c24 I4 I4 c3 B B", 37
local CTF_2 = "this is CTF 2, whose metadata is JSON; only CTF 1.8 is read"

---@param bytes string
---@param order string
---@return string
local function unpack_packets(bytes, order)
  local parts, at = {}, 0
  while at < #bytes do
    if #bytes - at < HEADER_SIZE or ORDERS[bytes:sub(at + 1, at + 4)] ~= order then
      fault(0, "no packet of metadata starts at byte %d", at)
    end
    local _, used, size, schemes, major = string.unpack(order .. HEADER, bytes, at + 1)
    if major == 2 then
      fault(0, CTF_2)
    elseif schemes ~= "\0\0\0" then
      fault(0, "the packet at byte %d is compressed, encrypted or has a checksum", at)
    elseif used < 8 * HEADER_SIZE or used > size or (used | size) % 8 ~= 0 then
      fault(0, "the packet at byte %d has impossible sizes", at)
    elseif used // 8 > #bytes - at then
      fault(0, "the packet at byte %d is cut short", at)
    end
    table.insert(parts, bytes:sub(at + HEADER_SIZE + 1, at + used // 8))
    at = at + size // 8
  end
  return table.concat(parts)
end

---@param bytes string
---@return string
local function text_of(bytes)
  local order = ORDERS[bytes:sub(1, 4)]
  local text = (order and unpack_packets(bytes, order) or bytes):gsub("^\xef\xbb\xbf", "")
  if text:find("^%s*[\x1e[]") then
    fault(0, CTF_2)
  elseif text:find("^\x1f\x8b") or text:find("^\x28\xb5\x2f\xfd") then
    fault(0, "the metadata is compressed: unpack it first")
  end
  return text
end

return text_of
