package config

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// Setting is one setting as it is shown.
type Setting struct {
	Key     string   `json:"key"`
	Value   string   `json:"value"`
	Choices []string `json:"choices,omitempty"`
	Help    string   `json:"help"`

	// field points into the Config. It is nil for a price.
	field value
}

const (
	pricesKey   = "prices"
	pricePrefix = pricesKey + "."
	priceHelp   = "Dollars for a million tokens: input, output, cache reads, cache writes"
)

// Settings lists the settings, and then the prices that are overridden.
func (c *Config) Settings() []Setting {
	var list []Setting
	fields := reflect.ValueOf(c).Elem()
	for i := range fields.NumField() {
		tag := fields.Type().Field(i).Tag
		if tag.Get("help") == "" {
			continue
		}
		field := fields.Field(i).Addr().Interface().(value)
		list = append(list, Setting{
			Key:     tag.Get("toml"),
			Value:   field.String(),
			Choices: field.choices(),
			Help:    tag.Get("help"),
			field:   field,
		})
	}
	for _, model := range slices.Sorted(maps.Keys(c.Prices)) {
		list = append(list, Setting{Key: pricePrefix + model, Value: c.Prices[model].String(), Help: priceHelp})
	}
	return list
}

// Setting finds a setting by its key, however that is spaced or capitalised.
func (c *Config) Setting(key string) (Setting, error) {
	withoutSeparators := strings.NewReplacer("_", "", "-", "", ".", "", " ", "").Replace
	var keys []string
	for _, s := range c.Settings() {
		if strings.EqualFold(withoutSeparators(s.Key), withoutSeparators(key)) {
			return s, nil
		}
		keys = append(keys, s.Key)
	}
	return Setting{}, fmt.Errorf("%q is not a setting; the settings are %s and %sMODEL", key, strings.Join(keys, ", "), pricePrefix)
}
