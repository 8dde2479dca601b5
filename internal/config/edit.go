package config

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"ccs/internal/disk"
	"ccs/internal/rawjson"
	"ccs/sessions/claude"
)

// Edit is a change to the settings file that has been checked, and not yet written.
type Edit struct {
	// Config is the settings as they will be.
	Config
	// Key is the setting's own spelling.
	Key string

	path string
	text string
}

// Set prepares the change of one setting to a value as the user typed it. The rest of the file, and its comments, stay.
func Set(home claude.Home, key, typed string) (Edit, error) {
	if model, isPrice := strings.CutPrefix(key, pricePrefix); isPrice && model != "" {
		amounts, err := parseAmounts(typed)
		if err != nil {
			return Edit{}, fmt.Errorf("%s: %w", key, err)
		}
		path := keyPath{pricesKey, model}
		return prepareEdit(home, path, func(d *document) error { return setPrice(d, path, amounts) })
	}

	scratch := defaults()
	setting, err := scratch.Setting(key)
	if err != nil {
		return Edit{}, err
	}
	if err := setting.field.UnmarshalText([]byte(typed)); err != nil {
		return Edit{}, fmt.Errorf("%s: %w", setting.Key, err)
	}
	path := keyPath{setting.Key}
	return prepareEdit(home, path, func(d *document) error { return d.set(path, tomlLiteral(setting.field)) })
}

// Save writes the edit.
func (e Edit) Save(fsys disk.FS) error {
	return disk.WriteFile(fsys, disk.LinkTarget(e.path), []byte(e.text))
}

// prepareEdit applies a change of the key at path to the file's text, and checks that the result loads.
func prepareEdit(home claude.Home, path keyPath, change func(*document) error) (Edit, error) {
	file := home.Path(File)
	before, err := read(home)
	if err != nil {
		return Edit{}, err
	}
	after, err := editText(string(before), path, change)
	var settings Config
	if err == nil {
		settings, err = parse([]byte(after))
	}
	if err != nil {
		return Edit{}, fmt.Errorf("%s needs an edit by hand: %w", file, err)
	}
	return Edit{Config: settings, Key: strings.Join(path, "."), path: file, text: after}, nil
}

// editText applies a change, and gives a file that has no version the current one.
func editText(text string, path keyPath, change func(*document) error) (string, error) {
	d, err := parseToEdit(text, path)
	if err != nil {
		return "", err
	}
	if !d.hasValue(keyPath{"version"}) {
		if err := d.splice(0, 0, fmt.Sprintf("version = %d%s", Version, d.lineBreak())); err != nil {
			return "", err
		}
	}
	err = change(d)
	return d.text, err
}

func tomlLiteral(v value) string {
	if toggle, isToggle := v.(*Toggle); isToggle {
		return strconv.FormatBool(bool(*toggle))
	}
	return rawjson.Quote(v.String())
}

// priceFields are the keys of a price, in the order in which their amounts are typed. The first two are required.
var priceFields = []string{"input", "output", "cache_read", "cache_write"}

// parseAmounts reads a typed price such as "3,15" into TOML numbers. It returns none for "default".
func parseAmounts(typed string) ([]string, error) {
	if normalize([]byte(typed)) == "default" {
		return nil, nil
	}
	invalid := fmt.Errorf("%q is not INPUT,OUTPUT[,CACHE_READ[,CACHE_WRITE]] in dollars for a million tokens, or default", typed)
	amounts := strings.FieldsFunc(typed, func(r rune) bool { return strings.ContainsRune(", $", r) })
	if len(amounts) < 2 || len(amounts) > len(priceFields) {
		return nil, invalid
	}
	for i, amount := range amounts {
		dollars, err := strconv.ParseFloat(amount, 64)
		if err != nil || dollars < 0 || math.IsNaN(dollars) || math.IsInf(dollars, 0) {
			return nil, invalid
		}
		amounts[i] = strconv.FormatFloat(dollars, 'f', -1, 64)
	}
	return amounts, nil
}

// setPrice writes a model's price in the form that the file already has for it. With no amounts, it removes the price.
func setPrice(d *document, model keyPath, amounts []string) error {
	if len(amounts) == 0 {
		return d.remove(model)
	}
	hasLinePerField := d.mentions(model) && !d.hasValue(model)
	if !hasLinePerField {
		members := make([]string, len(amounts))
		for i, amount := range amounts {
			members[i] = priceFields[i] + " = " + amount
		}
		return d.set(model, "{ "+strings.Join(members, ", ")+" }")
	}
	for i, name := range priceFields {
		field := keyPath{model[0], model[1], name}
		var err error
		if i < len(amounts) {
			err = d.set(field, amounts[i])
		} else {
			err = d.remove(field)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
