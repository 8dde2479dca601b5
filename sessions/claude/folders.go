package claude

import (
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"unicode/utf16"

	"golang.org/x/text/unicode/norm"
)

const maxFolderName = 200

// FolderName is the name under projects/ that the client gives a directory.
// It is lossy, so there is no way back.
func FolderName(dir string) string {
	units := utf16.Encode([]rune(dir))
	name := make([]byte, len(units))
	var hash int32
	for i, unit := range units {
		hash = hash*31 + int32(unit)
		name[i] = '-'
		if unit >= '0' && unit <= '9' || unit >= 'a' && unit <= 'z' || unit >= 'A' && unit <= 'Z' {
			name[i] = byte(unit)
		}
	}
	if len(name) <= maxFolderName {
		return string(name)
	}
	// The client cuts a long name, and adds Java's string hash of the whole path, without its sign.
	unsigned := max(int64(hash), -int64(hash))
	return string(name[:maxFolderName]) + "-" + strconv.FormatInt(unsigned, 36)
}

// AsRecorded spells a directory as the client does on a system, named as in runtime.GOOS.
// On macOS that is Unicode's composed form (NFC), whichever form the disk has.
func AsRecorded(dir, system string) string {
	if system == "darwin" {
		return norm.NFC.String(dir)
	}
	return dir
}

// TempDir is where the client keeps pasted images and the output of tasks, in a folder for each project and session.
func TempDir() string {
	base := os.Getenv("CLAUDE_CODE_TMPDIR")
	if base == "" && runtime.GOOS == "darwin" {
		base = "/tmp"
	}
	if base == "" {
		base = os.TempDir()
	}
	if runtime.GOOS == "windows" {
		return filepath.Join(base, "claude")
	}
	return filepath.Join(base, "claude-"+strconv.Itoa(os.Getuid()))
}
