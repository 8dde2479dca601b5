package tui

import (
	"context"
	"fmt"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"ccs/internal/app"
	"ccs/internal/render"
	"ccs/internal/search"
	"ccs/internal/secrets"
	"ccs/internal/wording"
	"ccs/sessions"
)

// secretsScreen lists the secrets in the sessions, each with a row for every session that has it.
type secretsScreen struct {
	env
	newForkDialog func(s *sessions.Session, turn int) layer
	// showsDismissed is set while the dismissed secrets are listed in place of the others.
	showsDismissed bool

	list    app.SecretList
	rows    []secretRow
	cursor  cursor
	request latestRequest
	loading bool
}

// secretRow is a secret's own row, or one of the rows below it. Its own row stands for the first of those.
type secretRow struct {
	secret    *secrets.Secret
	sighting  secrets.Sighting
	isHeading bool
}

type (
	secretsLoadedMsg struct {
		screen  *secretsScreen
		request int
		list    app.SecretList
		err     error
	}
	secretsChangedMsg struct{}
)

func secretsChanged() tea.Msg { return secretsChangedMsg{} }

func (s *secretsScreen) hints() []key.Binding {
	dismiss, other := keys.dismiss, keys.showDismissed
	if s.showsDismissed {
		dismiss = withHelp(dismiss, "undismiss")
		other = withHelp(other, "show the others")
	}
	if len(s.rows) == 0 {
		return []key.Binding{other, keys.back}
	}
	return []key.Binding{withHelp(keys.accept, "read there"), keys.scrub, dismiss, other, keys.back}
}

func (s *secretsScreen) load() effect {
	ctx, number := s.request.start(s.ctx)
	request := app.SecretsRequest{Dismissed: s.showsDismissed}
	s.loading = true
	return effect{cmd: func() tea.Msg {
		list, err := s.app.Secrets(ctx, request)
		return secretsLoadedMsg{screen: s, request: number, list: list, err: err}
	}}
}

func (s *secretsScreen) show(list app.SecretList) {
	s.list = list
	s.rows = nil
	for i := range list.Secrets {
		secret := &list.Secrets[i]
		s.rows = append(s.rows, secretRow{secret: secret, sighting: secret.Sightings[0], isHeading: true})
		for _, sighting := range secret.Sightings {
			s.rows = append(s.rows, secretRow{secret: secret, sighting: sighting})
		}
	}
}

func (s *secretsScreen) update(msg tea.Msg, f frame) effect {
	var e effect
	switch msg := msg.(type) {
	case openedMsg, changedMsg, secretsChangedMsg:
		return s.load()
	case secretsLoadedMsg:
		if msg.screen != s || msg.request != s.request.number {
			return effect{}
		}
		s.loading = false
		s.show(msg.list)
		e.err = msg.err
	case tea.MouseClickMsg:
		s.cursor.index = s.cursor.top + msg.Y - borderWidth
	}
	s.cursor.handleMovement(msg, len(s.rows), s.listHeight(f))
	switch {
	case pressed(msg, keys.back, keys.quit, keys.secrets):
		s.request.abandon()
		return effect{close: true}
	case pressed(msg, keys.showDismissed):
		s.showsDismissed = !s.showsDismissed
		s.show(app.SecretList{})
		s.cursor = cursor{}
		return s.load()
	case pressed(msg, keys.rescan):
		return s.load()
	case len(s.rows) == 0:
		return e
	case pressed(msg, keys.accept, keys.read):
		return s.read(s.rows[s.cursor.index])
	case pressed(msg, keys.dismiss):
		return s.toggleDismissed(*s.rows[s.cursor.index].secret)
	case pressed(msg, keys.scrub):
		return s.askToScrub(*s.rows[s.cursor.index].secret)
	}
	return e
}

// read opens the reader where the secret stands.
func (s *secretsScreen) read(row secretRow) effect {
	return inBackground(func() effect {
		place, err := s.app.PlaceOfSecret(s.ctx, row.secret.Fingerprint, row.sighting)
		if err != nil {
			return effect{err: err}
		}
		conversation := app.Conversation{Session: row.sighting.Session}
		r := newReader(s.env, conversation, func(turn int) layer { return s.newForkDialog(conversation.Session, turn) })
		r.start = &place
		r.find = place.Passage.Find
		r.newFinder = func() func(string) []render.Range { return place.Passage.Find }
		r.hit = search.Snippet{Text: place.Passage.Text, Matches: place.Passage.Matches}
		return effect{open: r}
	})
}

