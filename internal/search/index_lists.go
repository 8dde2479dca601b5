package search

import (
	"bytes"
	"strings"

	"ccs/internal/cache"
	"ccs/internal/hashset"
)

// FTS5 finds a word only by its start. To look inside words, the index also has them in plain lists, each word with a space
// after it. Scanning these is far quicker than scanning the vocabulary. The words of tool traffic are listed apart from the rest.

// shortestListedWord is one byte more than the shortest text that is looked for inside words.
const shortestListedWord = 4

// mostRememberedWords bounds the memory of an update. Past it the lister starts afresh, and lists the common words once more.
const mostRememberedWords = 350_000

// These say which lists to read. They are the highest value that the column of_work may have.
const (
	onlyProse    int64 = 0
	proseAndWork int64 = 1
)

// wordLister adds the words of one update to the lists.
type wordLister struct {
	db *indexDB
	// listed has a hash of each word that is known to be in a list, or to be on its way there.
	listed hashset.Set
	// mayRepeat is 1 if the stored lists were not read, so that the new ones may have some of the same words.
	mayRepeat int64
	// pending has the words that are not yet stored, by the column of_work.
	pending [2][]byte
}

// newWordLister reads the stored lists only if enough repeats have gathered in them, and then takes those out.
// Reading them for each new line of a session would be slow.
func newWordLister(db *indexDB) (*wordLister, error) {
	const allowedRepeats = 8 // One byte in this many may be a repeat.
	lister := &wordLister{db: db}
	total, err := db.store.QueryInt(`SELECT total(length(words)) FROM word_lists`)
	if err != nil || total == 0 {
		return lister, err
	}
	repeating, err := db.store.QueryInt(`SELECT total(length(words)) FROM word_lists WHERE may_repeat`)
	if err != nil || repeating*allowedRepeats <= total {
		lister.mayRepeat = 1
		return lister, err
	}
	return lister, db.store.Write(func() error { return lister.relist(lister.add) })
}

// add takes words with spaces between them.
func (l *wordLister) add(words []byte, isWork bool) {
	var ofWork uint64
	if isWork {
		ofWork = 1
	}
	for len(words) > 0 {
		length := bytes.IndexByte(words, ' ')
		if length < 0 {
			length = len(words)
		}
		word := words[:length] // Unlike a word from bytes.SplitSeq, this has the room that keyOf is quick with.
		words = words[min(length+1, len(words)):]
		if length >= shortestListedWord && l.listed.Add(keyOf(word).hash+ofWork) {
			l.pending[ofWork] = append(append(l.pending[ofWork], word...), ' ')
		}
	}
	if l.listed.Len() > mostRememberedWords {
		l.listed.Clear()
	}
}

// store writes the pending words. It belongs in the transaction that stores their rows.
func (l *wordLister) store() error {
	for ofWork, list := range l.pending {
		if len(list) == 0 {
			continue
		}
		if err := l.db.store.Exec(`INSERT INTO word_lists VALUES(?, ?, ?)`, int64(ofWork), l.mayRepeat, list); err != nil {
			return err
		}
		l.pending[ofWork] = nil
	}
	return nil
}

// relist shows each stored list to keep, and then replaces them all with the words that keep has added.
func (l *wordLister) relist(keep func(list []byte, isWork bool)) error {
	err := l.db.store.Query(`SELECT words, of_work FROM word_lists`, func(row cache.Row) error {
		isWork := row.Int(1) != 0
		keep(row.Bytes(0), isWork)
		return nil
	})
	if err != nil {
		return err
	}
	if err := l.db.store.Exec(`DELETE FROM word_lists`); err != nil {
		return err
	}
	return l.store()
}

// pruneWordLists takes the words that the index no longer has out of the lists.
func (db *indexDB) pruneWordLists() error {
	isIndexed := map[string]bool{}
	err := db.eachWord("", afterAllText, func(word string, _ int64) { isIndexed[strings.Clone(word)] = true })
	if err != nil {
		return err
	}
	lister := &wordLister{db: db}
	return lister.relist(func(list []byte, isWork bool) {
		for word := range bytes.SplitSeq(list, []byte(" ")) {
			if isIndexed[string(word)] {
				lister.add(word, isWork)
			}
		}
	})
}

// eachListedWordWith visits the listed words that hold a text, until visit returns false.
// A word may come more than once, and is only valid during its visit.
func (db *indexDB) eachListedWordWith(inner []byte, lists int64, visit func(word []byte) bool) error {
	wantsMore := true
	return db.store.Query(`SELECT words FROM word_lists WHERE of_work <= ?`, func(row cache.Row) error {
		for list := row.Bytes(0); wantsMore; {
			at := bytes.Index(list, inner)
			if at < 0 {
				break
			}
			var word []byte
			word, list, _ = bytes.Cut(list[bytes.LastIndexByte(list[:at], ' ')+1:], []byte(" "))
			wantsMore = visit(word)
		}
		return nil
	}, lists)
}
