package tui

import "ccs/sessions"

// scope says which sessions the list shows. One key goes through the scopes in turn.
type scope int

const (
	// usualScope leaves out the sessions that are hidden by default, unless a search finds them.
	usualScope scope = iota
	fullScope
	// narrowScope also leaves out the sessions that a program ran, and the lost ones.
	narrowScope
	scopeCount
)

// name is how the scope is stored.
func (c scope) name() string { return [...]string{"usual", "all", "typed"}[c] }

// parseScope gives the usual scope for a name that it does not know.
func parseScope(name string) scope {
	for c := range scopeCount {
		if c.name() == name {
			return c
		}
	}
	return usualScope
}

func (c scope) includes(s *sessions.Session, isSearch bool) bool {
	switch c {
	case fullScope:
		return true
	case narrowScope:
		return !s.HiddenByDefault() && !s.Facts.SDK && !s.IsLost()
	default:
		return isSearch || !s.HiddenByDefault()
	}
}

// label is what the list's border says of the scope. The usual one needs no words.
func (c scope) label() string {
	switch c {
	case fullScope:
		return "empty shown"
	case narrowScope:
		return "sdk and lost hidden"
	default:
		return ""
	}
}
