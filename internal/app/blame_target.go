package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"ccs/internal/anypath"
	"ccs/internal/blame"
	"ccs/internal/disk"
	"ccs/internal/gitdir"
	"ccs/internal/gitlog"
)

const (
	largestBlamedFile = 32 << 20
	// blameContextLines is how many lines on each side of a range help to tell which edit it is from.
	blameContextLines = 20
)

// BlameKind says what a blame is about.
type BlameKind uint8

// The kinds.
const (
	BlameOfCommit BlameKind = iota
	BlameOfLines
	BlameOfFile
)

// BlameSubject is the lines that a typed target stands for.
type BlameSubject struct {
	Kind     BlameKind
	Question blame.Question
	// HistoryProblem says why git could not be asked about a file. The answer then goes by the file's content and present name.
	HistoryProblem error
}

// lineSuffix matches FILE:12 and FILE:12-20, and the forms that compilers, grep, git and links have:
// FILE:12:5, FILE:12:, FILE:12,20 and FILE#L12-L20.
var lineSuffix = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^(.+?)(?::|#L)(\d+)(?:[-,–]L?(\d+))?(?::\d+)?:?$`)
})

// subjectOf works out whether a target is a file, some lines of one, or a commit.
func (c Caller) subjectOf(ctx context.Context, target string) (BlameSubject, error) {
	if !c.hasFile(target) {
		target = strings.TrimSpace(target)
	}
	if target == "" {
		return BlameSubject{}, badRequest("give a commit, a FILE, FILE:LINE or FILE:FROM-TO")
	}
	if c.hasFile(target) {
		if c.hasCommit(ctx, target) {
			const ambiguous = "%q is both a file and a commit: write ./%[1]s for the file, or %[1]s~0 for the commit"
			return BlameSubject{}, badRequest(ambiguous, target)
		}
		return c.fileSubject(ctx, target, nil)
	}
	name := target
	if parts := lineSuffix().FindStringSubmatch(target); parts != nil {
		name = parts[1]
		if c.hasFile(name) {
			return c.fileSubject(ctx, name, &typedLines{first: parts[2], last: cmp.Or(parts[3], parts[2])})
		}
	}
	repository, commit, err := c.findCommit(ctx, target)
	if err != nil {
		return BlameSubject{}, c.explainUnknownTarget(target, name, err)
	}
	return commitSubject(ctx, repository, commit)
}

