// Package demo generates believable Claude Code data dirs, for the demo, tests and benchmarks.
// The same options give the same bytes.
package demo

import (
	"path/filepath"
	"time"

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
	// Sessions is the number of made-up sessions to add. As among real ones, a few are empty, lost, or continued in another.
	Sessions int
	// Bytes is roughly their total size.
	Bytes int64
	// LongLine gives each made-up session that has a conversation of its own two lines of this many bytes: an image and a text.
	LongLine int
}

// Generate fills a data dir.
func Generate(home claude.Home, options Options) error {
	if options.Sessions > 0 {
		if err := generateBulk(home, options); err != nil {
			return err
		}
	}
	if options.Stories {
		return generateStories(home, options)
	}
	return nil
}

// generateStories adds the hand-written sessions, and the files of their projects.
func generateStories(home claude.Home, options Options) error {
	for i, story := range stories {
		dir := filepath.Join(options.Workspace, story.project)
		t := New(options.Seed+uint64(i)+1, dir, options.Now.Add(-story.age))
		t.Branch = story.branch
		story.script(t, home)
		if err := t.Write(home); err != nil {
			return err
		}
	}
	for name, content := range projectFiles {
		path := filepath.Join(options.Workspace, filepath.FromSlash(name))
		if err := createFile(path, []byte(content)); err != nil {
			return err
		}
	}
	return nil
}
