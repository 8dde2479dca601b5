package llm

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"ccs/internal/disk"
	"ccs/sessions/claude"
)

// claudeCLI asks a model by running Claude Code, and so with the user's own login.
type claudeCLI struct {
	home           claude.Home
	program, model string
}

// Without these settings the call would run the client's cleanup, and send any file that the text names.
const cliSettings = `{"cleanupPeriodDays":36500,"disableAllHooks":true,"env":{"CLAUDE_CODE_DISABLE_ATTACHMENTS":"1"}}`

// Safe mode is turned on by its variable, because a Claude Code that is too old for it would refuse the flag.
// In such a release, the other variables and the flags keep the user's customisations out.
var cliVariables = []string{
	"CLAUDE_CODE_SAFE_MODE=1", "CLAUDE_CODE_DISABLE_CLAUDE_MDS=1", "CLAUDE_CODE_DISABLE_AUTO_MEMORY=1", "CLAUDE_CODE_MAX_RETRIES=1",
}

const (
	instructionsFile = "instructions.txt"
	settingsFile     = "settings.json"
)

func (c claudeCLI) ask(ctx context.Context, instructions, material string) (string, error) {
	// ccs's own folder is private, and has no project's settings in it.
	dir := c.home.Path(claude.OwnDir)
	cache := filepath.Join(dir, "cache")
	if err := os.MkdirAll(cache, disk.DirMode); err != nil {
		return "", err
	}
	scratch, err := os.MkdirTemp(cache, "ask-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // It holds nothing of any session.
	if err := os.WriteFile(filepath.Join(scratch, instructionsFile), []byte(instructions), disk.FileMode); err != nil {
		return "", err
	}
	if err := os.WriteFile(filepath.Join(scratch, settingsFile), []byte(cliSettings), disk.FileMode); err != nil {
		return "", err
	}

	cmd := exec.CommandContext(ctx, c.program, cliArguments(c.model, "cache/"+filepath.Base(scratch))...)
	cmd.Dir = dir
	cmd.Env = append(c.home.Environ(dir), cliVariables...)
	cmd.Stdin = strings.NewReader(material)
	cmd.WaitDelay = time.Second
	stamp := disk.StampOf(c.home.Path(claude.CleanupStampFile))
	output, err := cmd.Output()
	c.removeNewCleanupStamp(stamp)
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		slog.Debug("claude failed", "status", exit.ExitCode())
		stdout := strings.TrimSpace(string(output))
		stderr := strings.TrimSpace(string(exit.Stderr))
		return "", errors.New(cmp.Or(stdout, stderr, err.Error()))
	}
	return string(output), err
}

// cliArguments has no argument that needs quoting. On Windows the client can be claude.cmd, whose arguments go through
// cmd.exe, which mangles quotes and stops at a line break. So the texts are in files, in a folder named by a relative path.
func cliArguments(model, folder string) []string {
	return []string{
		"-p", "--no-session-persistence", "--tools=", "--strict-mcp-config", "--disable-slash-commands", "--model", model,
		"--system-prompt-file", folder + "/" + instructionsFile, "--settings", folder + "/" + settingsFile,
	}
}

// removeNewCleanupStamp stops the call from postponing Claude Code's cleanup of old sessions. If a cleanup is due, a call that
// lasts a few seconds records one, although it deleted nothing. Removing the record makes the cleanup due again.
func (c claudeCLI) removeNewCleanupStamp(before disk.Stamp) {
	path := c.home.Path(claude.CleanupStampFile)
	if disk.StampOf(path) != before {
		_ = os.Remove(path) // At worst, the cleanup comes later.
	}
}
