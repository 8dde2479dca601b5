package gemini

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/google/uuid"

	"ccs/internal/disk"
	"ccs/internal/rawjson"
	"ccs/sessions"
)

func (agent) Program() sessions.Program {
	return sessions.Program{Command: "gemini", Provider: "Google", SkipPermissions: "--yolo", Variable: "GEMINI_CLI_HOME"}
}

func (agent) Resume(s *sessions.Session, dir string) (sessions.Resumption, error) {
	if dir != s.Dir {
		return sessions.Resumption{}, sessions.ErrBoundToDir
	}
	if strings.HasPrefix(s.ID, "-") {
		return sessions.Resumption{}, errors.New("its id is not one that Gemini CLI gives")
	}
	return sessions.Resumption{Args: []string{"--resume", s.ID}}, nil
}

func (agent) NewID() string { return uuid.NewString() }

// Compose files the session where the client will look when it is started in the conversation's directory.
func (agent) Compose(dataDir string, conversation sessions.Carried) ([]sessions.NewFile, error) {
	var lines strings.Builder
	at := rawjson.Quote(conversation.Timestamp())
	hash := ProjectHash(conversation.Dir)
	lines.WriteString(`{"sessionId":` + rawjson.Quote(conversation.ID) + `,"projectHash":"` + hash + `"` +
		`,"startTime":` + at + `,"lastUpdated":` + at + `,"kind":"main"}` + "\n")
	add := func(kind, content string) {
		lines.WriteString(`{"id":"` + uuid.NewString() + `","timestamp":` + at + `,"type":"` + kind + `","content":` + content + "}\n")
	}
	for _, exchange := range conversation.Exchanges {
		prompt := exchange.Prompt
		if strings.IndexAny(prompt, "/?") == 0 { // The client would take it for a command of its own, and drop it.
			prompt = "[typed] " + prompt
		}
		add("user", `[{"text":`+rawjson.Quote(prompt)+`}]`)
		add("gemini", rawjson.Quote(exchange.Reply))
	}
	folder, files := folderToWriteIn(dataDir, conversation.Dir, hash)
	name := sessionPrefix + conversation.Time.UTC().Format("2006-01-02T15-04") + "-" + conversation.ID[:8] + transcriptExt
	return append(files, sessions.NewFile{Name: path.Join(projectsDir, folder, chatsDir, name), Content: lines.String()}), nil
}

// folderToWriteIn picks a directory's folder in the order that the client does. For a new one, it also gives the file that claims it.
func folderToWriteIn(dataDir, dir, hash string) (folder string, claim []sessions.NewFile) {
	const largestFile = 16 << 20
	if runtime.GOOS == "windows" {
		dir = strings.ToLower(dir)
	}
	var registry struct{ Projects map[string]string }
	data, _ := disk.ReadSmall(filepath.Join(dataDir, registryFile), largestFile)
	_ = json.Unmarshal(data, &registry) // The client too takes a damaged one for empty.

	// owners has the directories that claim a folder.
	owners := func(folder string) (dirs []string) {
		for _, parent := range []string{projectsDir, "history"} {
			if owner, err := disk.ReadSmall(filepath.Join(dataDir, parent, folder, projectRootFile), largestFile); err == nil {
				dirs = append(dirs, strings.TrimSpace(string(owner)))
			}
		}
		return dirs
	}
	isOthers := func(folder string) bool {
		return slices.ContainsFunc(owners(folder), func(owner string) bool { return owner != dir })
	}
	folder = registry.Projects[dir]
	if !filepath.IsLocal(folder) || isOthers(folder) {
		entries, _ := os.ReadDir(filepath.Join(dataDir, projectsDir))
		folder = ""
		if i := slices.IndexFunc(entries, func(e os.DirEntry) bool { return slices.Contains(owners(e.Name()), dir) }); i >= 0 {
			folder = entries[i].Name()
		}
	}
	if folder == "" && disk.IsDir(filepath.Join(dataDir, projectsDir, hash)) {
		// The client copies an older version's folder into a new one only if that is empty. It then takes this session along.
		return hash, nil
	}
	taken := slices.Collect(maps.Values(registry.Projects))
	for number := 0; folder == ""; number++ {
		if candidate := numberedSlug(dir, number); !slices.Contains(taken, candidate) && !isOthers(candidate) {
			folder = candidate
		}
	}
	if name := path.Join(projectsDir, folder, projectRootFile); !disk.Exists(filepath.Join(dataDir, name)) {
		claim = []sessions.NewFile{{Name: name, Content: dir}}
	}
	return folder, claim
}

// numberedSlug names a folder after a directory: "my-app", then "my-app-1" and so on.
func numberedSlug(dir string, number int) string {
	isSeparator := func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }
	words := strings.FieldsFunc(strings.ToLower(filepath.Base(dir)), isSeparator)
	slug := cmp.Or(strings.Join(words, "-"), "project")
	if number == 0 {
		return slug
	}
	return fmt.Sprint(slug, "-", number)
}
