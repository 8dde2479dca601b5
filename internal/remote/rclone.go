package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"ccs/internal/text"
)

// rclone is a remote of the user's own rclone.
type rclone struct {
	path    string
	environ func() []string
}

func newRclone(path string) rclone { return rclone{path: path, environ: sync.OnceValue(rcloneEnviron)} }

// Any flag of rclone's can be set through a variable, and many change what it copies or prints. Only those
// pass that say how to reach a remote: the ones below, and each backend's own.
var passingPrefixes = []string{
	"CONFIG", "PASSWORD_COMMAND", "ASK_PASSWORD", "CA_CERT", "CLIENT_", "NO_CHECK_CERTIFICATE", "HEADER", "USER_AGENT", "BIND",
	"BWLIMIT", "TPSLIMIT", "TIMEOUT", "CONTIMEOUT", "RETRIES", "LOW_LEVEL_RETRIES", "DISABLE_HTTP", "HTTP_PROXY", "CACHE_DIR", "TEMP_DIR",
}

// These have the services that keep a trash erase for good.
var withoutTrash = []string{
	"RCLONE_DRIVE_USE_TRASH=false", "RCLONE_PIKPAK_USE_TRASH=false", "RCLONE_B2_HARD_DELETE=true", "RCLONE_MEGA_HARD_DELETE=true",
	"RCLONE_JOTTACLOUD_HARD_DELETE=true", "RCLONE_YANDEX_HARD_DELETE=true", "RCLONE_SUGARSYNC_HARD_DELETE=true",
}

func rcloneEnviron() []string {
	backends := sync.OnceValue(backendPrefixes)
	environ := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		setting, isRclones := strings.CutPrefix(strings.ToUpper(entry), "RCLONE_")
		starts := func(prefix string) bool { return strings.HasPrefix(setting, prefix) }
		return isRclones && !slices.ContainsFunc(passingPrefixes, starts) && !slices.ContainsFunc(backends(), starts)
	})
	return append(environ, withoutTrash...)
}

// backendPrefixes asks rclone for its backends, each of which it lists on an indented line.
func backendPrefixes() (prefixes []string) {
	cmd := exec.Command("rclone", "help", "backends")
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(strings.ToUpper(entry), "RCLONE_") })
	output, _ := cmd.Output() // The command that follows says why rclone cannot run.
	for line := range strings.Lines(string(output)) {
		if fields := strings.Fields(line); strings.HasPrefix(line, "  ") && len(fields) > 1 && fields[0] != "rclone" {
			prefixes = append(prefixes, strings.ToUpper(fields[0])+"_")
		}
	}
	return prefixes
}

func (r rclone) at(name string) string { return strings.TrimSuffix(r.path+"/"+name, "/") }

const directoryNotFound = 3

// run gives rclone the names on its input.
func (r rclone) run(ctx context.Context, names []string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "rclone", args...)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = strings.NewReader(strings.Join(names, "\n")+"\n"), &stderr
	cmd.Env, cmd.WaitDelay = r.environ(), time.Second
	output, err := cmd.Output()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("rclone is not on PATH; install it, or name a folder (./ goes before one with a colon in it)")
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err == nil:
		return output, nil
	case args[0] == "lsf" && len(output) == 0 && cmd.ProcessState.ExitCode() == directoryNotFound:
		return output, nil // A remote that was never synced to has no folder yet.
	}
	lines := strings.Split(strings.TrimSpace(stderr.String()), "\n")
	return nil, fmt.Errorf("rclone %s: %s (%w)", args[0], lines[len(lines)-1], err)
}

func (r rclone) list(ctx context.Context) (listing, error) {
	output, err := r.run(ctx, nil, "lsf", "-R", "--files-only", "--format", "sp", "--", r.path)
	return listing(text.View(output)), err
}

func (r rclone) copy(ctx context.Context, from, to string, names []string) (err error) {
	if len(names) > 0 {
		_, err = r.run(ctx, names, "copy", "--files-from-raw", "-", "--no-traverse", "--ignore-times", "--transfers", "8", "--", from, to)
	}
	return err
}

func (r rclone) erase(ctx context.Context, names []string) (err error) {
	if len(names) > 0 {
		_, err = r.run(ctx, names, "delete", "--files-from-raw", "-", "--", r.path)
	}
	return err
}

// isAbandoned cannot tell. rclone's partial upload goes once the file has been sent again.
func (rclone) isAbandoned(string) bool { return false }

// trash is out of reach, so erase has the services skip it.
func (rclone) trash() []string { return nil }
