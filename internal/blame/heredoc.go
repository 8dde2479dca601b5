package blame

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// heredoc is a text that a shell command puts into a file.
type heredoc struct {
	// path is as the command gives it.
	path, content string
	appends       bool
}

var (
	heredocStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|[^<])<<-?\s*['"\\]?(\w+)`) })
	// heredocTarget matches "cat > f", "cat <<EOF >> f" and "tee -a f".
	heredocTarget = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:\bcat\s*(?:<<-?\s*\S+\s*)?(>>?)|\btee\s+(-a\s)?)\s*("[^"]+"|'[^']+'|[^\s<>|;&]+)`)
	})
)

// heredocsIn lists the here-documents of a command that go straight into a file.
func heredocsIn(command string) (found []heredoc) {
	lines := strings.Split(command, "\n")
	for i := 0; i < len(lines); i++ {
		start := heredocStart().FindStringSubmatch(lines[i])
		if start == nil {
			continue
		}
		body := lines[i+1:]
		length := slices.IndexFunc(body, func(line string) bool { return strings.TrimSpace(line) == start[1] })
		if length < 0 {
			continue
		}
		if target := heredocTarget().FindStringSubmatch(lines[i]); target != nil {
			found = append(found, heredoc{
				path:    strings.Trim(target[3], `"'`),
				content: strings.Join(body[:length], "\n"),
				appends: target[1] == ">>" || target[2] != "",
			})
		}
		i += length + 1
	}
	return found
}
