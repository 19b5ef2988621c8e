-- Plants bugs in a generated C file, each behind a switch, so that one program holds them all.
-- usage: lua5.4 mutate.lua LIST FILE.c... Rewrites the files, and lists the mutants, one to a line.

local OPERATORS = {}
for operator in ("-> ++ -- << >> <= >= == != && || += -= |= &="):gmatch("%S+") do
  OPERATORS[operator] = true
end
local CLOSERS = { ["("] = ")", ["["] = "]", ["{"] = "}" }

-- Tokens, with those between brackets nested under the opening one. Each keeps the space before it.
local function parse(text)
  local at, line = 1, 1
  local function take(pattern)
    local piece = text:match(pattern, at)
    at = at + #(piece or "")
    line = line + select(2, (piece or ""):gsub("\n", ""))
    return piece
  end
  local function group(closer)
    local list = {}
    while true do
      local space = ""
      repeat
        local piece = take("^%s+") or take("^/%*.-%*/") or take("^#[^\n]*")
        space = space .. (piece or "")
      until not piece
      local token = { space = space, line = line }
      token.text = take('^""')
        or take('^".-[^\\]"')
        or take("^UINT64_C%b()")
        or take("^%d[%w.]*")
        or take("^[%w_]+")
        or take(OPERATORS[text:sub(at, at + 1)] and "^.." or "^.")
      if token.text == closer then
        list.ending = space .. (closer or "")
        return list
      end
      token.inside = CLOSERS[token.text] and group(CLOSERS[token.text])
      table.insert(list, token)
    end
  end
  return group(nil)
end

