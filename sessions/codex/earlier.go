package codex

import (
	"cmp"
	"strings"

	"ccs/sessions"
)

// This file finds the few things that a line does not say by itself, for a reader that may have started anywhere.

// lookBack returns the value that the last record of f[floor:end] to give one gives.
func lookBack[T comparable](f sessions.File, floor, end int64, valueOf func(*record) T) (found T) {
	var none T
	var r record
	for step := int64(8 << 10); end > floor && found == none; step = min(2*step, 1<<20) {
		start, err := sessions.LineStart(f, floor, max(floor, end-step))
		if err != nil {
			break
		}
		// A file that cannot be read is reported by the read that this one serves.
		_ = sessions.Lines(f, start, end, func(line sessions.Line) error {
			r.each(line.Text, func() { found = cmp.Or(valueOf(&r), found) })
			return nil
		})
		end = start
	}
	return found
}

// dir is the directory that the record says the session is in, if any.
func (r *record) dir() string {
	switch {
	case r.line == metaLine || r.line == contextLine:
		return r.get("cwd").Text()
	case r.kind == "thread_settings_applied":
		return r.get("thread_settings").Get("cwd").Text()
	case r.isBare && r.get("role") == `"user"`:
		if context, found := strings.CutPrefix(textOf(r.get("content")), "<environment_context>"); found {
			_, dir, _ := strings.Cut(context, "<cwd>")
			dir, _, _ = strings.Cut(dir, "</cwd>")
			return dir
		}
	}
	return ""
}

// dirFinder says where the session was at offsets that only grow.
type dirFinder struct {
	searched int64
	dir      string
}

func (d *dirFinder) at(f sessions.File, offset int64) string {
	latest := lookBack(f, d.searched, offset, func(r *record) string { return strings.Clone(r.dir()) })
	d.dir = cmp.Or(latest, d.dir)
	d.searched = offset
	return d.dir
}

// sign is what a record says about whether the prompt after it replaces an earlier one.
type sign uint8

const (
	noSign sign = iota
	wentOn
	mayHaveGoneBack
)

func (r *record) sign() sign {
	switch {
	case r.kind == "thread_rolled_back" || r.line == metaLine && r.isPaginated():
		return mayHaveGoneBack
	case r.isReply() || r.isPrompt():
		return wentOn
	}
	return noSign
}

// rewindFinder gives prompts their Follows. That is the prompt's own offset, unless it takes the place of an earlier prompt.
type rewindFinder struct {
	// latest is the last sign in the lines that were read without a gap up to the offset reached. current is the present line's.
	latest, current sign
	reached         int64

	// standing has the prompts before the offset replayed that no rewind took back.
	standing []standingPrompt
	replayed int64
	// vacant is the Follows of the earliest prompt that was taken back since the last of those.
	vacant uint64
}

type standingPrompt struct {
	ordinal int64
	follows uint64
}

func (w *rewindFinder) note(r *record) { w.current = cmp.Or(r.sign(), w.current) }

// passed is called after each line that was parsed.
func (w *rewindFinder) passed(line sessions.Line) {
	if w.current != noSign || line.Offset != w.reached {
		w.latest = w.current
	}
	w.current = noSign
	w.reached = line.End()
}

func (w *rewindFinder) follows(f sessions.File, prompt sessions.Line) uint64 {
	latest := w.latest
	if latest == noSign || prompt.Offset != w.reached {
		latest = lookBack(f, 0, prompt.Offset, (*record).sign)
	}
	if latest != mayHaveGoneBack {
		return placeOf(prompt)
	}
	w.replayUpTo(f, prompt.Offset)
	return cmp.Or(w.vacant, placeOf(prompt))
}

// takenBackBy returns the Follows of the earliest prompt that a line takes back, or 0 if it takes none back.
func (w *rewindFinder) takenBackBy(f sessions.File, line sessions.Line) uint64 {
	w.replayUpTo(f, line.Offset)
	before := len(w.standing)
	w.replayUpTo(f, line.End())
	if len(w.standing) >= before {
		return 0
	}
	return w.vacant
}

func (w *rewindFinder) replayUpTo(f sessions.File, end int64) {
	if end <= w.replayed {
		return
	}
	var r record
	_ = sessions.Lines(f, w.replayed, end, func(line sessions.Line) error {
		r.each(line.Text, func() { w.replay(&r, line) })
		return nil
	})
	w.replayed = end
}

func placeOf(prompt sessions.Line) uint64 { return uint64(prompt.Offset) + 1 }

func (w *rewindFinder) replay(r *record, line sessions.Line) {
	kept := len(w.standing)
	switch {
	case r.isPrompt():
		w.standing = append(w.standing, standingPrompt{ordinal: r.ordinal.Count(), follows: cmp.Or(w.vacant, placeOf(line))})
		w.vacant = 0
		return
	case r.kind == "thread_rolled_back":
		kept -= int(min(r.get("num_turns").Count(), int64(kept)))
	case r.line == metaLine && r.isPaginated():
		// A segment numbers its lines from where the user went back to.
		for kept > 0 && w.standing[kept-1].ordinal >= r.ordinal.Count() {
			kept--
		}
	}
	if kept < len(w.standing) {
		w.vacant = w.standing[kept].follows
		w.standing = w.standing[:kept]
	}
}
