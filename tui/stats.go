package tui

import (
	"time"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"ccs/internal/catalog"
	"ccs/internal/render"
	"ccs/internal/stats"
	"ccs/internal/wording"
)

var statsPeriods = []struct {
	name string
	days int
}{{"all time", 0}, {"last 30 days", 30}, {"last 7 days", 7}}

// statsScreen shows the figures of a project, or of all.
type statsScreen struct {
	env
	project *catalog.Project
	period  int
	stats   *stats.Report
	scroller
}

type statsLoadedMsg struct {
	period int
	stats  stats.Report
}

func (s *statsScreen) hints() []key.Binding {
	return []key.Binding{bind("↑↓", "scroll"), as(keys.complete, "period"), as(keys.back, "back")}
}

func (s *statsScreen) load() effect {
	var filter catalog.Filter
	period := s.period
	if days := statsPeriods[period].days; days > 0 {
		filter.Since = time.Now().AddDate(0, 0, -days)
	}
	if s.project != nil {
		filter.Project = s.project.Dir
	}
	return effect{cmd: func() tea.Msg {
		stats, err := s.app.Stats(s.ctx, filter)
		if err != nil {
			return effect{err: err}
		}
		return statsLoadedMsg{period, stats}
	}}
}

func (s *statsScreen) update(msg tea.Msg, f frame) effect {
	switch msg := msg.(type) {
	case openedMsg:
		return s.load()
	case statsLoadedMsg:
		if msg.period == s.period {
			s.stats = &msg.stats
			s.write(f)
		}
	case resizedMsg:
		s.write(f)
	}
	if s.follow(msg, f.height-2); pressed(msg, keys.complete) {
		s.period = (s.period + 1) % len(statsPeriods)
		return s.load()
	}
	return effect{close: pressed(msg, keys.back, keys.quit, keys.stats)}
}

func (s *statsScreen) write(f frame) {
	const rows = 14
	if s.stats != nil {
		s.lines = render.Indent(wording.StatsReport(*s.stats, f.Theme, f.width-4, rows, f.now), " ", " ")
	}
}

func (s *statsScreen) view(f frame) []string {
	title := "Statistics, " + statsPeriods[s.period].name
	if s.project != nil {
		title += ", of " + render.Path(s.project.Dir)
	}
	return box{title, s.position(f.height - 2), true}.draw(s.scroller.view(f.height-2), f.width, f.height, f)
}
