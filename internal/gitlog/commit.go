package gitlog

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
)

// ErrUnknownCommit says that a name is not that of one commit.
var ErrUnknownCommit = errors.New("no such commit")

// Commit is what a commit says of itself.
type Commit struct {
	Hash, Subject string
	// AuthoredAt stays the same through a rebase, and CommittedAt does not.
	AuthoredAt, CommittedAt time.Time
	Parents                 []string
}

// renameOptions fix how git finds renamed files, whatever its settings say.
func renameOptions() []string { return []string{"-M50%", "-l1000"} }

// Commit looks up any name that git has for a commit, such as a hash, a tag, HEAD~2 or :/words.
func (r Repository) Commit(ctx context.Context, name string) (Commit, error) {
	object, err := r.objectNamed(ctx, name)
	if err != nil {
		return Commit{}, err
	}
	printed, err := r.output(ctx, "", "rev-list", "--max-count=1", "--encoding=UTF-8", "--format=%H%n%at %ct%n%P%n%s", object, "--")
	if err != nil {
		return Commit{}, err
	}
	// The first line is a heading. For an object that leads to no commit, there are no lines.
	lines := strings.Split(printed, "\n")
	if len(lines) < 5 {
		return Commit{}, ErrUnknownCommit
	}
	authored, committed, _ := strings.Cut(lines[2], " ")
	return Commit{
		Hash:        lines[1],
		AuthoredAt:  unixTime(authored),
		CommittedAt: unixTime(committed),
		Parents:     strings.Fields(lines[3]),
		Subject:     lines[4],
	}, nil
}

// objectNamed returns an object's hash. The name goes to git's input, where it cannot be taken for an option.
func (r Repository) objectNamed(ctx context.Context, name string) (string, error) {
	if name == "" || strings.ContainsAny(name, "\n\x00") {
		return "", ErrUnknownCommit
	}
	printed, err := r.output(ctx, name+"\n", "cat-file", "--batch-check=%(objectname)")
	var failure *gitError
	switch {
	case errors.As(err, &failure):
		return "", fmt.Errorf("%w (%w)", ErrUnknownCommit, err)
	case err != nil:
		return "", err
	case strings.HasSuffix(printed, " ambiguous\n"):
		return "", fmt.Errorf("%w (several hashes start like this)", ErrUnknownCommit)
	case strings.Contains(printed, " "):
		return "", ErrUnknownCommit
	}
	return strings.TrimSpace(printed), nil
}

// unixTime is zero for the broken dates that some old commits have.
func unixTime(seconds string) time.Time {
	number, err := strconv.ParseInt(seconds, 10, 64)
	if err != nil {
		return time.Time{}
	}
	return time.Unix(number, 0)
}

// Changes lists the files that a commit changed. A merge is compared with its first parent, so it has all that it brought in.
func (r Repository) Changes(ctx context.Context, commit Commit) (changes []Change, err error) {
	// Attributes can call any file binary. With --text, the content alone decides.
	args := []string{
		"diff-tree", "-r", "--patch", "--unified=0", "--inter-hunk-context=0", "--root", "--no-commit-id", "--text",
		"--no-color", "--no-ext-diff", "--no-textconv", "--diff-algorithm=myers", "--indent-heuristic",
		"--src-prefix=a/", "--dst-prefix=b/", "--ignore-submodules=all",
	}
	args = append(args, renameOptions()...)
	if len(commit.Parents) > 0 {
		args = append(args, commit.Parents[0])
	}
	args = append(args, commit.Hash, "--")
	err = r.run(ctx, "", args, func(patch io.Reader) (err error) {
		changes, err = parsePatch(patch)
		return err
	})
	return changes, err
}
