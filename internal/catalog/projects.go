package catalog

import (
	"cmp"
	"strings"

	"ccs/internal/anypath"
	"ccs/internal/disk"
	"ccs/sessions"
)

// Project is the sessions of one directory, or of one repository.
type Project struct {
	Dir string
	// Name is the shortest end of Dir that no other project has.
	Name     string
	Exists   bool
	Sessions []*sessions.Session
	// Members is set for a repository: a project for each of its directories that has sessions.
	Members []*Project
}

const mainCheckoutName = "(main)"

// Repositories groups sessions by repository, in the order of each one's first session.
func Repositories(list []*sessions.Session) []*Project {
	var repositories []*Project
	byDir := map[string]*Project{}
	for _, s := range list {
		found := s.Repository()
		repository := byDir[found.Dir]
		if repository == nil {
			repository = &Project{Dir: found.Dir, Name: found.Name, Exists: disk.IsDir(found.Dir)}
			byDir[found.Dir] = repository
			repositories = append(repositories, repository)
		}
		repository.Sessions = append(repository.Sessions, s)
	}
	for _, repository := range repositories {
		repository.Members = groupByDir(repository.Sessions)
		for _, member := range repository.Members {
			member.Exists = member.Dir == repository.Dir && repository.Exists || disk.IsDir(member.Dir)
			if member.Dir == repository.Dir {
				member.Name = mainCheckoutName
			}
		}
	}
	return repositories
}

// IsSplit reports whether a repository has sessions anywhere but in its own directory.
func (p *Project) IsSplit() bool {
	return len(p.Members) > 1 || len(p.Members) == 1 && p.Members[0].Dir != p.Dir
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

// ProjectKey tells a project from every other, also a repository from the directory of its main checkout.
type ProjectKey struct {
	Dir          string
	IsRepository bool
}

// Key returns the project's key.
func (p *Project) Key() ProjectKey { return ProjectKey{Dir: p.Dir, IsRepository: p.Members != nil} }

// Contains reports whether a session is in the project.
func (k ProjectKey) Contains(s *sessions.Session) bool {
	if k.IsRepository {
		return s.Repository().Dir == k.Dir
	}
	return s.Dir == k.Dir
}

// Filter picks the project's sessions.
func (k ProjectKey) Filter() Filter {
	if k.IsRepository {
		return Filter{RepositoryDir: &k.Dir}
	}
	return Filter{Dir: &k.Dir}
}
