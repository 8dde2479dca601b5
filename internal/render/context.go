package render

import (
	"fmt"
	"strings"

	"charm.land/lipgloss/v2"

	"ccs/sessions"
)

// ContextPercent says how full a context is, as "45%". It is empty if that is not known.
func (t *Theme) ContextPercent(use sessions.ContextUse) string {
	if !use.IsKnown() {
		return ""
	}
	return t.contextStyle(use).Render(fmt.Sprintf("%d%%", use.Percent()))
}

// ContextGauge is ContextPercent with a label and a bar.
func (t *Theme) ContextGauge(use sessions.ContextUse) string {
	const cells = 5
	if !use.IsKnown() {
		return ""
	}
	filled := (use.Percent()*cells + 50) / 100
	bar := t.contextStyle(use).Render(strings.Repeat("▰", filled) + strings.Repeat("▱", cells-filled))
	return t.Muted.Render("context ") + bar + " " + t.ContextPercent(use)
}

// contextStyle stands out once a compaction is near.
func (t *Theme) contextStyle(use sessions.ContextUse) lipgloss.Style {
	const nearlyFull = 80
	if use.Percent() >= nearlyFull {
		return t.Warning
	}
	return t.Muted
}
