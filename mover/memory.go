package mover

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"ccs/internal/disk"
	"ccs/internal/gitdir"
	"ccs/internal/text"
	"ccs/sessions"
	"ccs/sessions/claude"
)

const (
	memoryIndex   = "MEMORY.md"
	largestMemory = 16 << 20
)

func memoryOf(dir string) string {
	return claude.Place{Folder: claude.FolderName(dir)}.InFolder(claude.MemoryDir)
}

// memoryMerge is one memory folder on its way into another.
type memoryMerge struct {
	*Plan
	// origin is the data dir that has the source.
	origin               claude.Home
	source, target, from string
	how                  transfer
	// renamed holds the old and the new name of each file that would have overwritten another.
	renamed [][2]string
	// stepsBefore is how many steps the plan had when an import's merge began.
	stepsBefore int
}

// moveMemory merges a directory's memory into another's without overwriting anything.
// Memory that a staying session uses is copied.
func (p *Plan) moveMemory(from, to string, staying map[string]*sessions.Session) error {
	m := memoryMerge{Plan: p, origin: p.home(), source: memoryOf(from), target: memoryOf(to), from: from}
	source, target := p.home().Path(m.source), p.home().Path(m.target)
	if !disk.IsDir(source) || disk.Same(source, target) || p.memories[m.source] {
		return nil
	}
	p.memories[m.source] = true
	m.how.keep = usesMemory(staying, from)
	if disk.IsSymlink(source) {
		if !disk.Exists(target) {
			_, err := p.carry(m.source, m.target, m.how)
			return err
		}
		m.how.keep = true // What the link leads to is not in the data dir.
	}
	children, err := os.ReadDir(source)
	if err != nil {
		return err
	}
	for _, child := range children {
		if err := p.home().Walk(m.source+"/"+child.Name(), m.mergeFile); err != nil {
			return err
		}
	}
	switch {
	case !m.how.keep:
		p.EmptiedDirs = append(p.EmptiedDirs, m.source, path.Dir(m.source))
	case len(children) > 0:
		p.note("the memory of %s is copied, because something else still uses it", from)
	}
	return m.mergeIndex()
}

// memoryFiles looks through a folder that is a symlink, and through none inside it.
func memoryFiles(home claude.Home, folder string) (names []string, err error) {
	children, err := os.ReadDir(home.Path(folder))
	if disk.IsMissing(err) {
		return nil, nil
	}
	for _, child := range children {
		err = errors.Join(err, home.Walk(folder+"/"+child.Name(), func(name string, info fs.FileInfo) error {
			if info.Mode().IsRegular() {
				names = append(names, name)
			}
			return nil
		}))
	}
	return names, err
}

// importMemory merges a directory's memory from another data dir.
func (p *Plan) importMemory(origin claude.Home, from, to string) error {
	m := memoryMerge{Plan: p, origin: origin, source: memoryOf(from), target: memoryOf(to), from: from, how: transfer{keep: true}, stepsBefore: len(p.steps)}
	names, err := memoryFiles(origin, m.source)
	if err != nil || names == nil || p.memories[m.source] {
		return err
	}
	p.memories[m.source] = true
	for _, name := range names {
		info, err := os.Stat(origin.Path(name))
		if err == nil {
			err = m.mergeFile(name, info)
		}
		if err != nil {
			return err
		}
	}
	return m.mergeIndex()
}

// carry copies a file that is another data dir's.
func (m *memoryMerge) carry(source, destination string, how transfer) (*step, error) {
	if m.origin == m.home() || destination == "" {
		return m.Plan.carry(source, destination, how)
	}
	return m.add("", destination, m.engine.filePart(m.origin.Path(source), 0, disk.StampOf(m.origin.Path(source)).Size, nil))
}

// usesMemory reports whether a session shares dir's project folder, or is in one of its worktrees.
func usesMemory(list map[string]*sessions.Session, dir string) bool {
	folder, checked := claude.FolderName(dir), map[string]bool{}
	for _, s := range list {
		if !s.HasTranscript() {
			continue
		}
		if s.Folder == folder || !checked[s.Dir] && gitdir.Describe(s.Dir).Root == dir {
			return true
		}
		checked[s.Dir] = true
	}
	return false
}

func (m *memoryMerge) taken(name string) bool {
	return disk.Exists(m.home().Path(name)) || m.published[name] != nil
}

func (m *memoryMerge) same(name, there string) bool {
	ours, errOurs := disk.ReadSmall(m.origin.Path(m.source, name), largestMemory)
	theirs, errTheirs := disk.ReadSmall(m.home().Path(m.target, there), largestMemory)
	return errOurs == nil && errTheirs == nil && bytes.Equal(ours, theirs)
}

func (m *memoryMerge) mergeFile(source string, info fs.FileInfo) error {
	name := strings.TrimPrefix(source, m.source+"/")
	switch {
	case info.IsDir() && !m.how.keep:
		m.EmptiedDirs = append(m.EmptiedDirs, source)
	case info.IsDir(), name == memoryIndex:
	default:
		free, ext := name, path.Ext(name)
		for n := 1; m.taken(m.target + "/" + free); n++ {
			if m.same(name, free) {
				_, err := m.carry(source, "", m.how)
				return err
			}
			free = fmt.Sprintf("%s.moved-%d%s", strings.TrimSuffix(name, ext), n, ext)
		}
		if free != name {
			m.renamed = append(m.renamed, [2]string{name, free})
			m.note("both projects have a different memory/%s; the moved one is now %s", name, free)
		}
		_, err := m.carry(source, m.target+"/"+free, m.how)
		return err
	}
	return nil
}

// mergeIndex makes the target's index name both sets of files.
func (m *memoryMerge) mergeIndex() error {
	source, target := m.source+"/"+memoryIndex, m.target+"/"+memoryIndex
	ours, err := disk.ReadSmall(m.origin.Path(source), largestMemory)
	hasIndex := !disk.IsMissing(err)
	if err != nil && hasIndex {
		return err
	}
	switch {
	case m.renamed == nil && !hasIndex:
		return nil
	case m.renamed == nil && !m.taken(target):
		_, err := m.carry(source, target, m.how)
		return err
	case hasIndex:
		if _, err := m.carry(source, "", m.how); err != nil || m.renamed == nil && m.same(memoryIndex, memoryIndex) {
			return err
		}
	}
	theirs, err := disk.ReadSmall(m.home().Path(target), largestMemory)
	if err != nil && !disk.IsMissing(err) {
		return err
	}
	heading := "\n## Moved from " + text.OneLine(m.from, 300) + "\n\n"
	if m.renamed == nil && len(m.steps) == m.stepsBefore && bytes.Contains(theirs, []byte(heading)) {
		return nil // It was imported before, and has no new file.
	}
	index, kept := strings.TrimRight(string(ours), "\r\n")+"\n", ""
	for _, names := range m.renamed {
		link := func(name string) string { return "- [" + name + "](" + name + ")\n" }
		index = strings.NewReplacer("("+names[0]+")", "("+names[1]+")", "(./"+names[0]+")", "("+names[1]+")").Replace(index)
		if !strings.Contains(index, names[1]) {
			index += link(names[1])
		}
		if !bytes.Contains(theirs, []byte(names[0])) {
			kept += link(names[0])
		}
	}
	s, err := m.put(target, string(theirs))
	if err == nil {
		s.content = append(s.content, linesPart(kept+heading+strings.TrimLeft(index, "\n")))
	}
	return err
}
