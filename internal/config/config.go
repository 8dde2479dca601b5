// Package config holds ccs's settings, and the prices that they can override.
package config

import (
	"bytes"

	"github.com/pelletier/go-toml/v2"

	"ccs/internal/disk"
	"ccs/sessions"
)

// File is where the settings are, relative to the data dir.
const File = sessions.OwnDir + "/config.toml"

// Version is the format of the settings that this release writes.
const Version = 1

// Config is the settings.
type Config struct {
	Prices Prices
}

// Load reads the settings. A missing file gives the defaults.
func Load(home sessions.Home) (Config, error) {
	data, err := disk.ReadSmall(home.Path(File), 1<<20)
	if err != nil && !disk.IsMissing(err) {
		return Config{}, err
	}
	var file struct {
		Prices Prices `toml:"prices"`
	}
	err = toml.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &file)
	return Config{file.Prices}, err
}
