package mover

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"ccs/internal/disk"
	"ccs/internal/gitdir"
	"ccs/internal/text"
	"ccs/sessions"
	"ccs/sessions/claude"
)

const (
	memoryIndex   = "MEMORY.md"
	maxMemorySize = 16 << 20
	// maxHeadingLength limits the directory's name in the heading that a merge adds to the index.
	maxHeadingLength = 300
)

// memoryFolder names the folder that has a directory's memory.
func memoryFolder(dir string) string {
	return claude.Place{Folder: claude.FolderName(dir)}.InFolder(claude.MemoryDir)
}

// memoryMerge plans merging one memory folder into another.
type memoryMerge struct {
	*Plan
	// sourceHome is the data dir that has the source. It is another one for an import.
	sourceHome claude.Home
	// source and target are the memory folders, and fromDir is the directory that the source belongs to.
	source, target, fromDir string
	options                 transferOptions
	// renamed has the files that got a new name, because they would have overwritten another.
	renamed []renamedFile
	// stepsBefore is how many steps the plan had when an import's merge began.
	stepsBefore int
}

type renamedFile struct{ oldName, newName string }

// moveMemory merges a directory's memory into another's without overwriting anything.
// If one of the staying sessions uses that memory, it is copied and not moved.
func (p *Plan) moveMemory(from, to string, staying map[string]*sessions.Session) error {
	m := memoryMerge{Plan: p, sourceHome: p.home(), source: memoryFolder(from), target: memoryFolder(to), fromDir: from}
	sourcePath := p.home().Path(m.source)
	targetPath := p.home().Path(m.target)
	if !disk.IsDir(sourcePath) || disk.Same(sourcePath, targetPath) || p.mergedMemories[m.source] {
		return nil
	}
	p.mergedMemories[m.source] = true
	if p.writes(m.target) {
		p.addNote("the memory of %s stays where it is, because that of %s becomes a link to another folder", from, to)
		return nil
	}
	m.options.keepSource = usesMemory(staying, from)
	if disk.IsSymlink(sourcePath) {
		if !disk.Exists(targetPath) && !m.addsToTarget() {
			_, err := p.transferFile(m.source, m.target, m.options)
			return err
		}
		m.options.keepSource = true // What the link leads to is not in the data dir.
	}
	children, err := os.ReadDir(sourcePath)
	if err != nil {
		return err
	}
	for _, child := range children {
		if err := p.home().Walk(m.source+"/"+child.Name(), m.mergeFile); err != nil {
			return err
		}
	}
	switch {
	case !m.options.keepSource:
		p.EmptiedDirs = append(p.EmptiedDirs, m.source, path.Dir(m.source))
	case len(children) > 0:
		p.addNote("the memory of %s is copied, because something else still uses it", from)
	}
	return m.mergeIndex()
}

// memoryFiles lists the regular files of a memory folder. The folder may be a symlink, but no symlink inside it is followed.
func memoryFiles(home claude.Home, folder string) (names []string, err error) {
	children, err := os.ReadDir(home.Path(folder))
	if disk.IsMissing(err) {
		return nil, nil
	}
	for _, child := range children {
		walkErr := home.Walk(folder+"/"+child.Name(), func(name string, info fs.FileInfo) error {
			if info.Mode().IsRegular() {
				names = append(names, name)
			}
			return nil
		})
		err = errors.Join(err, walkErr)
	}
	return names, err
}

// importMemory merges a directory's memory from another data dir.
func (p *Plan) importMemory(sourceHome claude.Home, from, to string) error {
	m := memoryMerge{
		Plan:        p,
		sourceHome:  sourceHome,
		source:      memoryFolder(from),
		target:      memoryFolder(to),
		fromDir:     from,
		options:     transferOptions{keepSource: true},
		stepsBefore: len(p.steps),
	}
	names, err := memoryFiles(sourceHome, m.source)
	if err != nil || names == nil || p.mergedMemories[m.source] {
		return err
	}
	p.mergedMemories[m.source] = true
	for _, name := range names {
		info, err := os.Stat(sourceHome.Path(name))
		if err != nil {
			return err
		}
		if err := m.mergeFile(name, info); err != nil {
			return err
		}
	}
	return m.mergeIndex()
}

// usesMemory reports whether any of the sessions shares dir's project folder, or is in one of its worktrees.
func usesMemory(list map[string]*sessions.Session, dir string) bool {
	folder := claude.FolderName(dir)
	checkedDirs := map[string]bool{}
	for _, s := range list {
		if !s.HasTranscript() {
			continue
		}
		if s.Folder == folder {
			return true
		}
		if !checkedDirs[s.Dir] && gitdir.Describe(s.Dir).Root == dir {
			return true
		}
		checkedDirs[s.Dir] = true
	}
	return false
}

// sameContent compares a file of the source folder with one of the target folder.
func (m *memoryMerge) sameContent(sourceName, targetName string) bool {
	source, sourceErr := disk.ReadSmall(m.sourceHome.Path(m.source, sourceName), maxMemorySize)
	target, targetErr := m.readTarget(m.target + "/" + targetName)
	return sourceErr == nil && targetErr == nil && bytes.Equal(source, target)
}

