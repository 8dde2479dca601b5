package catalog

import (
	"sync"

	"ccs/internal/cache"
	"ccs/internal/disk"
)

// memo is the sessions.Memo of one agent, kept in a row of the metadata table.
type memo struct {
	rowName string

	mu      sync.Mutex
	items   map[string]*memoItem
	changed bool
}

type memoItem struct {
	stamp  disk.Stamp
	values []string
	// recalled is set if the item was asked for since the memo was last stored.
	recalled bool
}

func loadMemo(db database, agentName string) (*memo, error) {
	m := &memo{rowName: "memo/" + agentName}
	err := db.loadMetadata(m.rowName, m.encodeOrDecode)
	if m.items == nil {
		m.items = map[string]*memoItem{}
	}
	return m, err
}

func (m *memo) encodeOrDecode(c *cache.Codec) {
	codeItem := func(item *memoItem) {
		encodeOrDecodeStamp(c, &item.stamp)
		c.StringList(&item.values)
	}
	cache.Map(c, &m.items, func(item **memoItem) { cache.Pointer(c, item, codeItem) })
}

// Recall implements sessions.Memo.
func (m *memo) Recall(name string, stamp disk.Stamp, learn func() ([]string, error)) ([]string, error) {
	m.mu.Lock()
	if item := m.items[name]; item != nil && item.stamp == stamp {
		item.recalled = true
		m.mu.Unlock()
		return item.values, nil
	}
	m.mu.Unlock()

	values, err := learn()
	if err != nil {
		return values, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.items[name] = &memoItem{stamp: stamp, values: values, recalled: true}
	m.changed = true
	return values, nil
}

// store ends a listing. It forgets the files that were not asked for, and writes the row if that has changed.
func (m *memo) store(db database) error {
	for name, item := range m.items {
		if !item.recalled {
			delete(m.items, name)
			m.changed = true
		}
		item.recalled = false
	}
	if !m.changed {
		return nil
	}
	m.changed = false
	return db.putMetadata(m.rowName, m.encodeOrDecode)
}
