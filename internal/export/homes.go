package export

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"ccs/internal/anypath"
)

// Homes are the ways in which a session may spell its user's home directory.
type Homes []string

// usualHome matches the start of a path that is in a home directory, on any system.
var usualHome = sync.OnceValue(func() *regexp.Regexp {
	const onUnix = `/root|(?:/var|/usr)?/home/[^/]+|(?:/mnt/[a-z])?/Users/[^/]+`
	const onWindows = `[A-Za-z]:[\\/](?i:Users)[\\/][^\\/]+`
	return regexp.MustCompile(`^(` + onUnix + `|` + onWindows + `)(?:[\\/]|$)`)
})

// HomesOf takes this machine's home directory, and a session's directory, which shows the home on the machine that it is from.
func HomesOf(userHome, sessionDir string) (homes Homes) {
	dirs := []string{userHome}
	isInUserHome := anypath.Contains(userHome, sessionDir)
	if match := usualHome().FindStringSubmatch(sessionDir); match != nil && (!isInUserHome || len(userHome) <= 1) {
		dirs = append(dirs, match[1])
	}
	for _, dir := range dirs {
		dir = strings.TrimRight(dir, `/\`)
		switch {
		case len(dir) <= len("C:") || dir == "/Users/Shared":
		case anypath.IsWindowsPath(dir):
			// A Windows path is also written with slashes, escaped as in code, and as Git Bash has it.
			slashed := anypath.Slashed(dir)
			inGitBash := "/" + strings.ToLower(slashed[:1]) + slashed[len("C:"):]
			homes = append(homes, slashed, strings.ReplaceAll(slashed, "/", `\`), strings.ReplaceAll(slashed, "/", `\\`), inGitBash)
		default:
			homes = append(homes, dir)
		}
	}
	slices.SortFunc(homes, func(a, b string) int { return len(b) - len(a) }) // One home can be inside another.
	return homes
}

// Shorten puts ~ in the place of each home that is a whole path, or the start of one.
func (homes Homes) Shorten(content string) string {
	for _, home := range homes {
		content = shortenHome(content, home)
	}
	return content
}

func shortenHome(content, home string) string {
	var shortened strings.Builder
	done := 0
	for from := 0; ; {
		found := strings.Index(content[from:], home)
		if found < 0 {
			break
		}
		start := from + found
		from = start + len(home)
		if startsPath(content[:start]) && endsName(content[from:]) {
			shortened.WriteString(content[done:start])
			shortened.WriteByte('~')
			done = from
		}
	}
	if done == 0 {
		return content
	}
	shortened.WriteString(content[done:])
	return shortened.String()
}

// startsPath reports whether a path that follows a text is not the rest of a longer one.
func startsPath(before string) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	return !isInName(last) && !strings.ContainsRune("./~", last) || strings.HasSuffix(before, "file://")
}

// endsName reports whether a text does not go on with the name before it. A sentence's full stop does not.
func endsName(after string) bool {
	next, _ := utf8.DecodeRuneInString(strings.TrimLeft(after, "."))
	return !isInName(next)
}

func isInName(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) || r == '_' || r == '-' }
