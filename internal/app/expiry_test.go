package app_test

import (
	"os"
	"testing"
	"time"

	"ccs/internal/app"
	. "ccs/internal/fixture"
)

func TestAnOldSessionExpiresUnlessTheDesktopAppMadeIt(t *testing.T) {
	w := New(t)
	longAgo := time.Now().AddDate(0, 0, -28)
	ids := map[string]string{}
	for _, entrypoint := range []string{"cli", "claude-desktop"} {
		s := w.Session("/code")
		s.Entrypoint = entrypoint
		w.Add(s.Prompt("mend the parser").Reply("done"))
		Must(t, os.Chtimes(w.Path(s.Place().Transcript()), longAgo, longAgo))
		ids[entrypoint] = s.ID
	}
	a := app.New(w.Home)
	defer a.Close()
	snapshot, err := a.Sessions(t.Context(), nil)
	Must(t, err)
	expiring := a.Expiring(app.Caller{}, snapshot.Sessions)
	Equal(t, len(expiring), 1)
	Equal(t, expiring[0].ID, ids["cli"])
}
