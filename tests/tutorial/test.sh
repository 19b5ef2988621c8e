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

test_using_a_spec() {
  follow_page "$root/docs/guides/using-a-spec.md"
}

test_following_a_slow_request() {
  cp "$root"/tests/fixtures/go/prices/*.trace .
  follow_page "$root/docs/guides/slow-request.md"
}

test_links_lead_somewhere_and_the_readme_lists_every_page() {
  local page link
  for page in "$root"/README.md "$root"/docs/*.md "$root"/docs/*/*.md; do
    [[ $page == "$root/README.md" ]] || grep -qF "(${page#"$root"/})" "$root/README.md" || echo "$page is not in the README"
    { grep -oE '\]\([^):]+\)' "$page" || true; } | sed -E 's/^..(.*).$/\1/' | while IFS='#' read -r link heading; do
      link=${link:+${page%/*}/$link}
      [[ -e ${link:-$page} ]] || echo "$page links to $link"
      [[ -z $heading ]] || grep -qixE "#+ \`?${heading//-/[^a-z0-9]+}\`?" "${link:-$page}" || echo "$page links to $link#$heading"
    done
  done >broken
  ! grep . broken
}

run_tests
