package mover_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ccs/internal/archive"
	. "ccs/internal/fixture"
	"ccs/mover"
	"ccs/sessions"
	"ccs/sessions/claude"
	"ccs/sessions/codex"
)

func TestNoPlanAndNoSaveTakesAReadOnlySession(t *testing.T) {
	w := New(t)
	engine := mover.New(w.Home)
	s := &sessions.Session{ID: "01a2d73a-4362-77c0-8bc3-e753fdedea88", Format: codex.Agent, Facts: &sessions.Facts{}}
	list := []*sessions.Session{s}
	for name, planner := range map[string]mover.Planner{
		"move":    func(p *mover.Plan) error { return p.Move(list, w.Root) },
		"delete":  func(p *mover.Plan) error { return p.Delete(list, list) },
		"rename":  func(p *mover.Plan) error { return p.Rename(s, "Other") },
		"fork":    func(p *mover.Plan) error { return p.Fork(s, mover.Fork{}) },
		"repair":  func(p *mover.Plan) error { return p.Repair(s, claude.Damage{}) },
		"restore": func(p *mover.Plan) error { return p.Unarchive(s) },
	} {
		if _, err := engine.Run(t.Context(), planner); !errors.As(err, new(*sessions.ReadOnlyError)) {
			t.Errorf("%s gives %v", name, err)
		}
	}
	_, err := engine.Archive().Save(t.Context(), list, archive.Request{})
	Equal(t, errors.As(err, new(*sessions.ReadOnlyError)), true)
}

func TestAScrubDoesNotFollowALinkIntoAnotherAgentsDataDir(t *testing.T) {
	w := New(t)
	added := w.AddOtherAgents(w.Root, w.Dir("sea"))
	rollout := filepath.Join(w.Root, ".codex", added.Codex.Path())
	link := filepath.Join(w.Dir("data/projects/-sea"), added.Codex.ID+".jsonl")
	if err := os.Symlink(rollout, link); err != nil {
		t.Skip("no symlinks here")
	}
	_, err := mover.New(w.Home).Run(t.Context(), func(p *mover.Plan) error {
		_, err := p.Scrub([]string{SharedSecret}, nil)
		return err
	})
	if err == nil || !strings.Contains(err.Error(), "is in Codex's data dir") {
		t.Fatalf("got %v", err)
	}
	content, err := os.ReadFile(rollout)
	Must(t, err)
	Equal(t, string(content), added.Codex.String())
}
