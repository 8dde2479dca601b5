package claude

import (
	"fmt"
	"slices"
	"strings"

	"ccs/internal/anypath"
)

// Mapping says where a directory of another machine is on this one.
type Mapping struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// ParseMapping reads OLD=NEW. OLD can be a path of any system.
func ParseMapping(typed string) (Mapping, error) {
	// Either path can hold a "=", so one that a path's start follows is preferred.
	at := strings.IndexByte(typed, '=')
	for i := range typed {
		if typed[i] == '=' && (anypath.IsAbs(typed[i+1:]) || strings.HasPrefix(typed[i+1:], "~")) {
			at = i
			break
		}
	}
	if at < 0 || !anypath.IsAbs(typed[:at]) || typed[at+1:] == "" {
		return Mapping{}, fmt.Errorf("%q is not OLD=NEW, with OLD a full path as the other machine has it", typed)
	}
	from := typed[:at]
	if trimmed := strings.TrimRight(from, anypath.Separators(from)); trimmed != "" {
		from = trimmed
	}
	to, err := anypath.Expand(typed[at+1:])
	return Mapping{from, to}, err
}

// Widened drops the names that both paths end in, so that it covers their neighbours too.
func (m Mapping) Widened() Mapping {
	parent := func(path string) string { return path[:max(0, strings.LastIndexAny(path, anypath.Separators(path)))] }
	for anypath.Base(m.From) == anypath.Base(m.To) && len(anypath.Parts(m.From)) > 2 && len(anypath.Parts(m.To)) > 2 {
		m = Mapping{parent(m.From), parent(m.To)}
	}
	return m
}

// PathMap is mappings, of which the most specific applies.
type PathMap []Mapping

// Splice is the move that the map makes of a directory, and where that ends. It is zero where no mapping applies.
func (p PathMap) Splice(dir string) (splice Splice, mapped string) {
	mapped = dir
	for _, m := range slices.Backward(p) {
		if subdir, inside := anypath.Within(m.From, dir); inside && len(m.From) > len(splice.From) {
			splice, mapped = Splice{From: m.From, To: m.To, Subdir: subdir}, anypath.Join(m.To, subdir)
		}
	}
	return splice, mapped
}
