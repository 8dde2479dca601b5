package catalog

import (
	"ccs/internal/cache"
	"ccs/sessions/claude"
)

func encodeOrDecodeHistory(index *claude.HistoryIndex, c *cache.Codec) {
	encodeOrDecodeStamp(c, &index.Mark.Stamp)
	cache.Varint(c, &index.Mark.Read)
	cache.Varint(c, &index.Mark.Checksum)
	cache.Map(c, &index.Sessions, func(lines *claude.HistoryRange) {
		c.Varints(&lines.From, &lines.To, &lines.Bytes)
		cache.Fixed(c, &lines.Hash)
		c.Flags(&lines.HasPrompt)
		c.StringList(&lines.Pastes)
	})
}

// refreshHistory returns the index of the client's prompt history as it is now, and caches that.
// old is the last result, or nil at the first call.
func refreshHistory(db database, home claude.Home, old *claude.HistoryIndex) (*claude.HistoryIndex, error) {
	const rowName = "history"
	if old == nil {
		old = new(claude.HistoryIndex)
		if err := db.loadMetadata(rowName, func(c *cache.Codec) { encodeOrDecodeHistory(old, c) }); err != nil {
			return nil, err
		}
	}
	now := home.UpdateHistoryIndex(*old)
	if now.Mark == old.Mark {
		return old, nil
	}
	return &now, db.putMetadata(rowName, func(c *cache.Codec) { encodeOrDecodeHistory(&now, c) })
}
