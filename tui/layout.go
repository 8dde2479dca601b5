package tui

// pane is a part of the browser.
type pane int

const (
	projectsPane pane = iota
	sessionsPane
	previewPane
	paneCount
)

// The sizes at which panes are dropped.
const (
	widthForThree   = 110
	widthForTwo     = 64
	heightForStack  = 20
	narrowestColumn = 18
)

// layout places the panes. One that has no room has no width, and the focused one always has room.
func layout(width, height int, focus pane) (panes [paneCount]rect) {
	projects := min(max(width/5, narrowestColumn), 32)
	rest := width - projects
	switch {
	case width >= widthForThree:
		list := rest * 52 / 100
		panes = [paneCount]rect{{0, 0, projects, height}, {projects, 0, list, height}, {projects + list, 0, rest - list, height}}
	case width >= widthForTwo && height >= heightForStack:
		list := height * 55 / 100
		if focus == previewPane {
			list = height / 4
		}
		panes = [paneCount]rect{{0, 0, projects, height}, {projects, 0, rest, list}, {projects, list, rest, height - list}}
	case width >= widthForTwo && focus != previewPane:
		panes = [paneCount]rect{{0, 0, projects, height}, {projects, 0, rest, height}}
	default:
		panes[focus] = rect{0, 0, width, height}
	}
	return panes
}
