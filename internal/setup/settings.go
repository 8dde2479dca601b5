package setup

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"ccs/internal/disk"
	"ccs/sessions/claude"
)

const (
	undoFile      = claude.OwnDir + "/setup.json"
	undoVersion   = 1
	byteOrderMark = "\ufeff"
	maxFileBytes  = 16 << 20
)

// settingsEvents are the events whose hooks work without the plugin, and so can go in the settings.
var settingsEvents = []string{"SessionStart", "Stop", "PreCompact", "SessionEnd"}

// settings is the client's settings file. Its text is only ever spliced.
type settings struct {
	home claude.Home
	text string
	// missing is set when there is no file.
	missing bool
}

// undoRecord has the settings before and after hooks went in, so that taking them out restores every byte.
type undoRecord struct {
	Version int    `json:"version"`
	Missing bool   `json:"missing"`
	Before  string `json:"before"`
	After   string `json:"after"`
}

// readSettings loads the client's settings, and checks that hooks can be spliced into them.
func readSettings(home claude.Home) (settings, error) {
	path := home.Path(claude.SettingsFile)
	data, err := disk.ReadSmall(path, maxFileBytes)
	s := settings{home: home, text: string(data), missing: disk.IsMissing(err)}
	if err != nil && !s.missing {
		return s, err
	}
	if err := s.checkShape(); err != nil {
		return s, fmt.Errorf("%s does not parse (%w); correct it first", path, err)
	}
	return s, nil
}

func (s settings) checkShape() error {
	var shape struct {
		Hooks map[string][]json.RawMessage `json:"hooks"`
	}
	err := json.Unmarshal([]byte(s.object()), &shape)
	if syntax, isSyntax := errors.AsType[*json.SyntaxError](err); isSyntax {
		line := 1 + strings.Count(s.object()[:syntax.Offset], "\n")
		return fmt.Errorf("line %d: %w", line, err)
	}
	if err != nil || !s.get("@this").IsObject() {
		return errors.New("it must be an object, whose hooks are lists by event")
	}
	return nil
}

// object returns the JSON in the file. A missing or blank file counts as an empty object.
func (s settings) object() string {
	if text := strings.TrimPrefix(s.text, byteOrderMark); strings.TrimSpace(text) != "" {
		return text
	}
	return "{}\n"
}

func (s settings) get(path string) gjson.Result { return gjson.Get(s.object(), path) }

// edit changes the JSON object, and keeps the byte order mark and the space around it.
func (s *settings) edit(splice func(object string) (string, error)) error {
	old := strings.TrimSpace(s.object())
	if !strings.Contains(s.text, old) {
		// The file is missing or blank.
		s.text = s.object()
		s.missing = false
	}
	changed, err := splice(old)
	s.text = strings.Replace(s.text, old, changed, 1)
	return err
}

// hooks lists an event's hooks.
func (s settings) hooks(event string) (hooks []gjson.Result) {
	for _, group := range s.get("hooks." + event).Array() {
		hooks = append(hooks, group.Get("hooks").Array()...)
	}
	return hooks
}

// hasOurs reports whether setup has put any hook in the settings.
func (s settings) hasOurs() bool {
	return slices.ContainsFunc(settingsEvents, func(event string) bool { return slices.ContainsFunc(s.hooks(event), isOurs) })
}

// InSettings reports whether the user's settings run ccs for an event, in which case the plugin need not.
func InSettings(home claude.Home, event string) bool {
	text := readText(home.Path(claude.SettingsFile))
	mentioned := strings.Contains(text, "ccs hook") || strings.Contains(text, settingsFlag)
	if !mentioned || !slices.Contains(settingsEvents, event) {
		return false
	}
	s := settings{text: text}
	return gjson.Valid(s.object()) && slices.ContainsFunc(s.hooks(event), func(hook gjson.Result) bool {
		return isOurs(hook) || strings.Contains(hook.Get("command").Str, "ccs hook")
	})
}

