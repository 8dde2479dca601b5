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

// historyRule returns what becomes of a line of history.jsonl: the same text, another, or none.
type historyRule func(claude.HistoryLine) (text string, keep bool)

// historyRewrite is all that a change does to history.jsonl, which is rewritten once.
type historyRewrite struct {
	rules []historyRule
	// takeBack, if set, opens edits to reverse. They go before the rules.
	takeBack func() (backup.Edits, error)
	// onlyID, if set, limits takeBack to the lines of one session.
	onlyID string
}

// planHistory adds the step, if a trial pass changes anything.
func (p *Plan) planHistory() error {
	if p.history.rules == nil && p.history.takeBack == nil {
		return nil
	}
	p.owner = ""
	source := claude.HistoryFile
	if !disk.Exists(p.engine.path(source)) {
		source = ""
	}
	err := p.engine.withCurrent(source, func(current sessions.File) error {
		nowhere := &output{Writer: bufio.NewWriter(io.Discard), ctx: p.ctx}
		return p.history.write(nowhere, current, func(backup.HistoryEdit) error {
			p.HistoryLines++
			return p.ctx.Err()
		})
	})
	if err != nil || p.HistoryLines == 0 {
		return err
	}
	s, err := p.add(source, claude.HistoryFile)
	if err != nil {
		return err
	}
	s.Shared, s.EditsOnly, s.late = true, true, p.writeHistory
	return nil
}

// writeHistory writes the new history.jsonl, and the backup's record of the lines that differ.
func (p *Plan) writeHistory(o *output, current sessions.File) error {
	store := p.engine.Backups()
	err := store.WriteEdits(p.ID, func(record func(backup.HistoryEdit) error) error {
		return p.history.write(o, current, record)
	})
	p.EditsBytes = disk.StampOf(store.EditsFile(p.ID)).Size
	return err
}

// write makes one pass over current. The strings of an edit are only valid while it is being recorded.
func (h *historyRewrite) write(o *output, current sessions.File, record func(backup.HistoryEdit) error) error {
	reversed := &reversal{}
	if h.takeBack != nil {
		edits, err := h.takeBack()
		if err != nil {
			return err
		}
		defer edits.Close()
		reversed, err = newReversal(edits, h.onlyID, current)
		if err != nil {
			return err
		}
	}
	var position int
	var follows int64
	insert := func(line string) error {
		if err := record(backup.HistoryEdit{After: line, Position: position, Follows: follows}); err != nil {
			return err
		}
		return linesPart(line + "\n").write(o)
	}
	err := sessions.Lines(current, 0, current.Size(), func(line sessions.Line) error {
		if err := reversed.putBack(position, insert); err != nil {
			return err
		}
		parsed := claude.ParseHistoryLine(line.Text)
		text, keep, err := h.apply(reversed, parsed)
		if err != nil {
			return err
		}
		if !keep || text != parsed.Text {
			err = record(backup.HistoryEdit{Before: parsed.Text, After: text, Position: position, Follows: follows})
		}
		if err != nil || !keep {
			return err
		}
		position, follows = position+1, parsed.At
		if text == parsed.Text {
			return o.text(line.Text)
		}
		return o.text(text + line.Text[len(parsed.Text):])
	})
	if err != nil {
		return err
	}
	return reversed.putBack(math.MaxInt, insert)
}

func (h *historyRewrite) apply(reversed *reversal, line claude.HistoryLine) (text string, keep bool, err error) {
	original, edited, err := reversed.original(line.Text)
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

// follow repoints the lines of moved sessions, given by id. Lines typed in a subdirectory keep their tail.
func (h *historyRewrite) follow(moves map[string]*claude.Splice) {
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

// dropping is the rule that takes out the lines of some sessions.
func dropping(ids map[string]bool) historyRule {
	return func(line claude.HistoryLine) (string, bool) { return line.Text, !ids[line.SessionID] }
}
