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
	// Either path can hold a "=", so the first one that is followed by a full path is preferred.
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
	return Mapping{From: from, To: to}, err
}

// Widened drops the names that both paths end in, so that the mapping covers their neighbours too.
// It leaves each path at least two names, as in /home/jo.
func (m Mapping) Widened() Mapping {
	const fewestNames = 2
	canWiden := func(path string) bool { return len(anypath.Parts(path)) > fewestNames }
	for anypath.Base(m.From) == anypath.Base(m.To) && canWiden(m.From) && canWiden(m.To) {
		m = Mapping{From: parentDir(m.From), To: parentDir(m.To)}
	}
	return m
}

// parentDir drops the last name of a path from any system.
func parentDir(path string) string {
	lastSeparator := strings.LastIndexAny(path, anypath.Separators(path))
	return path[:max(0, lastSeparator)]
}

// PathMap is mappings, of which the most specific applies.
type PathMap []Mapping

// Splice finds the mapping for a directory. It returns the splice that applies it, and the directory's new path.
// Where no mapping applies, the splice is zero and the path is unchanged.
func (p PathMap) Splice(dir string) (splice Splice, mapped string) {
	mapped = dir
	for _, m := range slices.Backward(p) {
		if subdir, inside := anypath.Within(m.From, dir); inside && len(m.From) > len(splice.From) {
			splice = Splice{From: m.From, To: m.To, Subdir: subdir}
			mapped = anypath.Join(m.To, subdir)
		}
	}
	return splice, mapped
}
