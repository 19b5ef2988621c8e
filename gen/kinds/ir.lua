---@meta
-- The intermediate form of a format's events.
--
-- An event has a *kind*, the members that all events share, and the members of its kind's *detail*.
-- A *row* joins one record to one kind by *equations*, each of which gives one member a source.
-- `lift` reads them from source to member, and `lower` from member to source.

---@class Kinds
---@field name string C names start with tml_NAME_.
---@field at Place
---@field doc string?
---@field frame Unit The frame whose records carry events.
---@field strings string? The table of strings.
---@field stacks string? The table of stacks.
---@field quick boolean? Its simple records get inline decoders too.
---@field context Member[]
---@field shared Member[] The time, the context, and those that the spec adds.
---@field facts Member[]
---@field choices Choice[]
---@field details Detail[] Each after those that it lists.
---@field kinds EventKind[]
---@field rows Row[] In the spec's order.
---@field rows_of table<Variant, Row[]>

---@class Choice
---@field name string
---@field at Place
---@field doc string?
---@field prefix string? Its constants' second word.
---@field options Option[]
---@field named table<string, Option>

---@class Option
---@field name string
---@field at Place
---@field doc string?
---@field label string
---@field also string[] Other names that it has in wire enums.

---@class Detail
---@field name string
---@field at Place
---@field doc string?
---@field members Member[]
---@field is_listed boolean?
---@field is_in_event boolean?

---@class Member
---@field name string
---@field at Place
---@field doc string?
---@field type string A key of gen/kinds/types.lua.
---@field detail Detail? Nil for a shared member and a fact.
---@field choice Choice?
---@field item Detail? For a list.
---@field enum Enum?
---@field index string? For a fact that is an id in this table.
---@field max integer?
---@field is_given boolean? The time or context: the caller of `lift` sets it, unless a row does.
---@field aside boolean? No row carries it, and it is never compared.

---@class EventKind: Option
---@field detail Detail?
---@field has_rows boolean False for a kind that hand-written code makes from several records.
---@field rows Row[] The preferred first.

---@class Row
---@field at Place
---@field record Variant
---@field kind EventKind
---@field equations Equation[] Shared members first, and then in the order of declaration.
---@field bound table<Member, Equation>
---@field given RowTest[] Of yes-or-no facts.
---@field where RowTest[] Of wire fields.
---@field wire_fields Field[] Those that its equations and tests use.
---@field needs Member[] The context that its record must have.
---@field stateless boolean?
---@field quick boolean?
---@field yields_to string[] Records whose rows go first.
---@field is_alias boolean? Only an event's origin chooses it.

---@class RowTest
---@field fact Member?
---@field field Field?
---@field value any
---@field name string? The value's name in an enum.

---@class Equation
---@field member Member
---@field how "wire"|"nonzero"|"memo"|"ctx"|"constant"|"attributes"
---@field source Field|Member|nil A wire field, a fact or a context member.
---@field value any A constant: an Option, an integer or a boolean.
---@field name string? An enum constant's name, or an attribute's.
---@field items Equation[]? For attributes.
---@field optional boolean? The attributes may be omitted altogether, and are then zeros.
---@field options table<string, Option>? For a choice on the wire: by each name of the wire enum.

-- An option for each choice member of a kind.
---@alias Case table<Member, Option>
