package gemini_test

import (
	"fmt"
	"os"
	"testing"
	"time"

	"ccs/internal/disk"
	. "ccs/internal/fixture"
	"ccs/sessions"
	. "ccs/sessions/gemini"
)

// mapMemo is a memo for a data dir with one project, which one goroutine lists.
type mapMemo map[string][]string

func (m mapMemo) Recall(name string, stamp disk.Stamp, learn func() ([]string, error)) (values []string, err error) {
	key := fmt.Sprint(name, stamp)
	if m[key] == nil {
		m[key], err = learn()
	}
	return m[key], err
}

func TestARememberedFolderStillShowsItsNewAndGrownFiles(t *testing.T) {
	const subagents = "tmp/app/chats/parent"
	w := New(t)
	w.Write("tmp/app/chats/session-1.jsonl", `{"sessionId":"parent"}`+"\n")
	w.Write(subagents+"/a.jsonl", "{}\n")
	longAgo := time.Now().Add(-time.Hour)
	Must(t, os.Chtimes(w.Path(subagents), longAgo, longAgo))
	memo := mapMemo{}
	sizes := func() (sizes []int64) {
		for _, file := range Agent.List(sessions.ListRequest{DataDir: w.Home.Dir, Memo: memo}).Sessions[0].Files {
			sizes = append(sizes, file.Stamp.Size)
		}
		return sizes
	}
	Equal(t, fmt.Sprint(sizes()), "[3]")
	w.Append(subagents+"/a.jsonl", "{}\n")
	Equal(t, fmt.Sprint(sizes()), "[6]")
	w.Write(subagents+"/b.jsonl", "{}\n")
	Equal(t, fmt.Sprint(sizes()), "[6 3]")
}
