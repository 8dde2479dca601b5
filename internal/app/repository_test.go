package app_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ccs/demo"
	"ccs/internal/app"
	"ccs/internal/catalog"
	. "ccs/internal/fixture"
	"ccs/internal/rawjson"
	"ccs/sessions/claude"
)

// workIn adds a session that ran in a directory, on a branch unless that is empty.
func (m *machine) workIn(dir, branch string) *demo.Transcript {
	transcript := m.Session(dir)
	transcript.Branch = branch
	return m.Add(transcript.Prompt("Work on " + branch).Reply("Done."))
}

func (m *machine) listed(request app.ListRequest) int {
	m.t.Helper()
	listing, err := m.List(m.t.Context(), request)
	Must(m.t, err)
	return listing.Total
}

func TestDirectoriesGroupUnderTheirRepository(t *testing.T) {
	m := newMachine(t)
	gone := func(name string) string { return filepath.Join(m.Root, name) }
	m.Checkout(".", "dotfiles", "")
	api := m.Checkout("code/api", "main", "git@example.com:acme/api.git")
	gitFolder := filepath.Join(api, ".git")
	bare := m.BareRepository("code/shop.git", "main")
	deletedByHand := m.Worktree(gitFolder, "elsewhere/unpruned", "fix")
	Must(t, os.RemoveAll(deletedByHand))

	want := map[string]string{}
	for dir, repository := range map[string]string{
		api:                                      api,
		m.Dir("code/api/docs"):                   api,
		gone("code/api/old/docs"):                api,
		gone("code/api/.worktrees/1"):            api,
		gone("code/api/.claude/worktrees/a/src"): api,
		gone("code/api.worktrees/b"):             api,
		m.Worktree(gitFolder, "wt/2", "two"):     api,
		deletedByHand:                            api,
		m.Worktree(bare, "code/shop-main", "m"):  bare,
		"/Users/ann/cli":                         "",
		"/Users/ann/cli/cmd":                     "/Users/ann/cli",
		"/Users/ann/cli/.worktrees/ann/topic":    "/Users/ann/cli",
		`C:\src\web\.claude\worktrees\x`:         `C:\src\web`,

		// Each of these is a repository of its own.
		m.Checkout("code/api/vendor/lib", "main", ""): "",
		m.Root:                    "",
		m.Dir("notes"):            "",
		m.Dir("notes/2026"):       "",
		gone("code/api-client"):   "",
		gone("code/.worktrees/c"): "",
		"/Users/ann":              "",
		"/Users/ann/other":        "",
		"/Users/bob/cli":          "",
	} {
		if repository == "" {
			repository = dir
		}
		want[m.workIn(dir, "main").ID] = repository
	}

	noted := func(dir, members string) string {
		id := m.workIn(dir, "main").ID
		m.Write("ccs/notes/"+id+".json", `{"version":1,`+members+`}`)
		return id
	}
	inWorktree := func(dir, root string) string {
		return `"worktree":` + rawjson.Quote(dir) + `,"root":` + rawjson.Quote(root)
	}
	want[noted(gone("wt/3"), inWorktree(gone("wt/3"), api))] = api
	want[noted(gone("wt/3"), inWorktree(gone("wt/3"), bare))] = bare
	want[noted(gone("moved"), inWorktree(gone("wt/4"), api))] = gone("moved")
	want[noted("/home/cy/src/service", `"repo":"acme/api"`)] = api
	want[noted("/home/cy/src/api", `"repo":"api"`)] = "/home/cy/src/api"
	want[noted(gone("code/api/third-party"), `"repo":"other/lib"`)] = gone("code/api/third-party")
	state := fmt.Sprintf(`"worktreeSession":{"originalCwd":%s,"worktreePath":%s}`, rawjson.Quote(api), rawjson.Quote(gone("wt/5")))
	want[m.Add(m.Session(gone("wt/5")).Prompt("Try it").Reply("Done.").Meta("worktree-state", state)).ID] = api

	inAPI := 0
	for _, s := range m.sessions() {
		if got := s.Repository().Dir; got != want[s.ID] {
			t.Errorf("%s is in %s, want %s", s.Dir, got, want[s.ID])
		}
		if want[s.ID] == api {
			inAPI++
		}
	}
	for _, typed := range []string{"code/api", "ACME/api", api, m.Dir("code/api/unused"), gone("code/api/.worktrees/1"), "~/wt/2"} {
		Equal(t, m.listed(app.ListRequest{Filter: catalog.Filter{Repo: typed}}), inAPI)
	}
	Equal(t, m.listed(app.ListRequest{Filter: catalog.Filter{Repo: "shop"}}), 2)
	Equal(t, m.listed(app.ListRequest{Filter: catalog.Filter{Repo: "sho"}}), 0)
}

func TestTheBranchThatTheClientRecordsInAReftableIsNone(t *testing.T) {
	m := newMachine(t)
	id := m.workIn(m.project, ".invalid").ID
	Equal(t, m.find(id).Facts.Branch, "")
	m.Write("ccs/notes/"+id+".json", `{"version":1,"branch":"feature-x"}`)
	Equal(t, m.sessions()[0].Facts.Branch, "feature-x")
}

