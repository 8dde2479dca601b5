package sessions

import (
	"os"
	"strings"

	"ccs/internal/disk"
)

const teamConfigsDir = "teams"

// teammate is a member of an agent team that runs as a client of its own, in a split pane.
type teammate struct {
	team, name, dir string
	// joinedAt is in Unix milliseconds.
	joinedAt int64
	process  *Process
}

// addTeammates adds the sessions of split-pane teammates. They do not register, and run as long as their lead does.
func (r *Registry) addTeammates(h Home) {
	if len(r.byPID) == 0 {
		return
	}
	teams, _ := os.ReadDir(h.Path(teamConfigsDir))
	for _, team := range teams {
		config, _ := disk.ReadSmall(h.Path(teamConfigsDir, team.Name(), "config.json"), 16<<20)
		for _, mate := range r.runningTeammates(value(skipPadding(string(config)))) {
			for _, id := range mate.sessionIDs(h) {
				if r.bySession[id] == nil {
					r.bySession[id] = mate.process
				}
			}
		}
	}
}

func (r *Registry) runningTeammates(config value) (mates []teammate) {
	// The pid counts where there is one, since the lead's session id changes with /clear.
	lead := r.bySession[config.get("leadSessionId").text()]
	if pid := config.get("leadProcess").get("pid").count(); pid > 0 {
		lead = r.byPID[int(pid)]
	}
	if lead == nil {
		return nil
	}
	config.get("members").items(func(member value) {
		if member.get("backendType").text() == "in-process" {
			return
		}
		mates = append(mates, teammate{
			team:     config.get("name").text(),
			name:     member.get("name").text(),
			dir:      member.get("cwd").text(),
			joinedAt: member.get("joinedAt").count(),
			process:  &Process{PID: lead.PID, Busy: member.get("isActive") == "true", Unsure: lead.Unsure},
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

// wrote goes by the transcript's first message.
func (t teammate) wrote(path string) (wrote bool) {
	f, err := disk.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	_ = Lines(f, 0, f.Size(), func(line Line) error {
		record := value(skipPadding(line.Text))
		if kind := record.get("type").text(); kind != "user" && kind != "assistant" {
			return nil
		}
		wrote = record.get("teamName").text() == t.team && record.get("agentName").text() == t.name
		return ErrStop
	})
	return wrote
}