func (s *secretsScreen) toggleDismissed(secret secrets.Secret) effect {
	change, notice := s.app.DismissSecrets, "Dismissed "+secret.Fingerprint+" · . lists the dismissed ones"
	if secret.Dismissed {
		change, notice = s.app.UndismissSecrets, "Took back the dismissal of "+secret.Fingerprint
	}
	return runTask("Storing", func(ctx context.Context, options app.ChangeOptions) effect {
		_, err := change(ctx, []string{secret.Fingerprint}, options)
		return effect{err: err, notice: notice, cmd: secretsChanged}
	})
}

// askToScrub works out what a scrub would change and what it would leave, and asks.
func (s *secretsScreen) askToScrub(secret secrets.Secret) effect {
	request := app.ScrubRequest{Fingerprints: []string{secret.Fingerprint}}
	scrub := func(ctx context.Context, options app.ChangeOptions) effect {
		result, err := s.app.Scrub(ctx, request, options)
		if err != nil {
			return effect{err: err}
		}
		notice := wording.ScrubOutcome(result)
		if len(result.Remaining) > 0 {
			notice += ", and left it in " + render.Count(len(result.Remaining), "file")
		}
		return effect{notice: notice, cmd: secretsChanged}
	}
	return runTask("Finding every copy", func(ctx context.Context, options app.ChangeOptions) effect {
		options.DryRun = true
		planned, err := s.app.Scrub(ctx, request, options)
		if err != nil {
			return effect{err: err}
		}
		question := fmt.Sprintf("This replaces %s in %s, and cannot be undone.", secret.Fingerprint, wording.ScrubObject(planned))
		if len(planned.Files) == 0 {
			question = wording.ScrubOutcome(planned) + ". This only keeps it out of later saves and syncs, for good."
		}
		question = strings.Join(append([]string{question}, wording.ScrubWarnings(planned)...), "\n")
		return confirm("Scrub for good?", question, "Scrub", func() effect { return runTask("Scrubbing", scrub) })
	})
}

// advice is the lines below the list.
func (s *secretsScreen) advice(f frame) []string {
	const roomyHeight = 10
	inner := f.insideBorder()
	if len(s.rows) == 0 || s.showsDismissed || inner.height < roomyHeight {
		return nil
	}
	return paragraph("\n"+wording.RotateAdvice, f.Muted, inner.width)
}

func (s *secretsScreen) listHeight(f frame) int { return f.insideBorder().height - len(s.advice(f)) }

func (s *secretsScreen) view(f frame) []string {
	inner := f.insideBorder()
	var lines []string
	for i := range s.cursor.visibleRows(len(s.rows), s.listHeight(f)) {
		lines = append(lines, s.drawRow(i, inner))
	}
	title, none := "Secrets", "\nNo secrets found."
	if s.showsDismissed {
		title, none = "Dismissed secrets", "\nNo dismissed secrets are in the sessions."
	}
	if s.loading {
		none = "\nReading the sessions…"
	}
	if len(s.rows) == 0 {
		lines = paragraph(none, f.Muted, inner.width)
	}
	footer := render.Count(len(s.list.Secrets), "secret")
	if s.list.LeftOut > 0 && !s.showsDismissed {
		footer += fmt.Sprintf(", %d dismissed", s.list.LeftOut)
	}
	if len(s.list.Problems) > 0 {
		footer += fmt.Sprintf(", %d unreadable", len(s.list.Problems))
	}
	if s.loading {
		footer = "" // A count of 0 would be taken for the result.
	}
	return box{title: title, footer: footer, focused: true}.draw(append(lines, s.advice(f)...), f)
}

func (s *secretsScreen) drawRow(index int, f frame) string {
	row := s.rows[index]
	isCurrent := index == s.cursor.index
	if !row.isHeading {
		title := f.Plain.Bold(isCurrent).Render(render.Line(row.sighting.Title))
		left := "  " + f.Muted.Render(wording.SightingDates(row.sighting)) + "  " + title
		right := " " + f.Muted.Render(render.Cut(wording.SightingPlaces(row.sighting), f.width/3)) + " "
		return listRow(spread(left, right, f.width-1), isCurrent, f)
	}
	left := f.Accent.Render(row.secret.Fingerprint) + "  " + f.Strong.Render(wording.SecretKind(*row.secret))
	left += "  " + render.Line(row.secret.Preview)
	right := " " + f.Muted.Render(render.Count(len(row.secret.Sightings), "session")) + " "
	if row.secret.Sent() {
		right = " " + f.Warning.Render("synced") + right
	}
	return listRow(spread(left, right, f.width-1), isCurrent, f)
}
