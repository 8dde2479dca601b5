package llm

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"ccs/internal/disk"
	"ccs/sessions/claude"
)

// cli uses the user's own login.
type cli struct {
	home           claude.Home
	program, model string
}

// Without these settings the call would run the client's cleanup, and send any file that the text names.
const cliSettings = `{"cleanupPeriodDays":36500,"disableAllHooks":true,"env":{"CLAUDE_CODE_DISABLE_ATTACHMENTS":"1"}}`

// Safe mode is asked for by its variable, since a client that is too old for it refuses the flag.
// There the other variables and the flags keep the user's customisations out.
var cliVariables = []string{
	"CLAUDE_CODE_SAFE_MODE=1", "CLAUDE_CODE_DISABLE_CLAUDE_MDS=1", "CLAUDE_CODE_DISABLE_AUTO_MEMORY=1", "CLAUDE_CODE_MAX_RETRIES=1",
}

const (
	instructionsFile = "instructions.txt"
	settingsFile     = "settings.json"
)

func (c cli) ask(ctx context.Context, instructions, material string) (string, error) {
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
	for name, text := range map[string]string{instructionsFile: instructions, settingsFile: cliSettings} {
		if err := os.WriteFile(filepath.Join(scratch, name), []byte(text), disk.FileMode); err != nil {
			return "", err
		}
	}

	cmd := exec.CommandContext(ctx, c.program, cliArguments(c.model, "cache/"+filepath.Base(scratch))...)
	cmd.Dir = dir
	cmd.Env = append(c.home.Environ(dir), cliVariables...)
	cmd.Stdin = strings.NewReader(material)
	cmd.WaitDelay = time.Second
	stamp := disk.StampOf(c.home.Path(claude.CleanupStampFile))
	output, err := cmd.Output()
	c.removeNewCleanupStamp(stamp)
	if exit := new(exec.ExitError); errors.As(err, &exit) {
		return "", errors.New(cmp.Or(strings.TrimSpace(string(output)), strings.TrimSpace(string(exit.Stderr)), err.Error()))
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

// removeNewCleanupStamp keeps the call from putting off the user's cleanup. A call that lasts a few seconds records a cleanup,
// though it deleted nothing. It does so only when one is due, and with no record one is due again.
func (c cli) removeNewCleanupStamp(before disk.Stamp) {
	path := c.home.Path(claude.CleanupStampFile)
	if disk.StampOf(path) != before {
		_ = os.Remove(path) // At worst, the cleanup comes later.
	}
}