// hasFile reports whether a typed path leads to anything but a directory.
func (c Caller) hasFile(typed string) bool {
	path, err := c.absolute(typed)
	if err != nil {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

// canOnlyBePath reports whether a target starts as no name of a commit can.
func canOnlyBePath(target string) bool {
	return anypath.IsAbs(target) || strings.HasPrefix(target, ".") || strings.HasPrefix(target, "~")
}

func (c Caller) hasCommit(ctx context.Context, name string) bool {
	if canOnlyBePath(name) || c.Dir == "" {
		return false
	}
	// Any directory of a checkout will do, which spares asking git for its top.
	_, err := gitlog.Repository{Root: c.Dir}.Commit(ctx, name)
	return err == nil
}

func (c Caller) findCommit(ctx context.Context, name string) (gitlog.Repository, gitlog.Commit, error) {
	if canOnlyBePath(name) {
		return gitlog.Repository{}, gitlog.Commit{}, gitlog.ErrUnknownCommit
	}
	if c.Dir == "" {
		return gitlog.Repository{}, gitlog.Commit{}, ErrNoRepository
	}
	repository, err := gitlog.Open(ctx, c.Dir)
	if err != nil {
		return repository, gitlog.Commit{}, err
	}
	commit, err := repository.Commit(ctx, name)
	return repository, commit, err
}

// explainUnknownTarget says why a target is neither a file nor a commit. name is the target without any line numbers.
func (c Caller) explainUnknownTarget(target, name string, commitErr error) error {
	path, err := c.absolute(name)
	if err != nil {
		return err
	}
	_, statErr := os.Stat(path)
	colon := strings.LastIndex(target, ":")
	switch {
	case errors.Is(commitErr, context.Canceled):
		return commitErr
	case statErr == nil:
		return badRequest("%s is a directory; give a file in it, or a commit", name)
	case colon > 0 && c.hasFile(target[:colon]):
		return badRequest("%q is not a line or a range of lines, such as 12 or 12-20", target[colon+1:])
	case errors.Is(statErr, os.ErrPermission):
		return statErr
	case name != target || canOnlyBePath(target):
		return fmt.Errorf("there is no file %s", path)
	case strings.Contains(target, "..") && !strings.Contains(target, "../"):
		return badRequest("%s is a range of commits; give one commit", target)
	case errors.Is(commitErr, gitlog.ErrUnknownCommit):
		return fmt.Errorf("%q: no such file, and %w", target, commitErr)
	}
	return fmt.Errorf("there is no file %q, and no commit can be looked up: %w", target, commitErr)
}

func commitSubject(ctx context.Context, repository gitlog.Repository, commit gitlog.Commit) (BlameSubject, error) {
	changes, err := repository.Changes(ctx, commit)
	if err != nil {
		return BlameSubject{}, err
	}
	question := blame.Question{Root: repository.Root, OtherRoots: otherCheckouts(repository.Root), Commit: blamedCommit(&commit)}
	for _, change := range changes {
		file := blame.File{Path: change.Path, Lines: blamedLines(change.Added), Removed: blamedLines(change.Removed)}
		if change.EarlierPath != "" {
			file.EarlierPaths = []string{change.EarlierPath}
		}
		question.Files = append(question.Files, file)
	}
	return BlameSubject{Kind: BlameOfCommit, Question: question}, nil
}

// typedLines is a range as it was typed. Both ends are digits.
type typedLines struct{ first, last string }

// within checks the range against a file.
func (t typedLines) within(name string, count int) (first, last int, err error) {
	// A number that is too large for an int comes back as the largest one, which is past any end.
	first, _ = strconv.Atoi(t.first)
	last, _ = strconv.Atoi(t.last)
	switch {
	case first == 0 || last == 0:
		return 0, 0, badRequest("there is no line 0: lines count from 1")
	case last < first:
		return 0, 0, badRequest("the range %s-%s is reversed; write %[2]s-%[1]s", t.first, t.last)
	case count == 0:
		return 0, 0, fmt.Errorf("line %s is past the end of %s, which is empty", t.last, name)
	case last > count:
		return 0, 0, fmt.Errorf("line %s is past the end of %s, whose last line is %d", t.last, name, count)
	}
	return first, last, nil
}

// fileSubject asks about some lines of a file as it is on the disk or, if span is nil, about all of them.
func (c Caller) fileSubject(ctx context.Context, name string, span *typedLines) (BlameSubject, error) {
	path, err := c.absolute(name)
	if err != nil {
		return BlameSubject{}, err
	}
	path = disk.Resolve(path)
	content, err := disk.ReadSmall(path, largestBlamedFile)
	if err != nil {
		return BlameSubject{}, err
	}
	if slices.Contains(content, 0) {
		return BlameSubject{}, fmt.Errorf("%s is a binary file, so it has no lines to trace", name)
	}
	lines := gitlog.SplitLines(string(content))
	subject := BlameSubject{Kind: BlameOfFile}
	first, last := 1, len(lines)
	if span != nil {
		subject.Kind = BlameOfLines
		first, last, err = span.within(name, len(lines))
		if err != nil {
			return BlameSubject{}, err
		}
	}
	firstShown := max(first-blameContextLines, 1)
	lastShown := min(last+blameContextLines, len(lines))

	root, inRoot := placeInCheckout(path)
	var history gitlog.History
	if disk.Exists(filepath.Join(root, ".git")) {
		history, subject.HistoryProblem = gitlog.Repository{Root: root}.History(ctx, inRoot, lines, firstShown, lastShown)
	}
	file := blame.File{Path: inRoot, EarlierPaths: history.EarlierPaths, Lines: blamedLines(lines[firstShown-1 : lastShown])}
	converted := map[*gitlog.Commit]*blame.Commit{}
	for i := range file.Lines {
		line := &file.Lines[i]
		line.Context = line.Number < first || line.Number > last
		if commit := history.Commits[line.Number]; commit != nil {
			converted[commit] = cmp.Or(converted[commit], blamedCommit(commit))
			line.Commit = converted[commit]
		}
	}
	subject.Question = blame.Question{Root: root, OtherRoots: otherCheckouts(root), Files: []blame.File{file}}
	return subject, ctx.Err()
}

// placeInCheckout splits a path at the top of its checkout or, outside git, at its folder. It does not need git to be installed.
func placeInCheckout(path string) (root, inRoot string) {
	root = filepath.Dir(path)
	for dir := root; dir != ""; dir = anypath.Parent(dir) {
		if disk.Exists(filepath.Join(dir, ".git")) {
			root = dir
			break
		}
	}
	inRoot, _ = anypath.Within(root, path)
	return root, inRoot
}

// otherCheckouts lists a repository's main checkout and worktrees, but for the given one.
func otherCheckouts(root string) []string {
	place := gitdir.PlaceAt(root)
	if place.Root == "" {
		return nil
	}
	return slices.DeleteFunc(append(place.Worktrees(), place.Root), func(dir string) bool { return dir == root })
}

func blamedCommit(commit *gitlog.Commit) *blame.Commit {
	return &blame.Commit{Hash: commit.Hash, Subject: commit.Subject, Authored: commit.AuthoredAt, Committed: commit.CommittedAt}
}

func blamedLines(lines []gitlog.Line) []blame.Line {
	converted := make([]blame.Line, len(lines))
	for i, line := range lines {
		converted[i] = blame.Line{Number: line.Number, Text: line.Text}
	}
	return converted
}
