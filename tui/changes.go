package tui

import (
	"context"
	"fmt"

	"ccs/internal/app"
	"ccs/internal/render"
	"ccs/internal/wording"
	"ccs/sessions"
)

// answerChange makes a change from the answer to a prompt.
type answerChange func(ctx context.Context, answer string, options app.ChangeOptions) (*app.Change, error)

// changePrompt asks for the argument of a change, and shows a dry run of the change while that is being typed.
func (e env) changePrompt(heading, verb string, input textField, makeChange answerChange) *prompt {
	dryRun := func(ctx context.Context, answer string) ([]string, error) {
		change, err := makeChange(ctx, answer, app.ChangeOptions{DryRun: true})
		if err != nil {
			return nil, err
		}
		return append([]string{wording.Headline(change)}, wording.Details(change)...), nil
	}
	submit := func(answer string) effect {
		return runChange("Working", func(ctx context.Context, options app.ChangeOptions) (*app.Change, error) {
			return makeChange(ctx, answer, options)
		})
	}
	return &prompt{env: e, heading: heading, verb: verb, input: input, dryRun: dryRun, submit: submit}
}

// directoryPrompt is a changePrompt that asks for a directory. It suggests the known ones, other than except.
func (b *browser) directoryPrompt(heading, verb, except string, makeChange answerChange) *prompt {
	p := b.changePrompt(heading, verb, newTextField("", "a directory; ~ and relative paths work"), makeChange)
	p.suggest = directorySuggester(b.data.currentDir, b.data.projects, except)
	return p
}

func (b *browser) movePrompt(list []*sessions.Session) *prompt {
	refs := b.app.Refs(list)
	move := func(ctx context.Context, to string, options app.ChangeOptions) (*app.Change, error) {
		return b.app.Move(ctx, b.caller, refs, to, options)
	}
	p := b.directoryPrompt("Move "+describeSessions(list...), "move", list[0].Dir, move)
	if len(list) == 1 {
		p.intro = "From " + render.Path(list[0].Dir) + " to:"
	}
	return p
}

// allTurns has forkPrompt fork the whole session.
const allTurns = 0

// forkPrompt asks where to fork a session, up to lastTurn. It starts with the session's own directory, so enter alone forks in place.
func (b *browser) forkPrompt(s *sessions.Session, lastTurn int) *prompt {
	heading := "Fork " + describeSessions(s)
	if lastTurn != allTurns {
		heading = fmt.Sprintf("Fork after turn %d", lastTurn)
	}
	ownDir := render.Path(s.Dir)
	fork := func(ctx context.Context, to string, options app.ChangeOptions) (*app.Change, error) {
		request := app.ForkRequest{Ref: b.app.Ref(s), Turn: lastTurn}
		if to != ownDir {
			request.To = to
		}
		return b.app.Fork(ctx, b.caller, request, options)
	}
	p := b.directoryPrompt(heading, "fork", s.Dir, fork)
	p.intro = "The fork's directory:"
	p.input.set(ownDir)
	return p
}

func (e env) renamePrompt(s *sessions.Session) *prompt {
	rename := func(ctx context.Context, title string, options app.ChangeOptions) (*app.Change, error) {
		return e.app.Rename(ctx, e.caller, e.app.Ref(s), title, options)
	}
	p := e.changePrompt("Rename", "rename", newTextField(s.Title, "a title"), rename)
	p.intro = "Claude Code's own picker will show it too. ctrl+u clears the line."
	p.dryRun = nil // It would only repeat the title.
	return p
}

func (e env) askToDelete(list []*sessions.Session) effect {
	var size int64
	deleted := sessions.Alterable(list)
	for _, s := range deleted {
		size += s.DiskBytes
	}
	refs := e.app.Refs(list)
	question := fmt.Sprintf("%s (%s) will wait in a backup, and u brings it all back",
		describeSessions(deleted...), render.Size(size))
	question = withLeftOut(question, sessions.LeftOut(list)) + "."
	m := confirmMenu("Delete", question, "Delete", func() effect {
		return runChange("Deleting", func(ctx context.Context, options app.ChangeOptions) (*app.Change, error) {
			return e.app.Delete(ctx, e.caller, refs, options)
		})
	})
	m.cursor.index = confirmYes // A delete can be undone, so enter says yes.
	return effect{open: m}
}

// latestBackup has undo take back the latest change.
const latestBackup = ""

// undo takes back the change that has the given backup.
func (e env) undo(backupID string) effect {
	return runChange("Undoing", func(ctx context.Context, options app.ChangeOptions) (*app.Change, error) {
		change, err := e.app.Undo(ctx, backupID, options)
		return change, wording.UndoError(err)
	})
}
