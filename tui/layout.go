package tui

// pane is a part of the browser.
type pane int

const (
	projectsPane pane = iota
	sessionsPane
	previewPane
	paneCount
)

// These sizes decide how many panes there is room for.
const (
	widthForThreeColumns = 140
	// Below widthForSidebar, the titles need the whole width, so the projects go beside the preview.
	widthForSidebar    = 110
	widthForTwoColumns = 64
	// heightForStacking is what it takes to put the preview under the sessions.
	heightForStacking = 20

	minProjectsWidth = 20
	maxProjectsWidth = 30
)

// layout places the panes. A pane that there is no room for gets a width of zero. The focused one always has room.
func layout(width, height int, focus pane) (panes [paneCount]rect) {
	left := min(max(width/5, minProjectsWidth), maxProjectsWidth)
	rest := width - left
	switch {
	case width >= widthForThreeColumns:
		listWidth := rest * 55 / 100
		panes[projectsPane] = rect{width: left, height: height}
		panes[sessionsPane] = rect{x: left, width: listWidth, height: height}
		panes[previewPane] = rect{x: left + listWidth, width: rest - listWidth, height: height}
	case width >= widthForTwoColumns && height >= heightForStacking:
		listHeight := height * 52 / 100
		if focus == previewPane {
			listHeight = height / 4
		}
		if width >= widthForSidebar {
			panes[projectsPane] = rect{width: left, height: height}
			panes[sessionsPane] = rect{x: left, width: rest, height: listHeight}
		} else {
			panes[projectsPane] = rect{y: listHeight, width: left, height: height - listHeight}
			panes[sessionsPane] = rect{width: width, height: listHeight}
		}
		panes[previewPane] = rect{x: left, y: listHeight, width: rest, height: height - listHeight}
	case width >= widthForTwoColumns && focus != previewPane:
		panes[projectsPane] = rect{width: left, height: height}
		panes[sessionsPane] = rect{x: left, width: rest, height: height}
	default:
		panes[focus] = rect{width: width, height: height}
	}
	return panes
}
