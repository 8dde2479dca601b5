package tui

import (
	"slices"

	"ccs/sessions"
)

// altering returns the choice as it is if some of the sessions can be altered, and otherwise one that says why none can.
func (c choice) altering(list []*sessions.Session, alteration sessions.Alteration) choice {
	if _, err := sessions.AllowSome(list, alteration); err != nil {
		c.refused = true
		c.do = func() effect { return effect{err: err} }
	}
	return c
}

// available leaves out the choices that would be refused.
func available(choices []choice) []choice {
	return slices.DeleteFunc(choices, func(c choice) bool { return c.refused })
}

// withLeftOut adds to a notice which read-only sessions were left out, if any.
func withLeftOut(notice, leftOut string) string {
	if leftOut == "" {
		return notice
	}
	return notice + "; " + leftOut
}
