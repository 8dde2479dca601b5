package config

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ccs/internal/disk"
	"ccs/internal/rawjson"
	"ccs/sessions/claude"
)

// Setting is one setting as it is shown.
type Setting struct {
	Key     string   `json:"key"`
	Value   string   `json:"value"`
	Choices []string `json:"choices,omitempty"`
	Help    string   `json:"help"`

	value value
}

const pricePrefix = "prices."

// Settings lists the settings, and then the prices that are overridden.
func (c *Config) Settings() (list []Setting) {
	fields := reflect.ValueOf(c).Elem()
	for i := range fields.NumField() {
		if tag := fields.Type().Field(i).Tag; tag.Get("help") != "" {
			v := fields.Field(i).Addr().Interface().(value)
			list = append(list, Setting{tag.Get("toml"), v.String(), v.choices(), tag.Get("help"), v})
		}
	}
	for _, model := range slices.Sorted(maps.Keys(c.Prices)) {
		list = append(list, Setting{Key: pricePrefix + model, Value: c.Prices[model].String(), Help: "Dollars for a million tokens: input, output, cache reads, cache writes"})
	}
	return list
}

// Setting finds one by its key, however that is spaced or capitalised.
func (c *Config) Setting(key string) (Setting, error) {
	bare := strings.NewReplacer("_", "", "-", "", ".", "", " ", "").Replace
	var keys []string
	for _, s := range c.Settings() {
		if strings.EqualFold(bare(s.Key), bare(key)) {
			return s, nil
		}
		keys = append(keys, s.Key)
	}
	return Setting{}, fmt.Errorf("%q is not a setting; the settings are %s and %sMODEL", key, strings.Join(keys, ", "), pricePrefix)
}

// Edit is a change to the settings file that has been checked, and not yet written.
type Edit struct {
	Config
	// Key is the setting's own spelling.
	Key  string
	home claude.Home
	text string
}

// Set prepares a change of one line. The file's other lines and comments stay.
func Set(home claude.Home, key, typed string) (Edit, error) {
	if model, isPrice := strings.CutPrefix(key, pricePrefix); isPrice && model != "" {
		price, err := priceTable(typed)
		if err != nil {
			return Edit{}, fmt.Errorf("%s: %w", key, err)
		}
		return setLine(home, key, pricePrefix+rawjson.Quote(model), price)
	}
	s, err := new(defaults()).Setting(key)
	if err != nil {
		return Edit{}, err
	}
	if err := s.value.UnmarshalText([]byte(typed)); err != nil {
		return Edit{}, fmt.Errorf("%s: %w", s.Key, err)
	}
	if toggle, ok := s.value.(*Toggle); ok {
		return setLine(home, s.Key, s.Key, strconv.FormatBool(bool(*toggle)))
	}
	return setLine(home, s.Key, s.Key, rawjson.Quote(s.value.String()))
}

// setLine removes the line if the literal is empty.
func setLine(home claude.Home, key, written, literal string) (Edit, error) {
	data, err := read(home)
	if err != nil {
		return Edit{}, err
	}
	text := string(data)
	if !regexp.MustCompile(`(?mi)^\s*version\s*=`).MatchString(text) {
		text = fmt.Sprintf("version = %d\n", Version) + text
	}
	top, tables := text, ""
	if at := regexp.MustCompile(`(?m)^[ \t]*\[`).FindStringIndex(text); at != nil {
		top, tables = text[:at[0]], text[at[0]:]
	}
	line := ""
	if literal != "" {
		line = written + " = " + literal + "\n"
	}
	if old := regexp.MustCompile(`(?mi)^[ \t]*` + regexp.QuoteMeta(written) + `[ \t]*=.*\n?`); old.MatchString(top) {
		top = old.ReplaceAllLiteralString(top, line)
	} else {
		top = strings.TrimRight(top, "\r\n") + "\n" + line
	}
	c, err := parse([]byte(top + tables))
	if err != nil {
		return Edit{}, fmt.Errorf("%s needs an edit by hand: %w", home.Path(File), err)
	}
	return Edit{c, key, home, top + tables}, nil
}

// Save writes the edit.
func (e Edit) Save(fsys disk.FS) error {
	return disk.WriteFile(fsys, disk.LinkTarget(e.home.Path(File)), []byte(e.text))
}

func priceTable(typed string) (string, error) {
	if normal([]byte(typed)) == "default" {
		return "", nil
	}
	names := []string{"input", "output", "cache_read", "cache_write"}
	amounts := strings.FieldsFunc(typed, func(r rune) bool { return strings.ContainsRune(", $", r) })
	for i, amount := range amounts {
		n, err := strconv.ParseFloat(amount, 64)
		if err != nil || !(n >= 0) || math.IsInf(n, 0) || len(amounts) < 2 || len(amounts) > len(names) {
			amounts = nil
			break
		}
		amounts[i] = names[i] + " = " + strconv.FormatFloat(n, 'f', -1, 64)
	}
	if len(amounts) == 0 {
		return "", fmt.Errorf("%q is not INPUT,OUTPUT[,CACHE_READ[,CACHE_WRITE]] in dollars for a million tokens, or default", typed)
	}
	return "{ " + strings.Join(amounts, ", ") + " }", nil
}

func (p Price) String() string {
	text := fmt.Sprint(p.Input, ",", p.Output)
	if p.CacheRead != nil {
		text += fmt.Sprint(",", *p.CacheRead)
	}
	if p.CacheRead != nil && p.CacheWrite != nil {
		text += fmt.Sprint(",", *p.CacheWrite)
	}
	return text
}