local function plain(list, first, last)
  local parts = {}
  for i = first or 1, last or #list do
    local token = list[i]
    table.insert(parts, token.space .. token.text)
    parts[#parts + 1] = token.inside and plain(token.inside) .. token.inside.ending
  end
  return table.concat(parts)
end

local mutants, file = {}, nil

-- The C test that this mutant is the one that runs.
local function switch(what, list, first, last)
  local code = plain(list, first, last):gsub("/%*.-%*/", ""):gsub("%s+", " "):sub(1, 110)
  table.insert(
    mutants,
    ("%s:%d: %s:%s"):format(file, list[first].line, what, code:gsub("^ ?", " "))
  )
  return ("is_mutant(%d)"):format(#mutants - 1)
end

-- These only word a message, which no test reads.
local function is_wording(name)
  return name and (name.text:find("^tml_.*reject$") or name.text == "tml_refuse")
end

local BOUNDARIES = { ["<"] = "", [">="] = "", [">"] = "-", ["<="] = "-" }
local expression

local function operand(list, first, last)
  local parts = {}
  for i = first, last do
    local token, text = list[i], list[i].text
    local order = text:match("^tml_read_u[136]%d(b?e?)$")
    if token.inside and not is_wording(list[i - 1]) then
      text = text .. expression(token.inside, 1, #token.inside) .. token.inside.ending
    elseif token.inside then
      text = plain(list, i, i)
    elseif text:find("^%d") or text:find("^UINT64_C") then
      local more = switch(text .. " is one more", list, first, last)
      local less = text ~= "0" and switch(text .. " is one less", list, first, last) or "0"
      text = ("(%s + %s - %s)"):format(text, more, less)
    elseif text == "true" or text == "false" then
      text = ("(%s != %s)"):format(text, switch(text .. " is negated", list, first, last))
    elseif BOUNDARIES[text] then
      local test = switch("the boundary of " .. text .. " moves", list, first, last)
      text = ("%s %s%s +"):format(text, BOUNDARIES[text], test)
    elseif order then
      local other = order == "" and text .. "be" or text:sub(1, -3)
      text = ("(%s ? %s : %s)"):format(switch("other byte order", list, first, last), other, text)
    end
    table.insert(parts, token.space .. text)
  end
  return table.concat(parts)
end

-- Splits at the loosest operator. An operand of && or || is dropped by making it neutral.
function expression(list, first, last)
  for _, level in ipairs({ "^[,;]$", "^[-+|&]?=$", "^[?:]$", "^||$", "^&&$" }) do
    local cuts = {}
    for i = first, last do
      cuts[#cuts + 1] = list[i].text:find(level) and i or nil
    end
    if #cuts > 0 then
      local parts, neutral = {}, ({ ["^||$"] = 0, ["^&&$"] = 1 })[level]
      for n = 1, #cuts + 1 do
        local from, to = (cuts[n - 1] or first - 1) + 1, (cuts[n] or last + 1) - 1
        local text = expression(list, from, to)
        if neutral then
          text = ("(%s ? %d : !!(%s))"):format(switch("dropped", list, from, to), neutral, text)
        end
        parts[n] = text .. (cuts[n] and plain(list, cuts[n], cuts[n]) or "")
      end
      return table.concat(parts)
    end
  end
  return operand(list, first, last)
end

local function is_declaration(list, at)
  local second = list[at + 1].text
  return list[at].text:find("^[%a_]") and (second:find("^[%a_]") or second == "*")
end

local block

-- Gives the statement at `at`, and where the next one starts.
local function statement(list, at, is_guarded)
  local token, word = list[at], list[at].text
  if word == "{" then
    return token.space .. "{" .. block(token.inside), at + 1
  elseif word == "do" then
    local body, after = statement(list, at + 1, false)
    return ("%s%s {%s}"):format(token.space, word, body), after
  elseif word == "if" or word == "while" or word == "for" or word == "switch" then
    local inside = list[at + 1].inside
    local head = word == "for" and plain(inside) or expression(inside, 1, #inside)
    if word == "if" or word == "while" then
      head = ("!!(%s) != %s"):format(head, switch("negated", list, at, at + 1))
    end
    local body, after = statement(list, at + 2, word == "if")
    body = body == ";" and body or "{" .. body .. "}"
    if word == "if" and list[after] and list[after].text == "else" then
      local otherwise
      otherwise, after = statement(list, after + 1, true)
      body = ("%s else {%s}"):format(body, otherwise)
    end
    return ("%s%s (%s)%s"):format(token.space, word, head, body), after
  end
  local last = at
  while list[last].text ~= ((word == "case" or word == "default") and ":" or ";") do
    last = last + 1
  end
  if word == ";" or list[last].text == ":" or plain(list, at, at) == token.space .. "(void)" then
    return plain(list, at, last), last + 1
  end
  local is_jump = word == "return" or word == "break" or word == "continue"
  local declares = not is_jump and is_declaration(list, at)
  local from = is_jump and at + 1 or at
  for i = last, declares and at or last + 1, -1 do
    from = (i == last or list[i].text == "=") and i or from
  end
  local text = plain(list, at, from - 1)
    .. (word == "static" and plain(list, from, last - 1) or expression(list, from, last - 1))
    .. ";"
  if declares or is_jump and not is_guarded then
    return text, last + 1
  end
  return (" if (!%s) {%s}"):format(switch("deleted", list, at, last), text), last + 1
end

function block(list)
  local parts, at = {}, 1
  while list[at] do
    parts[#parts + 1], at = statement(list, at, false)
  end
  return table.concat(parts) .. list.ending
end

for i = 2, #arg do
  file = arg[i]:match("[^/]*$")
  local list, parts = parse(assert(io.open(arg[i])):read("a")), { "int is_mutant(unsigned n);\n" }
  for at, token in ipairs(list) do
    local is_body = token.text == "{" and list[at - 1].text == "("
    table.insert(parts, is_body and statement(list, at, false) or plain(list, at, at))
  end
  assert(assert(io.open(arg[i], "w")):write(table.concat(parts), list.ending)):close()
end
assert(assert(io.open(arg[1], "w")):write(table.concat(mutants, "\n"), "\n")):close()
