// Parses a JSON trace with simdjson, and does no more with it than count its events.
#include <iostream>
#include <simdjson.h>

int main(int argc, char **argv) {
  simdjson::dom::parser parser;
  simdjson::dom::array events = parser.load(argv[argc - 1])["traceEvents"];
  std::cout << events.size() << '\n';
}
