/* Text to statements. */
#include "runtime/text.h"

#if __STDC_HOSTED__
/* A byte takes at most four characters. */
#define MAX_STATEMENT (4 * TML_MAX_RECORD)

tml_parser tml_parser_of(tml_source *source) {
  return (tml_parser){.source = source};
}

void tml_parser_free(tml_parser *parser) {
  tml_sink_free(&parser->statement);
  tml_arena_free(&parser->arena);
}

tml_status tml_parser_blame(const tml_parser *parser, tml_error *error) {
  if (!error->line && (error->status == TML_INVALID || error->status == TML_TRUNCATED)) {
    error->line = parser->line ? parser->line : 1;
    error->column = 1;
  }
  return error->status;
}

/* Finds the next line, with its line feed if it has one, and leaves it in the source. */
static tml_status peek_line(tml_parser *parser, tml_bytes *line, tml_error *error) {
  for (size_t searched = 0;; searched = line->size) {
    tml_status status = tml_source_need(parser->source, searched + 1, error);
    *line = tml_source_window(parser->source);
    if (status == TML_TRUNCATED && parser->source->stop.status == TML_END)
      return TML_OK;
    if (status != TML_OK)
      return status;
    const uint8_t *feed =
        (const uint8_t *)memchr(line->data + searched, '\n', line->size - searched);
    if (feed)
      line->size = (size_t)(feed + 1 - line->data);
    if (parser->statement.size + line->size > MAX_STATEMENT)
      return tml_fail(error, TML_INVALID, 0, "the statement is longer than the limit of %zu bytes",
                      MAX_STATEMENT);
    if (feed)
      return TML_OK;
  }
}

static bool is_blank(uint8_t byte) {
  return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

static tml_bytes trim_line(tml_bytes line) {
  while (line.size && is_blank(line.data[line.size - 1]))
    line.size--;
  while (line.size && is_blank(line.data[0]))
    line = tml_bytes_of(line.data + 1, line.size - 1);
  return line;
}

static tml_status skip_byte_order_mark(tml_parser *parser, tml_bytes *line, tml_error *error) {
  if (tml_starts_with(*line, TML_TEXT("\xff\xfe")) || tml_starts_with(*line, TML_TEXT("\xfe\xff")))
    return tml_fail(error, TML_INVALID, 0, "the text is UTF-16; save it as UTF-8");
  if (tml_starts_with(*line, TML_TEXT("\xef\xbb\xbf"))) {
    parser->source->at += 3;
    *line = tml_bytes_of(line->data + 3, line->size - 3);
  }
  return TML_OK;
}

/* Copies a line and those indented below it. Every line of the copy ends in a line feed, and one
 * that means nothing is left empty, so that the lines can still be counted. */
static tml_status gather_statement(tml_parser *parser, tml_error *error) {
  for (size_t first_indent = 0;;) {
    tml_bytes line;
    tml_status status = peek_line(parser, &line, error);
    if (status == TML_OK && parser->lines_read == 0)
      status = skip_byte_order_mark(parser, &line, error);
    if (status != TML_OK)
      return status == TML_END && parser->statement.size ? TML_OK : status;

    tml_bytes words = trim_line(line);
    size_t indent = (size_t)(words.data - line.data);
    if (memchr(words.data, '\r', words.size)) {
      parser->line = parser->lines_read + 1;
      return tml_fail(error, TML_INVALID, 0,
                      "a line ends in a carriage return alone; save the text with LF or CRLF");
    }
    if (words.size && words.data[0] != '#') {
      if (!parser->statement.size) {
        first_indent = indent;
        parser->line = parser->lines_read + 1;
      } else if (indent <= first_indent) {
        return TML_OK;
      }
      parser->has_more_lines = indent > first_indent;
      tml_put(&parser->statement, tml_bytes_of(line.data, indent + words.size));
    }
    if (parser->statement.size)
      tml_put_char(&parser->statement, '\n');
    parser->source->at += line.size;
    parser->lines_read++;
  }
}

tml_status tml_parser_next(tml_parser *parser, tml_error *error) {
  parser->statement.size = 0;
  tml_arena_clear(&parser->arena);
  tml_status status = gather_statement(parser, error);
  if (parser->statement.failure)
    return tml_fail_no_memory(error);
  if (status != TML_OK)
    return status == TML_END ? status : tml_parser_blame(parser, error);

  const uint8_t *text = parser->statement.data;
  const uint8_t *feed = (const uint8_t *)memchr(text, '\n', parser->statement.size);
  parser->first_line = trim_line(tml_bytes_of(text, (size_t)(feed - text)));
  parser->name = tml_bytes_of(parser->first_line.data, 0);
  while (!is_blank(parser->name.data[parser->name.size]))
    parser->name.size++;
  return TML_OK;
}
#endif
