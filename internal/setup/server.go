package setup

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"ccs/internal/disk"
	"ccs/internal/rawjson"
	"ccs/sessions/claude"
)

const (
	// serverName is the MCP server's name in the client, which calls its tools mcp__ccs__TOOL.
	serverName = "ccs"
	// maxStateBytes is generous, because old clients kept every project's prompts in the file.
	maxStateBytes = 512 << 20
)

// PlanServer returns the step that registers, updates or removes the MCP server, if one is needed.
// The client reads its servers from .claude.json, and ignores those in its settings. ctx ends the step's wait for the client's lock.
func PlanServer(ctx context.Context, home claude.Home, mode Mode, wanted bool) ([]Step, error) {
	path := home.StateFile()
	state, err := readState(path)
	present := state.Server(serverName)
	isRegistered := isOurServer(present)
	switch {
	case !wanted && !isRegistered:
		return nil, nil // A file that cannot be read is no obstacle to the rest of the setup.
	case err != nil:
		return nil, err
	case present != "" && !isRegistered:
		return nil, fmt.Errorf("%s has another MCP server named %s; `claude mcp remove --scope user %[2]s` removes it", path, serverName)
	}
	step := Step{Does: "take the MCP server out", Path: path}
	var entry string
	if mode != Nothing {
		step.Does = "register the MCP server"
		entry, err = serverEntry(present)
		if err != nil || entry == present {
			return nil, err
		}
	}
	if _, err := state.WithServer(serverName, entry); err != nil {
		return nil, fmt.Errorf("%s cannot be edited (%w); correct it first", path, err)
	}
	step.apply = func(fsys disk.FS) error { return writeServer(ctx, fsys, path, entry) }
	return []Step{step}, nil
}

func isOurServer(entry string) bool { return gjson.Get(entry, "args|@ugly").Raw == `["mcp"]` }

// serverEntry returns an entry that runs this ccs. It keeps whatever else the present entry has, such as the user's variables.
func serverEntry(present string) (string, error) {
	program, err := Program()
	if err != nil {
		return "", err
	}
	if present == "" {
		return `{"type":"stdio","command":` + rawjson.Quote(program) + `,"args":["mcp"]}`, nil
	}
	if gjson.Get(present, "command").Str == program {
		return present, nil
	}
	return sjson.Set(present, "command", program)
}

// readState reads .claude.json. A missing file counts as an empty object.
func readState(path string) (claude.State, error) {
	data, err := disk.ReadSmall(path, maxStateBytes)
	if disk.IsMissing(err) {
		return "{}\n", nil
	}
	return claude.State(data), err
}

// writeServer reads the file again under the client's lock, because a running client writes it at any time.
func writeServer(ctx context.Context, fsys disk.FS, path, entry string) error {
	if err := disk.MkdirAll(fsys, filepath.Dir(path)); err != nil {
		return err
	}
	unlock, err := disk.LockAsClient(ctx, path)
	if err != nil {
		return err
	}
	defer unlock()
	state, err := readState(path)
	if err != nil {
		return err
	}
	edited, err := state.WithServer(serverName, entry)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return disk.WriteFile(fsys, disk.Resolve(path), []byte(edited))
}
