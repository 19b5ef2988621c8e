#!/usr/bin/env bash
# Follows the pages that a newcomer would type from, and compares what is printed.
# shellcheck source=tests/support/script.sh
source tests/support/script.sh
# shellcheck source=tests/support/pages.sh
source tests/support/pages.sh
PATH=$root/gen:$PATH

test_the_tutorial() {
  follow_page "$root/docs/guides/tutorial.md"
}

test_following_a_slow_request() {
  cp "$root"/tests/fixtures/go/prices/*.trace .
  follow_page "$root/docs/guides/slow-request.md"
}

run_tests
