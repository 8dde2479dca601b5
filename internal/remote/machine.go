package remote

import (
	"cmp"
	"os"
	"strings"

	"ccs/internal/text"
)

// machineName is what other machines call this one: its host name, without the domain.
func machineName() string {
	host, _ := os.Hostname() // Without one, they say "another machine".
	name, _, _ := strings.Cut(host, ".")
	return name
}

// sourceOf names the machine on which the session id began, which the arrival brings here for the first time.
func (a arrival) sourceOf(id string) string {
	const longest = 64
	name := cmp.Or(a.Notes.Machine, a.Machine)
	if a.isForkedAs(id) { // The fork is the line that the sender added.
		name = a.Machine
	}
	return cmp.Or(text.OneLine(name, longest), "another machine") // Release 0.1.0 sends no name.
}
