// Package config holds ccs's settings, and the prices that they can override.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"ccs/internal/disk"
	"ccs/sessions/agents"
	"ccs/sessions/claude"
)

// File is where the settings are, relative to the data dir.
const File = claude.OwnDir + "/config.toml"

// Version is the format of the settings that this release writes.
const Version = 1

const maxFileBytes = 1 << 20

// Config is the settings. Each field with a help text is one that `ccs settings` lists.
type Config struct {
	Version int `toml:"version"`

	TranscriptRetention Retention `toml:"transcript_retention" help:"How long the archive keeps a transcript after its last activity"`
	SummaryRetention    Retention `toml:"summary_retention" help:"How long a summary is kept once its transcript is gone"`
	StorageCap          Cap       `toml:"storage_cap" help:"The most room that the archive may take; the oldest sessions go first"`

	AutoSave     Toggle `toml:"auto_save" help:"Save each session as it goes, through the hooks that ccs setup installs"`
	AskTitle     Toggle `toml:"ask_title" help:"Have each fresh session ask what you are working on, for its title"`
	StartContext Toggle `toml:"start_context" help:"Start each fresh session with a few lines on where the project's last one stopped"`

	ResumeIn TmuxPlace `toml:"resume_in" help:"Inside tmux, open a session in a window of this tmux session, or in a new session"`

	ResumeCommand  Command `toml:"resume_command" help:"The program, and arguments, that resume runs"`
	AISummaries    Toggle  `toml:"ai_summaries" help:"Have a model summarize sessions when they are saved"`
	AIModel        Text    `toml:"ai_model" help:"The model for summaries and for search --ai: haiku, sonnet, opus, or a full name"`
	AITimeout      Timeout `toml:"ai_timeout" help:"How long to wait for a model before trying the next provider"`
	TaskExtraction Toggle  `toml:"task_extraction" help:"List completed and pending tasks in summaries"`
	SyncRemote     Remote  `toml:"sync_remote" help:"The folder or rclone remote that sync uses when it is given none"`
	AutoSync       Toggle  `toml:"auto_sync" help:"Sync after each session, in the background"`
	Bell           Toggle  `toml:"bell" help:"Have the terminal app ring when a session starts to wait for you"`

	Agents Agents `toml:"agents" help:"Whose sessions are shown; several agents go with commas between"`

	Prices Prices `toml:"prices"`

	// Unknown lists the keys in the file that mean nothing to this release.
	Unknown []string `toml:"-"`
}

func defaults() Config {
	return Config{
		ResumeCommand: "claude", ResumeIn: InWindow, Agents: agents.Claude.Names(),
		AIModel: "haiku", AITimeout: Timeout(90 * time.Second), TaskExtraction: true,
	}
}

// Load reads the settings. A missing file, or one with an error, gives the defaults.
func Load(home claude.Home) (Config, error) {
	data, err := read(home)
	if err != nil {
		return defaults(), err
	}
	c, err := parse(data)
	if err != nil {
		return defaults(), fmt.Errorf("%s: %w", home.Path(File), err)
	}
	return c, nil
}

// read returns the file without a byte order mark, or nothing if there is no file.
func read(home claude.Home) ([]byte, error) {
	data, err := disk.ReadSmall(home.Path(File), maxFileBytes)
	if disk.IsMissing(err) {
		return nil, nil
	}
	return bytes.TrimPrefix(data, []byte("\ufeff")), err
}

func parse(data []byte) (Config, error) {
	c := defaults()
	if len(data) == 0 {
		return c, nil
	}
	err := toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(&c)
	var unknown *toml.StrictMissingError
	var bad *toml.DecodeError
	switch {
	case c.Version > Version:
		return c, fmt.Errorf("it has format %d, and this ccs reads up to %d; upgrade ccs", c.Version, Version)
	case errors.As(err, &unknown):
		for _, e := range unknown.Errors {
			c.Unknown = append(c.Unknown, strings.Join(e.Key(), "."))
		}
	case errors.As(err, &bad):
		return c, describeDecodeError(string(data), bad)
	case err != nil:
		return c, err
	}
	return c, c.rereadAsTyped(data)
}

// describeDecodeError names and quotes the line that has the error.
func describeDecodeError(text string, err *toml.DecodeError) error {
	row, _ := err.Position()
	lines := strings.Split(text, "\n")
	line := strings.TrimSpace(lines[min(row, len(lines))-1])
	return fmt.Errorf("line %d (%s): %s", row, line, strings.TrimPrefix(err.Error(), "toml: "))
}

// rereadAsTyped sets each value again, as if it had been typed, because the decoder stores numbers and strings unchecked.
func (c *Config) rereadAsTyped(data []byte) error {
	var written map[string]any // Any type of value can stand in the file.
	if err := toml.Unmarshal(data, &written); err != nil {
		return err
	}
	for _, setting := range c.Settings() {
		for key, value := range written {
			if setting.field == nil || !strings.EqualFold(key, setting.Key) {
				continue
			}
			if err := setting.field.UnmarshalText(fmt.Append(nil, value)); err != nil {
				return fmt.Errorf("%s: %w", key, err)
			}
		}
	}
	return nil
}
