package catalog

import (
	"cmp"
	"strings"

	"ccs/internal/anypath"
	"ccs/internal/disk"
	"ccs/sessions"
)

// Project is the sessions of one directory.
type Project struct {
	Dir string
	// Name is the shortest end of Dir that no other project has.
	Name     string
	Exists   bool
	Sessions []*sessions.Session
}

// Projects groups sessions by directory, in the order of each one's first session.
func Projects(list []*sessions.Session) []*Project {
	projects := groupByDir(list)
	for _, p := range projects {
		p.Exists = disk.IsDir(p.Dir)
	}
	return projects
}

// ProjectNames gives each directory's Project.Name.
func ProjectNames(list []*sessions.Session) map[string]string {
	names := map[string]string{}
	for _, p := range groupByDir(list) {
		names[p.Dir] = p.Name
	}
	return names
}

// groupByDir is Projects without a look at the disk.
func groupByDir(list []*sessions.Session) []*Project {
	var projects []*Project
	byDir := map[string]*Project{}
	for _, s := range list {
		p := byDir[s.Dir]
		if p == nil {
			p = &Project{Dir: s.Dir}
			byDir[s.Dir] = p
			projects = append(projects, p)
		}
		p.Sessions = append(p.Sessions, s)
	}
	assignNames(projects, 1)
	return projects
}

// assignNames names each project by the last depth elements of its path. Those whose names clash get one more.
func assignNames(projects []*Project, depth int) {
	byName := map[string][]*Project{}
	for _, p := range projects {
		parts := anypath.Parts(p.Dir)
		if depth > len(parts) {
			p.Name = cmp.Or(p.Dir, "(unknown)")
			continue
		}
		p.Name = strings.Join(parts[len(parts)-depth:], "/")
		byName[p.Name] = append(byName[p.Name], p)
	}
	for _, sameName := range byName {
		if len(sameName) > 1 {
			assignNames(sameName, depth+1)
		}
	}
}