// withoutOurs returns the settings without the hooks that setup put there.
// If nobody has edited the file since then, that is the file exactly as it was before.
func (s settings) withoutOurs() (settings, error) {
	var undo undoRecord
	if err := disk.ReadJSON(s.home.Path(undoFile), undoVersion, &undo); err == nil && undo.After == s.text {
		return settings{home: s.home, text: undo.Before, missing: undo.Missing}, nil
	}
	for _, event := range settingsEvents {
		// Going backward keeps the indexes of the remaining hooks valid.
		for groupIndex, group := range slices.Backward(s.get("hooks." + event).Array()) {
			for hookIndex, hook := range slices.Backward(group.Get("hooks").Array()) {
				if !isOurs(hook) {
					continue
				}
				path := s.pathToDelete(event, groupIndex, hookIndex)
				if err := s.edit(func(object string) (string, error) { return sjson.Delete(object, path) }); err != nil {
					return s, err
				}
			}
		}
	}
	return s, nil
}

// pathToDelete returns the path of a hook, or of the outermost list or object around it that holds nothing else.
func (s settings) pathToDelete(event string, groupIndex, hookIndex int) string {
	eventPath := "hooks." + event
	groupPath := fmt.Sprintf("%s.%d", eventPath, groupIndex)
	hasOne := func(list string) bool { return s.get(list+".#").Int() == 1 }
	switch {
	case !hasOne(groupPath + ".hooks"):
		return fmt.Sprintf("%s.hooks.%d", groupPath, hookIndex)
	case !hasOne(eventPath):
		return groupPath
	case !hasOne("hooks.@keys"):
		return eventPath
	}
	return "hooks"
}

// withOurs returns the settings with a hook that runs ccs added to each of settingsEvents.
func (s settings) withOurs(run runner) (settings, error) {
	hooks := run.settingsHooks()
	for _, event := range settingsEvents {
		path := "hooks." + event
		value := gjson.Get(hooks, path+".0|@ugly").Raw
		if s.get(path).IsArray() {
			path += ".-1" // To sjson, this index means "append".
		} else {
			value = "[" + value + "]"
		}
		if err := s.edit(func(object string) (string, error) { return sjson.SetRaw(object, path, value) }); err != nil {
			return s, err
		}
	}
	return s, nil
}

// planAddHooks returns the step that puts the hooks in the settings, in place of earlier ones. There is none if they are current.
func (s settings) planAddHooks(run runner) ([]Step, error) {
	clean, err := s.withoutOurs()
	if err != nil {
		return nil, err
	}
	wanted, err := clean.withOurs(run)
	if err != nil || wanted == s {
		return nil, err
	}
	undo, err := disk.EncodeJSON(undoRecord{Version: undoVersion, Missing: clean.missing, Before: clean.text, After: wanted.text})
	if err != nil {
		return nil, err
	}
	apply := func(fsys disk.FS) error {
		if err := disk.WriteFile(fsys, s.home.Path(undoFile), undo); err != nil {
			return err
		}
		return s.replaceWith(fsys, wanted)
	}
	return []Step{{Does: "add the hooks", Path: s.path(), apply: apply}}, nil
}

// planRemoveHooks returns the step that takes the hooks out of the settings, if they are there.
func (s settings) planRemoveHooks() ([]Step, error) {
	wanted, err := s.withoutOurs()
	if err != nil || wanted == s {
		return nil, err
	}
	apply := func(fsys disk.FS) error {
		if err := s.replaceWith(fsys, wanted); err != nil {
			return err
		}
		return disk.RemoveIfExists(fsys, s.home.Path(undoFile))
	}
	return []Step{{Does: "take the hooks out", Path: s.path(), apply: apply}}, nil
}

// path returns the real file. The settings are often a symlink into someone's dotfiles.
func (s settings) path() string { return disk.Resolve(s.home.Path(claude.SettingsFile)) }

// replaceWith writes or removes the settings file, unless someone has changed it since s was read.
func (s settings) replaceWith(fsys disk.FS, wanted settings) error {
	path := s.path()
	if readText(path) != s.text {
		return fmt.Errorf("%s has just changed; try again", path)
	}
	if wanted.missing {
		return disk.RemoveIfExists(fsys, path)
	}
	return disk.WriteFile(fsys, path, []byte(wanted.text))
}
