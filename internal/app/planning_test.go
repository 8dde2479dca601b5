package app_test

import (
	"testing"

	"ccs/internal/app"
	"ccs/internal/catalog"
	. "ccs/internal/fixture"
	"ccs/internal/setup"
	"ccs/sessions"
)

// failure drops an action's result.
func failure[T any](_ T, err error) error { return err }

func TestPlanningWritesNothingButTheCache(t *testing.T) {
	other := newMachine(t)
	other.Full(other.project, "From elsewhere")
	bundle := other.Path("elsewhere.zip")
	Must(t, failure(other.Export(t.Context(), app.Caller{}, nil, bundleTo(bundle), app.ChangeOptions{})))

	m := newMachine(t)
	ctx := t.Context()
	caller := app.Caller{Dir: m.project}
	live := m.Full(m.project, "Live").ID
	archived := m.Full(m.project, "Archived").ID
	deleted := m.Full(m.project, "Deleted").ID
	Must(t, failure(m.Save(ctx, caller, []string{archived}, "", app.ChangeOptions{})))
	m.Sweep(archived)
	m.changed(m.Delete(ctx, caller, []string{deleted}, app.ChangeOptions{}))
	target := m.Dir("code/target")
	remote := m.Dir("remote")
	before := m.Tree()

	dry := app.ChangeOptions{DryRun: true}
	check := func(action string, err error) {
		t.Helper()
		if err != nil {
			t.Errorf("%s: %v", action, err)
		}
		if diff := m.Tree().Diff(before); diff != "" {
			t.Fatalf("%s wrote:\n%s", action, diff)
		}
	}
	refs := []string{live}
	check("move", failure(m.Move(ctx, caller, refs, target, dry)))
	check("move a project", failure(m.MoveProjects(ctx, caller, []app.ProjectMove{{From: m.project, To: target}}, dry)))
	check("rehome", failure(m.Rehome(ctx, caller, m.find(archived), target, dry)))
	check("fork", failure(m.Fork(ctx, caller, app.ForkRequest{Ref: live}, dry)))
	check("rename", failure(m.Rename(ctx, caller, live, "New", dry)))
	check("delete", failure(m.Delete(ctx, caller, refs, dry)))
	check("clean", failure(m.Clean(ctx, app.CleanRule{LargerThan: 1}, dry)))
	check("restore", failure(m.Restore(ctx, caller, archived, dry)))
	check("undelete", failure(m.Restore(ctx, caller, deleted, dry)))
	check("undo", failure(m.Undo(ctx, "", dry)))
	check("repair", failure(m.Repair(ctx, dry)))
	check("import a bundle", failure(m.ImportFrom(ctx, caller, app.ImportRequest{Source: bundle}, dry)))
	check("import a data dir", failure(m.ImportFrom(ctx, caller, app.ImportRequest{Source: other.App.Home.Dir}, dry)))
	check("import", failure(m.Import(ctx, catalog.Filter{}, 0, dry)))
	check("save", failure(m.Save(ctx, caller, refs, sessions.TagSnapshot, dry)))
	check("label", failure(m.Label(ctx, caller, refs, app.LabelChange{Add: []string{"bug"}, Pin: new(true)}, dry)))
	check("set", failure(m.Set(ctx, app.SettingRequest{Key: "storage_cap", Value: "1B"}, dry)))
	check("remove the setup", failure(m.Setup(ctx, app.SetupRequest{Mode: setup.Nothing}, dry)))
	check("sync", failure(m.Sync(ctx, caller, app.SyncRequest{Remote: remote}, dry)))
	check("export", failure(m.Export(ctx, caller, refs, bundleTo("out.zip"), dry)))
	check("purge", failure(m.PlanPurge(ctx, caller, []string{deleted})))
	check("purge backups", failure(m.PlanOldBackupPurge(ctx, "")))
}
