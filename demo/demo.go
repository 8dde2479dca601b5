// Package demo generates believable Claude Code data dirs, for the demo, tests and benchmarks.
// The same options give the same bytes.
package demo

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"ccs/internal/disk"
	"ccs/sessions/claude"
)

// Options says what to generate.
type Options struct {
	Seed uint64
	// Now is the time that the sessions lead up to.
	Now time.Time
	// Workspace is the directory that the projects are in.
	Workspace string
	// Stories adds a dozen written sessions, and creates their projects in Workspace.
	Stories bool
	// Sessions made-up sessions are added, of about Bytes in all.
	Sessions int
	Bytes    int64
	// LongLine gives each made-up session a line of this many bytes.
	LongLine int
}

// Generate fills a data dir.
func Generate(home claude.Home, o Options) error {
	if o.Sessions > 0 {
		if err := generateBulk(home, o, o.Sessions); err != nil {
			return err
		}
	}
	if !o.Stories {
		return nil
	}
	var err error
	for i, story := range stories {
		t := New(o.Seed+uint64(i)+1, filepath.Join(o.Workspace, story.project), o.Now.Add(-story.age))
		t.Branch = story.branch
		story.tell(t, home)
		err = errors.Join(err, t.Write(home))
	}
	for name, content := range projectFiles {
		name = filepath.Join(o.Workspace, filepath.FromSlash(name))
		err = errors.Join(err, os.MkdirAll(filepath.Dir(name), disk.DirMode), os.WriteFile(name, []byte(content), disk.FileMode))
	}
	return err
}
