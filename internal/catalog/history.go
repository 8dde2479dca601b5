package catalog

import (
	"strings"

	"ccs/internal/disk"
	"ccs/internal/text"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// historyIndex says where each session's lines are in history.jsonl.
type historyIndex struct {
	loaded   bool
	mark     mark
	sessions map[string]prompts
}

// prompts is one session's lines.
type prompts struct {
	// from and to bound them, with other sessions' lines in between.
	from, to, bytes int64
	hash            uint64
	// asked is false if they are all slash commands.
	asked bool
}

func (h *historyIndex) describe(c *codec) {
	describeMark(c, &h.mark)
	each := func(id *string, p *prompts) {
		c.strings(id)
		c.counts(&p.from, &p.to, &p.bytes)
		wide(c, &p.hash)
		c.flags(&p.asked)
	}
	n := len(h.sessions)
	if count(c, &n); !c.decoding {
		for id, p := range h.sessions {
			each(&id, &p)
		}
		return
	}
	h.sessions = make(map[string]prompts, min(max(n, 0), len(c.data)))
	var id string
	var p prompts
	for ; n > 0 && !c.failed; n-- {
		each(&id, &p)
		h.sessions[id] = p
	}
}

func (c *Catalog) refreshHistory() error {
	h := &c.history
	if !h.loaded {
		if err := c.loadShelf(claude.HistoryFile, h.describe); err != nil {
			return err
		}
	}
	stamp := disk.StampOf(c.home.Path(claude.HistoryFile))
	if h.loaded = true; stamp == h.mark.Stamp {
		return nil
	}
	f, err := c.home.Open(claude.HistoryFile)
	if err != nil {
		*h = historyIndex{loaded: true}
		return nil
	}
	defer f.Close()
	if !h.mark.StillStarts(f) {
		*h = historyIndex{loaded: true, sessions: map[string]prompts{}}
	}
	_ = sessions.Lines(f, h.mark.Read, f.Size(), func(line sessions.Line) error { // The lines before a bad one still count.
		parsed := claude.ParseHistoryLine(line.Text)
		if !line.Terminated() && parsed.SessionID == "" {
			return sessions.ErrStop
		}
		h.mark.Read = line.End()
		h.mark.Checksum.Add(line.Text)
		if !claude.IsID(parsed.SessionID) {
			return nil
		}
		p, known := h.sessions[parsed.SessionID]
		if !known {
			p.from = line.Offset
		}
		p.to, p.bytes, p.hash, p.asked = line.End(), p.bytes+int64(len(line.Text)), p.hash*31+text.Hash(line.Text), p.asked || parsed.IsPrompt()
		h.sessions[strings.Clone(parsed.SessionID)] = p
		return nil
	})
	h.mark.Stamp = stamp
	return c.storeShelf(claude.HistoryFile, h.describe)
}

// transcript makes up one from the session's lines.
func (p prompts) transcript(home claude.Home, id string) (string, error) {
	f, err := home.Open(claude.HistoryFile)
	if err != nil {
		return "", err
	}
	defer f.Close()
	var text strings.Builder
	err = sessions.Lines(f, p.from, p.to, func(line sessions.Line) error {
		if strings.Contains(line.Text, id) {
			if parsed := claude.ParseHistoryLine(line.Text); parsed.SessionID == id {
				text.WriteString(parsed.StandIn())
			}
		}
		return nil
	})
	return text.String(), err
}
