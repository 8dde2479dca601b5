package mover

import (
	"bufio"
	"io"
	"math"

	"ccs/backup"
	"ccs/internal/disk"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// historyRule says what becomes of a line of history.jsonl: it gets the returned text, or is dropped if keep is false.
type historyRule func(claude.HistoryLine) (text string, keep bool)

// historyRewrite is all that a change does to history.jsonl, which is rewritten once.
type historyRewrite struct {
	// rules are tried in order on each line, and the first that changes it decides.
	rules []historyRule
	// openEditsToUndo, if set, opens edits that are to be reversed. They take precedence over the rules.
	openEditsToUndo func() (backup.Edits, error)
	// onlySession, if set, limits those edits to the lines of one session.
	onlySession string
}

// planHistory adds the step for history.jsonl, if a trial pass shows that any line would change.
func (p *Plan) planHistory() error {
	if p.history.rules == nil && p.history.openEditsToUndo == nil {
		return nil
	}
	p.currentSession = ""
	source := claude.HistoryFile
	if !p.exists(source) {
		source = ""
	}
	err := p.engine.withFile(source, func(current sessions.File) error {
		discard := &lineWriter{Writer: bufio.NewWriter(io.Discard), ctx: p.ctx}
		return p.history.write(discard, current, func(backup.HistoryEdit) error {
			p.HistoryLines++
			return p.ctx.Err()
		})
	})
	if err != nil || p.HistoryLines == 0 {
		return err
	}
	s, err := p.addStep(source, claude.HistoryFile)
	if err != nil {
		return err
	}
	s.Shared = true
	s.EditsOnly = true
	s.rewriteShared = p.writeHistory
	return nil
}

// writeHistory writes the new history.jsonl, and the backup's record of the lines that differ.
func (p *Plan) writeHistory(w *lineWriter, current sessions.File) error {
	store := p.engine.Backups()
	err := store.WriteEdits(p.ID, func(record func(backup.HistoryEdit) error) error {
		return p.history.write(w, current, record)
	})
	p.EditsBytes = disk.StampOf(store.EditsFile(p.ID)).Size
	return err
}

// write makes one pass over current, writes the new lines to w, and calls record for each line that differs.
// The strings of an edit are only valid during that call.
func (h *historyRewrite) write(w *lineWriter, current sessions.File, record func(backup.HistoryEdit) error) error {
	reversal := &historyReversal{}
	if h.openEditsToUndo != nil {
		edits, err := h.openEditsToUndo()
		if err != nil {
			return err
		}
		defer edits.Close()
		reversal, err = newHistoryReversal(edits, h.onlySession, current)
		if err != nil {
			return err
		}
	}
	var position int
	var previousTime int64
	insert := func(line string) error {
		if err := record(backup.HistoryEdit{After: line, Position: position, PreviousTime: previousTime}); err != nil {
			return err
		}
		return linesPart(line + "\n").write(w)
	}
	err := sessions.Lines(current, 0, current.Size(), func(line sessions.Line) error {
		if err := reversal.putBack(position, insert); err != nil {
			return err
		}
		parsed := claude.ParseHistoryLine(line.Text)
		text, keep, err := h.rewriteLine(reversal, parsed)
		if err != nil {
			return err
		}
		if !keep || text != parsed.Text {
			err = record(backup.HistoryEdit{Before: parsed.Text, After: text, Position: position, PreviousTime: previousTime})
		}
		if err != nil || !keep {
			return err
		}
		position++
		previousTime = parsed.At
		if text == parsed.Text {
			return w.writeText(line.Text)
		}
		lineEnding := line.Text[len(parsed.Text):]
		return w.writeText(text + lineEnding)
	})
	if err != nil {
		return err
	}
	return reversal.putBack(math.MaxInt, insert)
}

// rewriteLine returns a line's new text, or that it is dropped.
func (h *historyRewrite) rewriteLine(reversal *historyReversal, line claude.HistoryLine) (text string, keep bool, err error) {
	original, edited, err := reversal.original(line.Text)
	if err != nil || edited {
		return original, original != "", err
	}
	for _, rule := range h.rules {
		text, keep := rule(line)
		if !keep {
			return "", false, nil
		}
		if text != line.Text {
			return text, true, nil
		}
	}
	return line.Text, true, nil
}

// repoint adds the rule that gives the lines of moved sessions their new directory. moves is keyed by session id.
// A prompt that was typed in a subdirectory goes to the same subdirectory of the new one.
func (h *historyRewrite) repoint(moves map[string]*claude.Splice) {
	h.rules = append(h.rules, func(line claude.HistoryLine) (string, bool) {
		move := moves[line.SessionID]
		if move == nil {
			return line.Text, true
		}
		project, inside := move.Rebase(line.Project)
		if !inside && !move.Retract {
			project = move.To
		}
		if project == line.Project {
			return line.Text, true
		}
		return line.WithProject(project), true
	})
}

// dropSessions is the rule that takes out the lines of some sessions.
func dropSessions(ids map[string]bool) historyRule {
	return func(line claude.HistoryLine) (string, bool) { return line.Text, !ids[line.SessionID] }
}