// readTarget reads a file of the target folder as the plan has it so far.
func (m *memoryMerge) readTarget(name string) ([]byte, error) {
	if index, isMerged := m.plannedIndexes[name]; isMerged {
		return []byte(index), nil
	}
	return disk.ReadSmall(cmp.Or(m.plannedMemory[name], m.home().Path(name)), maxMemorySize)
}

// addsToTarget reports whether the plan already puts a file into the target folder.
func (m *memoryMerge) addsToTarget() bool {
	return slices.ContainsFunc(m.steps, func(s *step) bool { return strings.HasPrefix(s.Destination, m.target+"/") })
}

// transfer is transferFile for a source that may be in another data dir.
func (m *memoryMerge) transfer(source, destination string) error {
	if destination != "" {
		m.plannedMemory[destination] = m.sourceHome.Path(source)
	}
	if m.sourceHome == m.home() || destination == "" {
		_, err := m.transferFile(source, destination, m.options)
		return err
	}
	path := m.sourceHome.Path(source)
	_, err := m.addStep("", destination, m.engine.filePart(path, 0, disk.StampOf(path).Size, nil))
	return err
}

// mergeFile plans one entry of the source folder, other than the index. If the target has a different file
// of that name, this one becomes NAME.moved-N.EXT.
func (m *memoryMerge) mergeFile(source string, info fs.FileInfo) error {
	if info.IsDir() {
		if !m.options.keepSource {
			m.EmptiedDirs = append(m.EmptiedDirs, source)
		}
		return nil
	}
	name := strings.TrimPrefix(source, m.source+"/")
	if name == memoryIndex {
		return nil
	}
	newName := name
	extension := path.Ext(name)
	for n := 1; m.isTaken(m.target + "/" + newName); n++ {
		if m.sameContent(name, newName) {
			return m.transfer(source, "")
		}
		newName = fmt.Sprintf("%s.moved-%d%s", strings.TrimSuffix(name, extension), n, extension)
	}
	if newName != name {
		m.renamed = append(m.renamed, renamedFile{oldName: name, newName: newName})
		m.addNote("both projects have a different memory/%s; the moved one is now %s", name, newName)
	}
	return m.transfer(source, m.target+"/"+newName)
}

// mergeIndex makes the target's index name both sets of files.
func (m *memoryMerge) mergeIndex() error {
	source := m.source + "/" + memoryIndex
	target := m.target + "/" + memoryIndex
	sourceIndex, err := disk.ReadSmall(m.sourceHome.Path(source), maxMemorySize)
	sourceHasIndex := !disk.IsMissing(err)
	if err != nil && sourceHasIndex {
		return err
	}
	noneRenamed := m.renamed == nil
	switch {
	case noneRenamed && !sourceHasIndex:
		return nil
	case noneRenamed && !m.isTaken(target):
		return m.transfer(source, target)
	case sourceHasIndex:
		if err := m.transfer(source, ""); err != nil {
			return err
		}
		if noneRenamed && m.sameContent(memoryIndex, memoryIndex) {
			return nil
		}
	}

	targetIndex, err := m.readTarget(target)
	if err != nil && !disk.IsMissing(err) {
		return err
	}
	heading := "\n## Moved from " + text.OneLine(m.fromDir, maxHeadingLength) + "\n\n"
	if noneRenamed && len(m.steps) == m.stepsBefore && bytes.Contains(targetIndex, []byte(heading)) {
		return nil // It was imported before, and has no new file.
	}
	return m.appendToIndex(target, string(targetIndex), m.indexAddition(string(sourceIndex), string(targetIndex), heading))
}

// appendToIndex plans the index as its text so far and an addition. An earlier merge of the plan may have a step for it already.
func (m *memoryMerge) appendToIndex(name, soFar, addition string) (err error) {
	s := m.byDestination[name]
	if s == nil {
		s, err = m.putFile(name, soFar)
		if err != nil {
			return err
		}
	}
	s.After.Link = ""
	s.content = []part{linesPart(soFar), linesPart(addition)}
	if soFar != "" && !strings.HasSuffix(soFar, "\n") {
		soFar += "\n"
	}
	m.plannedIndexes[name] = soFar + addition
	return nil
}

// indexAddition returns the text to append to the target's index: the heading, and the source's index with its links
// pointed at the new names. Where two files had one name, each gets a link if it has none.
func (m *memoryMerge) indexAddition(sourceIndex, targetIndex, heading string) string {
	link := func(name string) string { return "- [" + name + "](" + name + ")\n" }
	sourceIndex = strings.TrimRight(sourceIndex, "\r\n") + "\n"
	targetLinks := ""
	for _, file := range m.renamed {
		newLink := "(" + file.newName + ")"
		sourceIndex = strings.NewReplacer("("+file.oldName+")", newLink, "(./"+file.oldName+")", newLink).Replace(sourceIndex)
		if !strings.Contains(sourceIndex, file.newName) {
			sourceIndex += link(file.newName)
		}
		if !strings.Contains(targetIndex, file.oldName) {
			targetLinks += link(file.oldName)
		}
	}
	return targetLinks + heading + strings.TrimLeft(sourceIndex, "\n")
}
