// Package gitlog reads a repository's history with the user's own git, which knows every layout of one.
// No setting of git changes an answer, and git is never asked for work that would start another program or use the network.
package gitlog

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// These errors say why there is no history to read.
var (
	ErrNoGit        = errors.New("git is not installed, or not on the PATH")
	ErrNoRepository = errors.New("the directory is not in a git repository")
)

// Repository is the history of one checkout.
type Repository struct {
	// Root is the top of the checkout, or a bare repository's own folder.
	Root string
}

// Open finds the repository that holds a directory.
func Open(ctx context.Context, dir string) (Repository, error) {
	inside := Repository{Root: dir}
	root, err := inside.output(ctx, "", "rev-parse", "--show-toplevel")
	if isRefusal(err, "must be run in a work tree") || err == nil && root == "" {
		root, err = inside.output(ctx, "", "rev-parse", "--absolute-git-dir")
	}
	if isRefusal(err, "not a git repository") {
		return Repository{}, ErrNoRepository
	}
	if err != nil {
		return Repository{}, err
	}
	return Repository{Root: filepath.FromSlash(strings.TrimSuffix(root, "\n"))}, nil
}

// gitError is what git said when it failed.
type gitError struct{ said string }

func (e *gitError) Error() string { return "git: " + e.said }

func isRefusal(err error, words string) bool {
	var failure *gitError
	return errors.As(err, &failure) && strings.Contains(failure.said, words)
}

// output runs git, and returns all that it prints.
func (r Repository) output(ctx context.Context, input string, args ...string) (string, error) {
	var printed []byte
	err := r.run(ctx, input, args, func(stdout io.Reader) (err error) {
		printed, err = io.ReadAll(stdout)
		return err
	})
	return string(printed), err
}

// run starts git, and gives its output to read, which must read it to the end.
func (r Repository) run(ctx context.Context, input string, args []string, read func(io.Reader) error) error {
	common := []string{
		"--no-pager", "--literal-pathspecs", "--no-optional-locks", "-C", r.Root,
		"-c", "core.fsmonitor=", "-c", "core.quotePath=true", "-c", "log.showSignature=false",
	}
	cmd := exec.CommandContext(ctx, "git", slices.Concat(common, args)...)
	cmd.Env = environment()
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); errors.Is(err, exec.ErrNotFound) {
		return ErrNoGit
	} else if err != nil {
		return fmt.Errorf("cannot start git: %w", err)
	}
	readErr := read(stdout)
	err = cmd.Wait()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil && stderr.Len() > 0:
		return &gitError{said: strings.TrimPrefix(strings.TrimSpace(stderr.String()), "fatal: ")}
	case err != nil:
		return &gitError{said: err.Error()}
	}
	return readErr
}

// environment leaves out the variables that choose another repository or change git's output.
// Those that say where git and its configuration are stay, since that lists the directories that the user trusts.
func environment() []string {
	variables := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		isNeeded := strings.HasPrefix(name, "GIT_CONFIG_") || name == "GIT_EXEC_PATH" ||
			name == "GIT_CEILING_DIRECTORIES" || name == "GIT_DISCOVERY_ACROSS_FILESYSTEM"
		return strings.HasPrefix(name, "GIT_") && !isNeeded
	})
	// A partial clone would fetch what it lacks. Older versions of git know only the second way to forbid that.
	return append(variables, "LC_ALL=C", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
}
