// Package agents is the one list of the agents whose sessions ccs knows.
package agents

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"ccs/sessions"
	"ccs/sessions/claude"
	"ccs/sessions/codex"
	"ccs/sessions/gemini"
)

// Others returns the agents beside Claude Code. The catalog's cache knows them by their order, so a new one goes last.
func Others() []sessions.Agent { return []sessions.Agent{codex.Agent, gemini.Agent} }

// All returns every agent's format, Claude Code's first.
func All() []sessions.Format {
	all := []sessions.Format{claude.Format}
	for _, agent := range Others() {
		all = append(all, agent)
	}
	return all
}

// Set is some of the agents. The zero value has none.
type Set uint8

// Claude has Claude Code alone.
const Claude Set = 1

// allName stands for every agent.
const allName = "all"

// Of returns the set that has one agent alone.
func Of(format sessions.Format) Set {
	if i := slices.Index(All(), format); i >= 0 {
		return 1 << i
	}
	return 0
}

// Every returns the set of all agents.
func Every() Set { return 1<<len(All()) - 1 }

// Has reports whether an agent is in the set.
func (s Set) Has(format sessions.Format) bool { return s&Of(format) != 0 }

// Formats lists the agents in the set.
func (s Set) Formats() []sessions.Format {
	return slices.DeleteFunc(All(), func(format sessions.Format) bool { return !s.Has(format) })
}

// Names lists the names of the agents in the set.
func (s Set) Names() (names []string) {
	for _, format := range s.Formats() {
		names = append(names, format.Name())
	}
	return names
}

// String gives the set as Parse takes it.
func (s Set) String() string {
	if s == Every() && s != Claude {
		return allName
	}
	return strings.Join(s.Names(), ",")
}

// Choices lists the words that Parse takes.
func Choices() []string { return append(Every().Names(), allName) }

// Parse reads names in any letter case, with commas or spaces between them. It also takes a list as TOML or Go prints it.
func Parse(typed string) (set Set, err error) {
	isSeparator := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`,+[]"'`, r) }
	for _, name := range strings.FieldsFunc(typed, isSeparator) {
		i := slices.IndexFunc(All(), func(format sessions.Format) bool { return strings.EqualFold(format.Name(), name) })
		switch {
		case strings.EqualFold(name, allName):
			set |= Every()
		case i >= 0:
			set |= 1 << i
		default:
			return 0, fmt.Errorf("%q is not an agent; give one or more of: %s", name, strings.Join(Choices(), ", "))
		}
	}
	if set == 0 {
		return 0, fmt.Errorf("no agent is named; give one or more of: %s", strings.Join(Choices(), ", "))
	}
	return set, nil
}
