package claude_test

import (
	"path/filepath"
	"testing"
	"time"

	. "ccs/internal/fixture"
	"ccs/sessions/claude"
)

func TestTheCleanupsPeriod(t *testing.T) {
	days := func(n string) string { return `{"cleanupPeriodDays":` + n + `}` }
	for name, test := range map[string]struct {
		user, project, local, managed, dropIn string
		want, wantDesktop                     time.Duration
	}{
		"the default":                   {want: 30},
		"the user's":                    {user: days("90"), want: 90},
		"a project's shorter one":       {user: days("90"), project: days("5"), want: 5},
		"a project's longer one":        {project: days("90"), want: 30},
		"local over shared":             {project: days("5"), local: days("10"), want: 10},
		"an invalid project":            {project: days("0"), want: 30},
		"zero":                          {user: days("0"), project: days("5")},
		"a string":                      {user: days(`"7"`)},
		"broken JSON":                   {user: days("7,")},
		"managed over all":              {user: days("2"), project: days("1"), managed: days("60"), want: 60, wantDesktop: 60},
		"a drop-in over the main file":  {managed: days("60"), dropIn: days("14"), want: 14, wantDesktop: 14},
		"a period for the desktop app":  {user: `{"desktopSessionCleanupPeriodDays":45}`, want: 30, wantDesktop: 45},
		"which is never the lesser one": {user: `{"desktopSessionCleanupPeriodDays":5}`, want: 30, wantDesktop: 30},
	} {
		t.Run(name, func(t *testing.T) {
			w := New(t)
			project := w.Dir("app")
			w.Home.ManagedDir = w.Dir("managed")
			w.Write("settings.json", test.user)
			w.Write(filepath.Join(project, ".claude", "settings.json"), test.project)
			w.Write(filepath.Join(project, ".claude", "settings.local.json"), test.local)
			w.Write(filepath.Join(w.Home.ManagedDir, "managed-settings.json"), test.managed)
			w.Write(filepath.Join(w.Home.ManagedDir, "managed-settings.d", "10.json"), test.dropIn)
			const day = 24 * time.Hour
			Equal(t, w.Home.Cleanup([]string{project}), claude.Cleanup{Period: test.want * day, DesktopPeriod: test.wantDesktop * day})
		})
	}
}
