package setup

import (
	"context"
	"fmt"
	"log/slog"
	"os/exec"
	"runtime"
	"slices"
	"time"

	"ccs/sessions/claude"
)

// Version is a release of Claude Code. The zero value stands for one that is not known.
type Version [3]int

func (v Version) String() string { return fmt.Sprintf("%d.%d.%d", v[0], v[1], v[2]) }

// Before reports whether v is known, and older than other.
func (v Version) Before(other Version) bool {
	return v != Version{} && slices.Compare(v[:], other[:]) < 0
}

const versionTimeout = 10 * time.Second

var (
	// firstWithHookArgs is the first release that can run a hook without a shell.
	firstWithHookArgs = Version{2, 1, 139}
	// firstWithPluginDir is the first release that loads a plugin from PluginDir.
	firstWithPluginDir = Version{2, 1, 157}
)

// Client is the Claude Code that ccs is to be connected to. The zero value is taken for a recent one on Unix.
type Client struct {
	Version Version
	Windows bool
}

// FindClient asks the claude on PATH for its version, which can take a second.
func FindClient(ctx context.Context, home claude.Home) Client {
	ctx, cancel := context.WithTimeout(ctx, versionTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "claude", "--version")
	cmd.Env = home.Environ("")
	cmd.WaitDelay = time.Second
	output, _ := cmd.Output() // With no answer, the version is not known.
	client := Client{Windows: runtime.GOOS == "windows"}
	var v Version
	if _, err := fmt.Sscanf(string(output), "%d.%d.%d", &v[0], &v[1], &v[2]); err == nil {
		client.Version = v
	}
	slog.Debug("asked Claude Code for its version", "version", client.Version.String())
	return client
}

// LoadsPlugin reports whether the client is new enough for the plugin that setup installs.
func (c Client) LoadsPlugin() bool { return !c.Version.Before(firstWithPluginDir) }

// runner says how the client is to run a program. On Windows there may be no POSIX shell.
func (c Client) runner(program string) runner {
	canRunDirectly := !c.Version.Before(firstWithHookArgs)
	return runner{program: program, direct: c.Windows && canRunDirectly}
}
