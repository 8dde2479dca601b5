package app_test

import (
	"errors"
	"fmt"
	"testing"

	"ccs/internal/app"
	"ccs/internal/catalog"
	"ccs/internal/config"
	"ccs/internal/export"
	. "ccs/internal/fixture"
	"ccs/internal/search"
)

func bundleTo(output string) app.ExportRequest {
	return app.ExportRequest{Options: export.Options{Format: export.Bundle}, Output: output}
}

func TestEachCallerHasItsOwnDirectory(t *testing.T) {
	m := newMachine(t)
	idByDir := map[string]string{}
	for _, dir := range []string{m.Dir("code/left"), m.Dir("code/right")} {
		idByDir[dir] = m.Full(dir, "Work").ID
	}
	for dir, id := range idByDir {
		caller := app.Caller{Dir: dir}
		s, err := m.Find(t.Context(), caller, app.Previous)
		Must(t, err)
		Equal(t, s.ID, id)

		filter, err := app.FilterRequest{Project: "."}.Parse(caller)
		Must(t, err)
		listing, err := m.List(t.Context(), app.ListRequest{Filter: filter})
		Must(t, err)
		Equal(t, listing.Total, 1)
		Equal(t, listing.Sessions[0].ID, id)

		change := m.changed(m.Move(t.Context(), caller, []string{id}, "../app", app.ChangeOptions{DryRun: true}))
		Equal(t, change.Sessions[0].After.Dir, m.project)
		Fails(t, failure(m.Move(t.Context(), app.Caller{}, []string{id}, "../app", app.ChangeOptions{})), "directory is unknown")
	}
}

func TestSenselessRequestsAreRefused(t *testing.T) {
	m := newMachine(t)
	id := m.Full(m.project, "Work").ID
	ctx := t.Context()
	refusals := map[string]error{
		"clean with no test": failure(m.Clean(ctx, app.CleanRule{}, app.ChangeOptions{})),
		"negative turn":      failure(m.Fork(ctx, app.Caller{}, app.ForkRequest{Ref: id, Turn: -1}, app.ChangeOptions{})),
		"negative limit":     failure(m.Import(ctx, catalog.Filter{}, -1, app.ChangeOptions{})),
		"empty query":        failure(m.Search(ctx, search.Query{Text: " ", Limit: 1})),
		"bad pattern":        failure(m.Search(ctx, search.Query{Text: "(", Regex: true, Limit: 1})),
		"bad date":           failure(app.FilterRequest{Since: "soon"}.Parse(app.Caller{})),
		"unknown setting":    failure(m.Set(ctx, app.SettingRequest{Key: "colour", Value: "red"}, app.ChangeOptions{})),
	}
	for name, err := range refusals {
		if !errors.As(err, new(*app.RequestError)) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestADryRunShowsTheLabelsThatWouldBe(t *testing.T) {
	m := newMachine(t)
	id := m.Full(m.project, "Work").ID
	m.tag(id, app.LabelChange{Add: []string{"old", "other"}})
	change := app.LabelChange{Add: []string{"new"}, Remove: []string{"old"}, Pin: new(true)}
	preview, err := m.Label(t.Context(), app.Caller{}, []string{id}, change, app.ChangeOptions{DryRun: true})
	Must(t, err)
	Equal(t, fmt.Sprint(preview[0].Tags, preview[0].Pinned), "[new other] true")
	Equal(t, m.tags(id), "[old other]")
	Equal(t, m.find(id).Pinned, false)
}

func TestASaveNamesTheSummariesThatTheSettingsWant(t *testing.T) {
	m := newMachine(t)
	id := m.Full(m.project, "Work").ID
	for setting, due := range map[string]int{"ai_summaries = false\n": 0, "ai_summaries = true\n": 1} {
		m.Write(config.File, setting)
		saved, err := m.Save(t.Context(), app.Caller{}, []string{id}, "", app.ChangeOptions{})
		Must(t, err)
		Equal(t, len(saved.SummariesDue), due)
	}
}
