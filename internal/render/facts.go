package render

import (
	"fmt"
	"strings"
	"time"

	"ccs/internal/anypath"
	"ccs/internal/text"
	"ccs/sessions"
)

// Field is one printable fact.
type Field struct{ Name, Value string }

// Facts lists what every view of a session says about it. With a zero now, as in an export,
// it leaves out what would soon be out of date.
func Facts(s *sessions.Session, now time.Time) (fields []Field) {
	add := func(name, value string) {
		if value != "" {
			fields = append(fields, Field{Name: name, Value: Line(value)})
		}
	}
	if need := Need(s); !now.IsZero() {
		add(need.Name, need.Value)
	}
	add("Agent", s.OtherAgent())
	add("Directory", Path(s.Dir))
	add("Came from", s.Machine)
	add("Branch", s.Facts.Branch)
	add("Repo", s.Repo)
	if s.Worktree != "" {
		add("Worktree", Path(s.Worktree))
	}
	if !now.IsZero() {
		add("tmux", tmuxPlace(s))
	}
	add("Started", Date(s.StartedAt()))
	if now.IsZero() {
		add("Active", Duration(s.Duration())+", until "+Date(s.LastActiveAt))
	} else {
		add("Active", Duration(s.Duration())+", last "+Ago(s.LastActiveAt, now))
	}
	add("Size", fmt.Sprintf("%s, %s, %s", Count(s.Facts.Records, "entry"), Count(s.Facts.Prompts, "prompt"), Size(s.Bytes)))
	if t := s.Tokens; t.Total() > 0 {
		add("Tokens", fmt.Sprintf("%s in, %s out, %s cached", Compact(t.Input), Compact(t.Output), Compact(t.CacheRead+t.CacheWrite)))
	}
	if use := s.Context; use.IsKnown() && !now.IsZero() {
		add("Context", fmt.Sprintf("%d%% full, %s of %s tokens", use.Percent(), Compact(use.Tokens), Compact(use.Window)))
	}
	add("Tags", strings.Join(s.Tags, ", "))
	add("ID", s.ID)
	add("Went on as", s.ContinuedIn)
	fields = append(fields, CarryLinks(s)...)
	if s.Facts.Damaged > 0 {
		add("Damage", Count(s.Facts.Damaged, "unreadable line")+", kept as found")
	}
	add("Problem", s.Problem)
	return fields
}

// CarryLinks names the session of which this one is a copy, and the copies of this one.
func CarryLinks(s *sessions.Session) (fields []Field) {
	if s.CarriedFrom.ID != "" {
		fields = append(fields, Field{Name: "Copy of", Value: Line(s.CarriedFrom.String())})
	}
	for _, link := range s.CarriedTo {
		fields = append(fields, Field{Name: "Copied to", Value: Line(link.String())})
	}
	return fields
}

// tmuxPlace says where in tmux a session runs or last ran, if that is known.
func tmuxPlace(s *sessions.Session) string {
	switch {
	case s.Running != nil && s.Running.Tmux != "":
		return s.Running.Tmux
	case s.TmuxPane != "":
		return "last in pane " + s.TmuxPane
	}
	return ""
}

// Fields lays facts out in two columns. Long values are left to the terminal, so they can be copied.
func (t *Theme) Fields(fields []Field) (lines []string) {
	indent := 0
	for _, field := range fields {
		indent = max(indent, len(field.Name)+1)
	}
	for _, field := range fields {
		lines = append(lines, t.Muted.Render(Fit(field.Name, indent+1))+field.Value)
	}
	return lines
}

// Argument is what a folded tool call shows, with a path made relative to the session's directory.
func Argument(argument, dir string) string {
	if tail, inside := anypath.Within(dir, argument); inside && tail != "" {
		argument = tail
	}
	const longest = 300
	return Line(text.OneLine(argument, longest))
}
