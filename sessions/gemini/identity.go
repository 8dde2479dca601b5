package gemini

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"ccs/internal/disk"
	"ccs/internal/order"
	"ccs/internal/rawjson"
	"ccs/internal/text"
	"ccs/sessions"
)

// identity is what a transcript's metadata says of whose it is.
type identity struct {
	id, projectHash string
	isSubagent      bool
	// lacksMetadata is set if the id had to be taken from the file's name, which has only its start.
	lacksMetadata bool
}

// identify reads a transcript's identity, unless the memo has it.
func (l *lister) identify(file chatFile) (identity, error) {
	facts, err := l.request.Memo.Recall(file.path, file.stamp, func() ([]string, error) { return l.readIdentity(file.path) })
	if err != nil {
		return identity{}, err
	}
	if len(facts) < 3 {
		return identity{}, fmt.Errorf("%s is damaged: it has no session id and no readable message", l.pathOf(file.path))
	}
	found := identity{id: facts[0], projectHash: facts[1], isSubagent: facts[2] == subagentKind}
	if found.id == "" {
		name := Agent.SubagentID(file.path)
		found.id = cmp.Or(name[strings.LastIndexByte(name, '-')+1:], name)
		found.lacksMetadata = true
	}
	return found, nil
}

// readIdentity returns the id, the project's hash and the kind, or nothing for a file with neither an id nor a message.
func (l *lister) readIdentity(name string) ([]string, error) {
	file, err := disk.Open(l.pathOf(name))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	const enough = 1 << 10
	start, err := sessions.ReadAt(file, make([]byte, enough), 0, file.Size())
	if err != nil {
		return nil, err
	}
	// Both formats start with the metadata, and Get does not mind that the rest is cut off.
	found := identityIn(rawjson.Value(strings.TrimSpace(strings.TrimPrefix(text.View(start), byteOrderMark))))
	if found != nil {
		return found, nil
	}
	err = l.eachRecord(name, func(r *record) {
		if later := identityIn(r.metadata); later != nil && (found == nil || found[0] == "") {
			found = later
		} else if found == nil && r.isMessage() {
			found = []string{"", "", ""}
		}
	})
	return found, err
}

func identityIn(metadata rawjson.Value) []string {
	id := metadata.Get("sessionId").TextCopy()
	// The id becomes part of paths and of commands.
	if id == "" || strings.ContainsAny(id, `/\`) || strings.HasPrefix(id, "-") || text.OneLine(id, len(id)) != id {
		return nil
	}
	return []string{id, metadata.Get("projectHash").TextCopy(), strings.Clone(string(metadata.Get("kind")))}
}

func (l *lister) eachRecord(name string, visit func(*record)) error {
	file, err := l.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	var r record
	return sessions.Lines(file, 0, file.Size(), func(line sessions.Line) error {
		r.read(line.Text)
		visit(&r)
		return nil
	})
}

// currentOf picks the copy of a session that was updated last. An upgrade copies each file to a new folder, and resuming converts it.
func (l *lister) currentOf(copies []chatFile) chatFile {
	if len(copies) == 1 {
		return copies[0]
	}
	updated := map[string]int64{}
	for _, file := range copies {
		updated[file.path] = l.lastUpdated(file)
	}

	return slices.MaxFunc(copies, func(a, b chatFile) int {
		return cmp.Or(
			order.Bools(!a.isSubagent, !b.isSubagent),
			cmp.Compare(updated[a.path], updated[b.path]),
			order.Bools(path.Ext(a.path) == transcriptExt, path.Ext(b.path) == transcriptExt),
			order.Bools(a.project.dir != "", b.project.dir != ""),
			cmp.Compare(a.stamp.Size, b.stamp.Size),
		)
	})
}

// lastUpdated is in Unix milliseconds. It is 0 for a copy that has no conversation, which must never hide one that has.
func (l *lister) lastUpdated(file chatFile) int64 {
	learn := func() ([]string, error) {
		var latest int64
		hasConversation := false
		err := l.eachRecord(file.path, func(r *record) {
			hasConversation = hasConversation || r.kind == modelType || isPrompt(r) || r.metadata.Get("messages") != ""
			latest = max(latest, timeOf(r.metadata.Get("lastUpdated")).UnixMilli())
		})
		if !hasConversation {
			return nil, err
		}
		return []string{strconv.FormatInt(max(latest, 1), 10)}, err
	}
	facts, err := l.request.Memo.Recall(file.path+"#lastUpdated", file.stamp, learn)
	if err != nil || len(facts) == 0 {
		return 0
	}
	latest, _ := strconv.ParseInt(facts[0], 10, 64)
	return latest
}
