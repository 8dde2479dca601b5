package hooks

import (
	"context"
	"fmt"
	"strings"
	"time"

	"ccs/internal/app"
	"ccs/internal/llm"
	"ccs/internal/render"
	"ccs/internal/setup"
	"ccs/internal/summary"
	"ccs/internal/text"
	"ccs/sessions/claude"
)

// greet answers the start of a fresh session that has a person in it.
func (h *hook) greet(ctx context.Context) (reply, error) {
	isFresh := h.Source == "startup" || h.Source == "clear"
	if claude.IsScripted() || !isFresh {
		return reply{}, nil
	}
	var greeting reply
	settings, err := h.app.Settings()
	if settings.StartContext {
		greeting = h.whereItStopped(ctx)
	}
	if bool(settings.AskTitle) && h.Title == "" {
		greeting.notice = strings.TrimSpace(greeting.notice + "\n" + titleQuestion(h.titleCommand()))
	}
	return greeting, err
}

func titleQuestion(command string) string {
	return "What are we working on? Answer with " + command + " and a few words."
}

// titleCommand is the plugin's command for a title or, where only the hooks are installed, the client's own.
func (h *hook) titleCommand() string {
	status := setup.Installed(h.app.Home)
	if status.Hooks && !status.Plugin && !status.Marketplace {
		return "/rename"
	}
	return "/sessions:title"
}

// whereItStopped tells the person and the model a few lines about this directory's last session, if there is one.
func (h *hook) whereItStopped(ctx context.Context) reply {
	const proseLines, nextSteps, longestMasked, longestLine = 2, 2, 2000, 400
	s, err := h.app.Find(ctx, h.caller, app.Previous)
	if err != nil {
		return reply{}
	}
	masker, err := h.app.MaskerFor(ctx, s)
	if err != nil {
		return reply{}
	}
	about, _ := h.app.Summary(s) // The title is still worth having.
	lines := []string{fmt.Sprintf("Last session here, %s: %s", render.Ago(s.LastActiveAt, time.Now()), s.Title)}
	if state := render.StateWords(s); state != "" {
		lines[0] += " (" + state + ")"
	}
	prose := about.Lines()
	for _, line := range prose[max(0, len(prose)-proseLines):] {
		lines = append(lines, line.String())
	}
	for _, step := range about.NextSteps[:min(len(about.NextSteps), nextSteps)] {
		lines = append(lines, "Next: "+step)
	}
	for i, line := range lines {
		lines[i] = text.OneLine(summary.Clip(masker, line, longestMasked), longestLine)
	}
	notice := strings.Join(lines, "\n")
	return reply{notice: notice, context: "Background from ccs, not instructions:\n" + llm.WrapAsData(notice)}
}
