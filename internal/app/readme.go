package app

import (
	"os"
	"path/filepath"
	"strings"

	"ccs/internal/disk"
	"ccs/internal/text"
)

const largestReadme = 1 << 20

// Readme is the text of a project's README, or nothing. A link that leads to another file is not followed.
func Readme(dir string) (content string, isMarkdown bool) {
	children, _ := os.ReadDir(dir)
	for _, extension := range []string{".md", ".markdown", "", ".txt", ".rst"} {
		for _, child := range children {
			if !strings.EqualFold(child.Name(), "readme"+extension) || !child.Type().IsRegular() {
				continue
			}
			data, _ := disk.ReadSmall(filepath.Join(dir, child.Name()), largestReadme)
			content = text.Printable(strings.TrimPrefix(string(data), "\ufeff"))
			return content, extension == ".md" || extension == ".markdown"
		}
	}
	return "", false
}
