package claude

import (
	"os"
	"strings"

	"ccs/internal/disk"
	"ccs/internal/rawjson"
	"ccs/sessions"
)

// teammate is a member of an agent team that runs as a client of its own, in a split pane.
type teammate struct {
	team, name, dir string
	// joinedAt is in Unix milliseconds.
	joinedAt int64
	process  *sessions.Process
}

// addTeammates adds the sessions of split-pane teammates. They do not register, and run as long as their lead does.
func (r *Registry) addTeammates(h Home) {
	if len(r.byPID) == 0 {
		return
	}
	teams, _ := os.ReadDir(h.Path(teamsDir))
	for _, team := range teams {
		config, _ := disk.ReadSmall(h.Path(teamsDir, team.Name(), "config.json"), largestDescription)
		for _, mate := range r.runningTeammates(rawjson.Value(skipPadding(string(config)))) {
			for _, id := range mate.sessionIDs(h) {
				if r.bySession[id] == nil {
					r.bySession[id] = mate.process
				}
			}
		}
	}
}

// runningTeammates lists the split-pane members in a team's config, if the team's lead is running.
func (r *Registry) runningTeammates(config rawjson.Value) (mates []teammate) {
	// The pid counts where there is one, since the lead's session id changes with /clear.
	lead := r.bySession[config.Get("leadSessionId").Text()]
	if pid := config.Get("leadProcess").Get("pid").Count(); pid > 0 {
		lead = r.byPID[int(pid)]
	}
	if lead == nil {
		return nil
	}
	config.Get("members").Items(func(member rawjson.Value) {
		if member.Get("backendType").Text() == "in-process" {
			return
		}
		mates = append(mates, teammate{
			team:     config.Get("name").Text(),
			name:     member.Get("name").Text(),
			dir:      member.Get("cwd").Text(),
			joinedAt: member.Get("joinedAt").Count(),
			process:  &sessions.Process{PID: lead.PID, Busy: member.Get("isActive") == "true", Unsure: lead.Unsure},
		})
	})
	return mates
}

// sessionIDs finds the teammate's transcripts, which the team's config does not name.
// It looks in the folders of the teammate's directory and of those below it, where worktrees are.
func (t teammate) sessionIDs(h Home) (ids []string) {
	const coarsestMtime = 2000 // In milliseconds, on FAT.
	folders, _ := os.ReadDir(h.Path(ProjectsDir))
	for _, folder := range folders {
		if !strings.HasPrefix(folder.Name(), FolderName(t.dir)) {
			continue
		}
		files, _ := os.ReadDir(h.Path(ProjectsDir, folder.Name()))
		for _, file := range files {
			id, isTranscript := strings.CutSuffix(file.Name(), ".jsonl")
			if !isTranscript {
				continue
			}
			info, err := file.Info()
			if err != nil || info.ModTime().UnixMilli() < t.joinedAt-coarsestMtime {
				continue
			}
			if t.wrote(h.Path(ProjectsDir, folder.Name(), file.Name())) {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

// wrote reports whether a transcript is this teammate's. Its first message names the team and the member.
func (t teammate) wrote(path string) (wrote bool) {
	f, err := disk.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	_ = sessions.Lines(f, 0, f.Size(), func(line sessions.Line) error {
		record := rawjson.Value(skipPadding(line.Text))
		if kind := record.Get("type").Text(); kind != "user" && kind != "assistant" {
			return nil
		}
		wrote = record.Get("teamName").Text() == t.team && record.Get("agentName").Text() == t.name
		return sessions.ErrStop
	})
	return wrote
}
