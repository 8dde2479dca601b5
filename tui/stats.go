package tui

import (
	"slices"
	"time"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"ccs/internal/catalog"
	"ccs/internal/render"
	"ccs/internal/stats"
	"ccs/internal/wording"
)

// statsPeriods are the periods that tab goes through.
var statsPeriods = []struct {
	name string
	// days is 0 for no limit.
	days int
}{
	{name: "all time"},
	{name: "last 30 days", days: 30},
	{name: "last 7 days", days: 7},
}

// statsScreen shows the statistics of one project, or of all.
type statsScreen struct {
	env
	// project is nil for all.
	project *catalog.Project
	// period is an index into statsPeriods.
	period int
	// by is empty for the overview.
	by stats.Grouping
	// report is nil until the first one has been loaded.
	report   *stats.Report
	tables   []wording.StatsTable
	scroller scroller
}

type statsLoadedMsg struct {
	period int
	by     stats.Grouping
	report stats.Report
	tables []wording.StatsTable
}

func (s *statsScreen) hints() []key.Binding {
	return []key.Binding{
		bind("↑↓", "scroll"), withHelp(keys.complete, "period"), withHelp(keys.sort, "group by"), withHelp(keys.back, "back"),
	}
}

// load returns the command that computes the report for the current period.
func (s *statsScreen) load() tea.Cmd {
	var filter catalog.Filter
	period := s.period
	by := s.by
	if days := statsPeriods[period].days; days > 0 {
		filter.Since = time.Now().AddDate(0, 0, -days)
	}
	if s.project != nil && s.project.Key().IsRepository {
		filter.RepositoryDir = &s.project.Dir
	} else if s.project != nil {
		filter.Project = s.project.Dir
	}
	return func() tea.Msg {
		report, err := s.app.Stats(s.ctx, filter)
		if err != nil {
			return effect{err: err}
		}
		return statsLoadedMsg{period: period, by: by, report: report, tables: wording.StatsTables(report, by)}
	}
}

func (s *statsScreen) update(msg tea.Msg, f frame) effect {
	switch msg := msg.(type) {
	case openedMsg:
		return effect{cmd: s.load()}
	case statsLoadedMsg:
		if msg.period == s.period && msg.by == s.by {
			s.tables = msg.tables
			s.report = &msg.report
			s.layOut(f)
		}
	case resizedMsg:
		s.layOut(f)
	}
	s.scroller.handleMovement(msg, f.insideBorder().height)
	if pressed(msg, keys.complete) {
		s.period = (s.period + 1) % len(statsPeriods)
		return effect{cmd: s.load()}
	}
	if pressed(msg, keys.sort) {
		choices := append([]stats.Grouping{""}, stats.Groupings()...)
		s.by = choices[(slices.Index(choices, s.by)+1)%len(choices)]
		s.scroller.top = 0
		return effect{cmd: s.load()}
	}
	return effect{close: pressed(msg, keys.back, keys.quit, keys.stats)}
}

// layOut turns the report into lines for the frame's width.
func (s *statsScreen) layOut(f frame) {
	const overviewRows, singleTableRows = 14, 200
	if s.report == nil {
		return
	}
	rows := overviewRows
	if len(s.tables) == 1 {
		rows = singleTableRows
	}
	width := f.width - 2*borderWidth - 2 // This leaves a margin on each side.
	s.scroller.lines = render.Indent(wording.StatsReport(*s.report, s.tables, f.Theme, width, rows, f.now), " ", " ")
}

func (s *statsScreen) view(f frame) []string {
	title := "Stats, " + statsPeriods[s.period].name
	if s.project != nil {
		title += ", of " + render.Path(s.project.Dir)
	}
	height := f.insideBorder().height
	return box{title: title, footer: s.scroller.percentage(height), focused: true}.draw(s.scroller.visibleLines(height), f)
}
