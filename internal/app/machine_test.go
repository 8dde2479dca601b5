package app_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"ccs/demo"
	"ccs/internal/app"
	"ccs/internal/export"
	. "ccs/internal/fixture"
	"ccs/sessions"
)

// machine is a home of its own, with the same project as the others at another path.
type machine struct {
	*World
	*app.App
	t       *testing.T
	project string
}

var turns uint64 = 1000

func newMachine(t *testing.T) *machine {
	w := New(t)
	m := &machine{World: w, App: app.New(w.Home), t: t, project: w.Dir("code/app")}
	t.Cleanup(m.Close)
	return m
}

func (m *machine) sessions() []*sessions.Session {
	m.t.Helper()
	snapshot, err := m.Sessions(m.t.Context(), nil)
	Must(m.t, err)
	Equal(m.t, len(snapshot.Problems), 0)
	return snapshot.Sessions
}

func (m *machine) find(id string) *sessions.Session {
	m.t.Helper()
	s, err := m.Find(m.t.Context(), app.Caller{}, id)
	Must(m.t, err)
	return s
}

// say goes on with a session here, as a resume would.
func (m *machine) say(id, words string) {
	m.t.Helper()
	s := m.find(id)
	if s.Origin == sessions.Archived {
		if s.Dir != m.project {
			_, err := m.Rehome(m.t.Context(), app.Caller{}, s, m.project, app.ChangeOptions{})
			Must(m.t, err)
		}
		_, err := m.Restore(m.t.Context(), app.Caller{}, id, app.ChangeOptions{})
		Must(m.t, err)
	}
	turns++
	more := demo.New(turns, m.project, s.LastActiveAt.Add(1e9))
	more.ID = id
	m.Append(m.find(id).Transcript(), string(more.Prompt(words).Reply("Yes.").Bytes()))
}

// text is all of a session, as a reader sees it.
func (m *machine) text(id string) string {
	m.t.Helper()
	var text strings.Builder
	request := app.ExportRequest{Options: export.Options{Full: true}, Stream: &text}
	_, err := m.Export(m.t.Context(), app.Caller{}, []string{id}, request, app.ChangeOptions{})
	Must(m.t, err)
	return text.String()
}

// holding lists the sessions that have some words.
func (m *machine) holding(words string) (ids []string) {
	for _, s := range m.sessions() {
		if strings.Contains(m.text(s.ID), words) {
			ids = append(ids, s.ID)
		}
	}
	return ids
}

func (m *machine) tag(id string, labels app.LabelChange) {
	_, err := m.Label(m.t.Context(), app.Caller{}, []string{id}, labels, app.ChangeOptions{})
	Must(m.t, err)
}

func (m *machine) tags(id string) string {
	return fmt.Sprint(slices.DeleteFunc(slices.Clone(m.find(id).Tags), sessions.IsOwnTag))
}

func (m *machine) healthy() {
	m.t.Helper()
	report, err := m.Examine(m.t.Context())
	Must(m.t, err)
	for _, f := range report.Findings {
		m.t.Error(f.Problem)
	}
}
