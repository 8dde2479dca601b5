//go:build ruleguard

// Package gorules has the project's own lint rules, which golangci-lint runs. They keep the code at one step to a line.
package gorules

import "github.com/quasilyte/go-ruleguard/dsl"

func effectInHeader(m dsl.Matcher) {
	m.Match(
		`if $step; $_ { $*_ }`, `if $step; $_ { $*_ } else { $*_ }`, `if $step; $_ { $*_ } else if $*_ { $*_ }`,
		`if $step; $_ { $*_ } else if $*_ { $*_ } else { $*_ }`, `switch $step; { $*_ }`, `switch $step; $_ { $*_ }`,
	).
		Where(!m["step"].Text.Matches(`^[\w, ]+:=`)).
		At(m["step"]).
		Report("put this step on a line of its own: a header only declares what its branches use")
}

func mapForIf(m dsl.Matcher) {
	m.Match(`map[bool]$_{$*_}[$_]`, `map[$_]$_{$*_}[$_]`).Report("use an if or a switch")
}

func severalSteps(m dsl.Matcher) {
	m.Match(`$*_ = $_, $_, $_, $_, $*_`, `$*_ := $_, $_, $_, $_, $*_`).Report("assign at most three values on a line")
	m.Match(
		`$*_ = $*_, $_($*_), $*_, $_($*_), $*_`, `$*_ := $*_, $_($*_), $*_, $_($*_), $*_`,
		`$*_ = $_, $*_, append($*_), $*_`, `$*_ = append($*_), $_, $*_`,
	).Report("one step to a line: give each call a line of its own")
}
