package disk

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tidwall/gjson"
)

// maxJSONBytes is the size of the largest stored file that ReadJSON loads.
const maxJSONBytes = 1 << 30

// EncodeJSON formats a value as ccs stores it: indented, and with no escapes that JSON does not need.
func EncodeJSON(value any) ([]byte, error) {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	err := encoder.Encode(value)
	return data.Bytes(), err
}

// ErrDamaged reports a stored file that is not as it was written. Its message is worded to follow the file's name.
var ErrDamaged = errors.New("is damaged")

// ReadJSON reads a stored file, whose "version" must be between 1 and newest.
func ReadJSON(name string, newest int, value any) error {
	data, err := ReadSmall(name, maxJSONBytes)
	if err != nil {
		return err
	}
	if err := DecodeJSON(data, newest, value); err != nil {
		return fmt.Errorf("%s %w", name, err)
	}
	return nil
}

// DecodeJSON is ReadJSON for bytes. Its errors are worded to follow the name of what was read.
func DecodeJSON(data []byte, newest int, value any) error {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	version := gjson.GetBytes(data, "version").Int()
	if version > int64(newest) {
		return fmt.Errorf("has format %d, and this ccs reads up to %d; upgrade ccs", version, newest)
	}
	if version < 1 {
		return fmt.Errorf("%w: it has no version", ErrDamaged)
	}
	if err := json.Unmarshal(data, value); err != nil {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return nil
}
