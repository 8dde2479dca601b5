package tui

import (
	"context"

	"ccs/internal/app"
	"ccs/internal/render"
)

// toggleProjectHidden hides the project under the cursor, or shows it again.
func (b *browser) toggleProjectHidden() effect {
	chosen := b.projects.chosen
	if chosen.project == nil || chosen.dir == "" {
		return effect{notice: "Pick a project to hide, or one under Hidden to show again"}
	}
	request := app.HideRequest{Projects: []string{chosen.dir}, Show: chosen.isHidden}
	notice := "Hid " + render.Path(chosen.dir) + " · It is under Hidden, at the end of the projects"
	if request.Show {
		notice = "Showing " + render.Path(chosen.dir) + " again"
	}
	return runTask("Saving", func(ctx context.Context, options app.ChangeOptions) effect {
		if _, err := b.app.Hide(ctx, b.caller, request, options); err != nil {
			return effect{err: err}
		}
		return effect{notice: notice, rescan: true}
	})
}
