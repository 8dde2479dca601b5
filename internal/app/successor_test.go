package app_test

import (
	"strings"
	"testing"

	"ccs/demo"
	"ccs/internal/app"
	. "ccs/internal/fixture"
)

// listedTitles joins the titles of a list, newest first.
func (m *machine) listedTitles(request app.ListRequest) string {
	listing, err := m.List(m.t.Context(), request)
	Must(m.t, err)
	var titles []string
	for _, s := range listing.Sessions {
		titles = append(titles, s.Title)
	}
	return strings.Join(titles, ", ")
}

func (m *machine) titled(title string) *demo.Transcript {
	return m.Session(m.project).Prompt("Work on it").Reply("Done").Title(title)
}

func (m *machine) successorOf(id string) string {
	successor, err := m.Successor(m.t.Context(), m.find(id))
	Must(m.t, err)
	return successor.Title
}

func TestASessionLeadsToTheLastSuccessorThatIsLeft(t *testing.T) {
	m := newMachine(t)
	first := m.titled("First")
	second := m.titled("Second")
	third := m.titled("Third")
	m.Add(first.ContinuedIn(second.ID))
	m.Add(second.ContinuedIn(third.ID))
	m.Add(third)
	Equal(t, m.find(first.ID).ContinuedIn, third.ID)
	Equal(t, m.listedTitles(app.ListRequest{}), "Third")
	Equal(t, m.listedTitles(app.ListRequest{WithHidden: true}), "Third, Second, First")

	m.Sweep(third.ID)
	Equal(t, m.successorOf(first.ID), "Second")
	Equal(t, m.listedTitles(app.ListRequest{}), "Second")

	// The plain list has no archived sessions, so it must keep the one that leads there.
	_, err := m.Save(t.Context(), app.Caller{}, []string{second.ID}, "", app.ChangeOptions{})
	Must(t, err)
	m.Sweep(second.ID)
	Equal(t, m.successorOf(first.ID), "Second")
	Equal(t, m.listedTitles(app.ListRequest{}), "First")
}

func TestALoopOfSuccessorsHidesNoneOfItsSessions(t *testing.T) {
	m := newMachine(t)
	outside := m.titled("Outside")
	one := m.titled("One")
	other := m.titled("Other")
	m.Add(outside.ContinuedIn(one.ID))
	m.Add(one.ContinuedIn(other.ID))
	m.Add(other.ContinuedIn(one.ID))
	Equal(t, m.successorOf(outside.ID), "One")
	Equal(t, m.successorOf(other.ID), "Other")
	Equal(t, m.listedTitles(app.ListRequest{}), "Other, One")
}

func TestAForkOfAContinuedSessionStandsAlone(t *testing.T) {
	m := newMachine(t)
	old := m.titled("Old")
	m.Add(old.ContinuedIn(m.Add(m.titled("New")).ID))
	change := m.changed(m.Fork(t.Context(), app.Caller{}, app.ForkRequest{Ref: old.ID}, app.ChangeOptions{}))
	Equal(t, m.find(change.Sessions[0].ID).ContinuedIn, "")
}

func TestEmptySessionsTakeNoRowUnlessRunningOrPinned(t *testing.T) {
	m := newMachine(t)
	m.Add(m.titled("Work"))
	empty := func(title string) string {
		s := m.Session(m.project).Title(title)
		return m.Add(s.Record("system", `"subtype":"informational"`)).ID
	}
	m.Register(empty("Running"), "")
	m.tag(empty("Pinned"), app.LabelChange{Pin: new(true)})
	empty("Idle")
	Equal(t, m.listedTitles(app.ListRequest{}), "Pinned, Running, Work")
	Equal(t, m.find("0").Title, "Pinned")
	Equal(t, m.listedTitles(app.ListRequest{WithHidden: true}), "Idle, Pinned, Running, Work")
	Equal(t, app.CleanRule{Empty: true}.Pick(m.sessions())[0].Title, "Idle")
}
