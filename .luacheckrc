std = "lua54"
max_line_length = 120

-- A spec is data: its words are the spec language's, which the generator checks.
for _, pattern in ipairs({ "spec/**", "tests/**/specs/**", "docs/**", "tests/promises/frozen/**" }) do
  files[pattern] = { ignore = { "113" } }
end
