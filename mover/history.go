package mover

import (
	"bufio"
	"io"
	"slices"
	"strings"

	"ccs/backup"
	"ccs/internal/disk"
	"ccs/sessions"
)

// historyRule returns what becomes of a line of history.jsonl: the same text, another, or none.
type historyRule func(sessions.HistoryLine) (text string, keep bool)

// historyRewrite is all that a change does to history.jsonl, which is rewritten once.
type historyRewrite struct {
	rules []historyRule
	// inserts are lines to put back, in order.
	inserts []backup.HistoryEdit
	// edits is what the last pass did.
	edits []backup.HistoryEdit
}

// planHistory adds the step, if a trial pass changes anything.
func (p *Plan) planHistory() error {
	if p.history.rules == nil && p.history.inserts == nil {
		return nil
	}
	p.owner = ""
	source := sessions.HistoryFile
	if !disk.Exists(p.engine.path(source)) {
		source = ""
	}
	err := p.engine.withCurrent(source, func(current sessions.File) error {
		return p.history.write(&output{Writer: bufio.NewWriter(io.Discard), ctx: p.ctx}, current)
	})
	if p.HistoryLines = len(p.history.edits); err != nil || p.HistoryLines == 0 {
		return err
	}
	s, err := p.add(source, sessions.HistoryFile)
	if err == nil {
		s.Shared, s.late = true, p.history.write
	}
	return err
}

func (h *historyRewrite) write(o *output, current sessions.File) error {
	h.edits = nil
	inserts, err := h.placeInserts(current)
	if err != nil {
		return err
	}
	var position int
	var follows int64
	insertDue := func(all bool) (err error) {
		for err == nil && len(inserts) > 0 && (all || inserts[0].Position <= position) {
			h.edits = append(h.edits, backup.HistoryEdit{After: inserts[0].After, Position: position, Follows: follows})
			err, inserts = linesPart(string(inserts[0].After)+"\n").write(o), inserts[1:]
		}
		return err
	}
	err = sessions.Lines(current, 0, current.Size(), func(line sessions.Line) error {
		if err := insertDue(false); err != nil {
			return err
		}
		parsed := sessions.ParseHistoryLine(line.Text)
		text, keep := h.apply(parsed)
		if !keep || text != parsed.Text {
			h.edits = append(h.edits, backup.HistoryEdit{Before: []byte(parsed.Text), After: []byte(text), Position: position, Follows: follows})
		}
		if !keep {
			return nil
		}
		position, follows = position+1, parsed.At
		return o.text(text + line.Text[len(parsed.Text):])
	})
	if err != nil {
		return err
	}
	return insertDue(true)
}

func (h *historyRewrite) apply(line sessions.HistoryLine) (text string, keep bool) {
	for _, rule := range h.rules {
		if text, keep := rule(line); !keep {
			return "", false
		} else if text != line.Text {
			return text, true
		}
	}
	return line.Text, true
}

// placeInserts finds where lines go back: where they were if the line before is still there,
// and otherwise by their time. Lines that are there already are left out.
func (h *historyRewrite) placeInserts(current sessions.File) ([]backup.HistoryEdit, error) {
	if len(h.inserts) == 0 {
		return nil, nil
	}
	present := make(map[string]bool, len(h.inserts))
	for _, insert := range h.inserts {
		present[string(insert.After)] = false
	}
	times := []int64{0}
	err := sessions.Lines(current, 0, current.Size(), func(line sessions.Line) error {
		parsed := sessions.ParseHistoryLine(line.Text)
		if _, wanted := present[parsed.Text]; wanted {
			present[strings.Clone(parsed.Text)] = true
		}
		times = append(times, parsed.At)
		return nil
	})
	var placed []backup.HistoryEdit
	for _, insert := range h.inserts {
		if insert.Position >= len(times) || insert.Position < 0 || times[insert.Position] != insert.Follows {
			insert.Position, _ = slices.BinarySearch(times[1:], sessions.ParseHistoryLine(string(insert.After)).At+1)
		}
		if !present[string(insert.After)] {
			placed = append(placed, insert)
		}
	}
	slices.SortStableFunc(placed, func(a, b backup.HistoryEdit) int { return a.Position - b.Position })
	return placed, err
}

// revert plans the reverse of earlier edits.
func (h *historyRewrite) revert(edits []backup.HistoryEdit) {
	originals := map[string][]byte{}
	for _, edit := range edits {
		if len(edit.After) > 0 {
			originals[string(edit.After)] = edit.Before
		} else {
			h.inserts = append(h.inserts, backup.HistoryEdit{After: edit.Before, Position: edit.Position, Follows: edit.Follows})
		}
	}
	h.rules = append(h.rules, func(line sessions.HistoryLine) (string, bool) {
		if original, edited := originals[line.Text]; edited {
			return string(original), len(original) > 0
		}
		return line.Text, true
	})
}

// follow repoints the lines of moved sessions, given by id. Lines typed in a subdirectory keep their tail.
func (h *historyRewrite) follow(moves map[string]*sessions.Splice) {
	h.rules = append(h.rules, func(line sessions.HistoryLine) (string, bool) {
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
	return func(line sessions.HistoryLine) (string, bool) { return line.Text, !ids[line.SessionID] }
}