func TestRemovedWorktreesAllGoToTheMainCheckout(t *testing.T) {
	m := newMachine(t)
	api := m.Checkout("code/api", "main", "")
	const content = "package api // The same in every checkout.\n"
	Must(t, os.WriteFile(filepath.Join(api, "api.go"), []byte(content), 0o600))
	memory := func(dir, name string) string { return "projects/" + claude.FolderName(dir) + "/memory/" + name }
	var dirs []string
	for _, name := range []string{"1", "2", "3"} {
		dir := filepath.Join(api, ".worktrees", name)
		dirs = append(dirs, dir)
		m.Add(m.Session(dir).Prompt("Edit").Checkpoint("api.go", "before").Create("api.go", content).Reply("Done."))
		m.Write(memory(dir, "MEMORY.md"), "- [Own](own.md) of "+name+"\n")
		m.Write(memory(dir, "own.md"), "Only in "+name)
		m.Write(memory(dir, "shared.md"), "In all")
	}
	before := m.Tree().Timeless()

	orphans, err := m.Orphans(t.Context(), app.Caller{}, "")
	Must(t, err)
	Equal(t, orphans[0].Best().Evidence(), "is the main checkout of the removed worktree")
	change, err := m.MoveProjects(t.Context(), app.Caller{}, app.SureMoves(orphans, false), app.ChangeOptions{})
	Must(t, err)
	Equal(t, len(change.Sessions), 3)
	for i, s := range m.sessions() {
		Equal(t, s.Dir, api)
		// A rewind must not write to the main checkout, so the checkpoint names the file in the worktree.
		Contains(t, m.Read(s.Transcript()), rawjson.Quote(filepath.Join(dirs[2-i], "api.go"))+":{")
	}
	Contains(t, m.Read(memory(api, "MEMORY.md")), "(own.md) of 3", "(own.moved-1.md) of 2", "(own.moved-2.md) of 1")
	Equal(t, m.Read(memory(api, "own.moved-2.md")), "Only in 1")
	Equal(t, m.Has(memory(api, "shared.moved-1.md")), false)

	_, err = m.Undo(t.Context(), "", app.ChangeOptions{})
	Must(t, err)
	Equal(t, m.Tree().Timeless().Without("data/backups").Diff(before), "")
}

func TestAMovedWorktreeComesBeforeTheMainCheckout(t *testing.T) {
	m := newMachine(t)
	api := m.Checkout("code/api", "main", "")
	moved := m.Worktree(filepath.Join(api, ".git"), "code/topic", "topic")
	id := m.workIn(filepath.Join(api, ".worktrees", "1"), "topic").ID
	orphans, err := m.Orphans(t.Context(), app.Caller{}, "")
	Must(t, err)
	Equal(t, orphans[0].Best().Dir, moved)
	Equal(t, orphans[0].Candidates[1].Dir, api)
	Equal(t, m.MainCheckout(m.find(id)), api)
}

func TestAHiddenProjectLeavesOnlyTheLists(t *testing.T) {
	m := newMachine(t)
	api := m.Checkout("code/api", "main", "")
	worktree := filepath.Join(api, ".worktrees", "1")
	m.workIn(api, "main")
	id := m.workIn(worktree, "topic").ID
	m.workIn(m.project, "")
	hide := func(request app.HideRequest, options app.ChangeOptions) app.Hiding {
		result, err := m.Hide(t.Context(), app.Caller{}, request, options)
		Must(t, err)
		return result
	}

	Equal(t, hide(app.HideRequest{Projects: []string{"API"}}, app.ChangeOptions{DryRun: true}).Changed[0].Sessions, 2)
	Equal(t, m.listed(app.ListRequest{}), 3)
	hide(app.HideRequest{Projects: []string{worktree}}, app.ChangeOptions{})
	Equal(t, m.listed(app.ListRequest{}), 2)
	hide(app.HideRequest{Projects: []string{"api"}}, app.ChangeOptions{})
	Equal(t, m.listed(app.ListRequest{}), 1)
	Equal(t, m.listed(app.ListRequest{WithHidden: true}), 3)
	Equal(t, m.listed(app.ListRequest{Filter: catalog.Filter{Repo: "api"}}), 2)
	Equal(t, m.find(id).ProjectHidden, true)

	Equal(t, len(hide(app.HideRequest{Projects: []string{"api"}, Show: true}, app.ChangeOptions{}).Hidden), 0)
	Equal(t, m.listed(app.ListRequest{}), 3)
	_, err := m.Hide(t.Context(), app.Caller{}, app.HideRequest{Projects: []string{"nothing"}}, app.ChangeOptions{})
	Fails(t, err, "nothing is not the name")
}

func TestSyncedSessionsAreListedWithTheirMachine(t *testing.T) {
	remote := onFolder(t)
	first := newMachine(t)
	second := newMachine(t)
	sync := func(m *machine) {
		_, err := m.Sync(t.Context(), app.Caller{}, app.SyncRequest{Remote: remote.address, Agreed: true}, app.ChangeOptions{})
		Must(t, err)
	}
	id := first.workIn(first.project, "main").ID
	_, err := first.Hide(t.Context(), app.Caller{}, app.HideRequest{Projects: []string{first.project}}, app.ChangeOptions{})
	Must(t, err)
	second.Session("") // Both worlds would start with the same id.
	own := second.workIn(second.project, "main")
	sync(first)
	sync(second)
	second.Sweep(own.ID)

	listing, err := second.List(t.Context(), app.ListRequest{})
	Must(t, err)
	Equal(t, listing.Total, 1) // Its own archived session is not listed.
	host, _ := os.Hostname()
	Equal(t, listing.Sessions[0].Machine, strings.Split(host, ".")[0])

	second.say(id, "Go on here")
	sync(second)
	sync(first)
	Equal(t, first.find(id).Machine, "")
}
