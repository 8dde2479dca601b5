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
	recordFile    = claude.OwnDir + "/setup.json"
	recordVersion = 1
	bom           = "\ufeff"
)

// The events that need no plugin.
var plainEvents = []string{"SessionStart", "Stop", "PreCompact", "SessionEnd"}

// settings is the client's settings file. Its text is only ever spliced.
type settings struct {
	home claude.Home
	text string
	// missing is set when there is no file.
	missing bool
}

// record is the settings before and after hooks went in, so that taking them out restores every byte.
type record struct {
	Version int    `json:"version"`
	Missing bool   `json:"missing"`
	Before  string `json:"before"`
	After   string `json:"after"`
}

func readSettings(home claude.Home) (settings, error) {
	path := home.Path(claude.SettingsFile)
	data, err := disk.ReadSmall(path, 16<<20)
	s := settings{home, string(data), disk.IsMissing(err)}
	if err != nil && !s.missing {
		return s, err
	}
	var shape struct {
		Hooks map[string][]json.RawMessage `json:"hooks"`
	}
	err = json.Unmarshal([]byte(s.object()), &shape)
	if syntax := new(json.SyntaxError); errors.As(err, &syntax) {
		err = fmt.Errorf("line %d: %w", 1+strings.Count(s.object()[:syntax.Offset], "\n"), err)
	} else if err != nil || !s.get("@this").IsObject() {
		err = errors.New("it must be an object, whose hooks are lists by event")
	}
	if err != nil {
		return s, fmt.Errorf("%s does not parse (%w); correct it first", path, err)
	}
	return s, nil
}

func (s settings) object() string {
	if text := strings.TrimPrefix(s.text, bom); strings.TrimSpace(text) != "" {
		return text
	}
	return "{}\n"
}

func (s settings) get(path string) gjson.Result { return gjson.Get(s.object(), path) }

// edit applies one splice, and keeps what is around the object.
func (s *settings) edit(splice func(object string) (string, error)) error {
	old := strings.TrimSpace(s.object())
	if !strings.Contains(s.text, old) {
		s.text, s.missing = s.object(), false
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

func (s settings) hasOurs() bool {
	return slices.ContainsFunc(plainEvents, func(event string) bool { return slices.ContainsFunc(s.hooks(event), isOurs) })
}

// InSettings reports whether the user's settings run ccs for an event, in which case the plugin need not.
func InSettings(home claude.Home, event string) bool {
	text := read(home.Path(claude.SettingsFile))
	mentioned := strings.Contains(text, "ccs hook") || strings.Contains(text, settingsFlag)
	if !mentioned || !slices.Contains(plainEvents, event) {
		return false
	}
	s := settings{text: text}
	return gjson.Valid(s.object()) && slices.ContainsFunc(s.hooks(event), func(hook gjson.Result) bool {
		return isOurs(hook) || strings.Contains(hook.Get("command").Str, "ccs hook")
	})
}

// withoutOurs takes our hooks out, with the lists that they leave empty.
func (s settings) withoutOurs() (_ settings, err error) {
	var r record
	if disk.ReadJSON(s.home.Path(recordFile), recordVersion, &r) == nil && r.After == s.text {
		return settings{s.home, r.Before, r.Missing}, nil
	}
	for _, event := range plainEvents {
		for g, group := range slices.Backward(s.get("hooks." + event).Array()) {
			for h, hook := range slices.Backward(group.Get("hooks").Array()) {
				if !isOurs(hook) {
					continue
				}
				path := fmt.Sprintf("hooks.%s.%d.hooks.%d", event, g, h)
				for _, outer := range [][2]string{{fmt.Sprintf("hooks.%s.%d", event, g), ".hooks.#"}, {"hooks." + event, ".#"}, {"hooks", ".@keys.#"}} {
					if s.get(outer[0]+outer[1]).Int() != 1 {
						break
					}
					path = outer[0]
				}
				err = errors.Join(err, s.edit(func(object string) (string, error) { return sjson.Delete(object, path) }))
			}
		}
	}
	return s, err
}

func (s settings) withOurs(run runner) (_ settings, err error) {
	hooks := run.settingsHooks()
	for _, event := range plainEvents {
		path, group := "hooks."+event+".-1", gjson.Get(hooks, "hooks."+event+".0|@ugly").Raw
		if !s.get("hooks." + event).IsArray() {
			path, group = "hooks."+event, "["+group+"]"
		}
		err = errors.Join(err, s.edit(func(object string) (string, error) { return sjson.SetRaw(object, path, group) }))
	}
	return s, err
}

// plan puts hooks for a program in or, with no program, takes them out.
func (s settings) plan(run runner) ([]Step, error) {
	clean, err := s.withoutOurs()
	wanted, does := clean, "take the hooks out"
	if run.program != "" && err == nil {
		wanted, err = clean.withOurs(run)
		does = "add the hooks"
	}
	if err != nil || wanted == s {
		return nil, err
	}
	path := disk.Resolve(s.home.Path(claude.SettingsFile)) // It is often a link into someone's dotfiles.
	return []Step{{does, path, func(fsys disk.FS) error {
		if run.program != "" {
			data, _ := disk.EncodeJSON(record{recordVersion, clean.missing, clean.text, wanted.text})
			if err := disk.WriteFile(fsys, s.home.Path(recordFile), data); err != nil {
				return err
			}
		}
		if read(path) != s.text {
			return fmt.Errorf("%s has just changed; try again", path)
		}
		if wanted.missing {
			return errors.Join(disk.Discard(fsys, path), disk.Discard(fsys, s.home.Path(recordFile)))
		}
		if err := disk.WriteFile(fsys, path, []byte(wanted.text)); err != nil || run.program != "" {
			return err
		}
		return disk.Discard(fsys, s.home.Path(recordFile))
	}}}, nil
}
