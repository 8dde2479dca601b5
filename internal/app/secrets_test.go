package app_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ccs/demo"
	"ccs/internal/app"
	"ccs/internal/cache"
	"ccs/internal/catalog"
	. "ccs/internal/fixture"
	"ccs/internal/secrets"
	"ccs/sessions/claude"
)

// madeUpToken has the shape of a GitHub token.
func madeUpToken(n int) string {
	return "gh" + "p_" + fmt.Sprintf("Zq3vXk81LmNwRt5yHb27CdFgJp94sVa6%04d", n)
}

func (m *machine) secrets() map[string]secrets.Secret {
	m.t.Helper()
	list, err := m.Secrets(m.t.Context(), app.SecretsRequest{})
	Must(m.t, err)
	Equal(m.t, len(list.Problems), 0)
	found := map[string]secrets.Secret{}
	for _, secret := range list.Secrets {
		found[secret.Fingerprint] = secret
	}
	return found
}

func (m *machine) secret(value string) secrets.Secret {
	m.t.Helper()
	secret, isListed := m.secrets()[secrets.Hash(value)]
	if !isListed {
		m.t.Fatalf("%s is not listed", value)
	}
	return secret
}

func TestSecretsAreFoundInEveryPartLiveAndArchived(t *testing.T) {
	m := newMachine(t)
	s := m.Session(m.project)
	s.Slug = "the-plan"
	s.Prompt("Deploy").Think("I will use\n"+madeUpToken(0)).
		Agent("Look", "Nothing", func(agent *demo.Transcript) { agent.Bash("env", madeUpToken(1)) }).
		File(s.Place().Sidecar()+"/tool-results/log.txt", "a\n"+madeUpToken(2)).
		File(claude.PlanFile(s.Slug), "Use "+madeUpToken(3)).
		Edit("config", madeUpToken(5)+"\nold", "old", "new").
		Raw(`{"type":"user","message":{"content":"torn\n` + madeUpToken(6) + "\n").
		Reply("Done").Title("Deploy")
	m.Add(s)
	m.Write("paste-cache/ab12.txt", "pasted "+madeUpToken(4))
	m.Append("history.jsonl", fmt.Sprintf(
		`{"display":"See","pastedContents":{"1":{"type":"text","contentHash":"ab12"}},"timestamp":1,"sessionId":%q}`+"\n", s.ID))
	parts := []secrets.Part{
		secrets.Transcript, secrets.Subagent, secrets.ToolOutput, secrets.Plan, secrets.Prompts, secrets.Transcript, secrets.Transcript,
	}
	check := func() {
		t.Helper()
		for n, part := range parts {
			Equal(t, fmt.Sprintf("%v", m.secret(madeUpToken(n)).Sightings[0].Parts), "["+part.String()+"]")
		}
		Equal(t, len(m.secrets()), len(parts))
	}
	check()
	_, err := m.Import(t.Context(), catalog.Filter{}, 0, app.ChangeOptions{})
	Must(t, err)
	m.Sweep(s.ID)
	Must(t, os.Remove(m.Path(claude.PlanFile(s.Slug))))
	check()
}

func TestAKnownSecretIsFoundAloneAndNeverShownOrCached(t *testing.T) {
	const password = "tulip47" + "harbor"
	m := newMachine(t)
	alone := m.Add(m.Session(m.project).Prompt("Try " + password + " there").Reply("No").Rename("Try " + password + " there"))
	Equal(t, len(m.secrets()), 0)
	m.Add(m.Session(m.project).Prompt("Hello").Bash("cat .env", "DB_PASSWORD="+password).Rename("With " + madeUpToken(1)))

	var secret secrets.Secret
	for _, listed := range m.secrets() {
		if !listed.Sure {
			secret = listed
		}
	}
	Equal(t, len(secret.Sightings), 2)
	Equal(t, secret.Sightings[1].Session.ID, alone.ID)
	Equal(t, secret.Sightings[0].Title+", "+secret.Sightings[1].Title, "With [REDACTED], Try [REDACTED] there")
	Equal(t, secret.Preview, "********")
	cached := m.Read(secrets.CacheFile)
	Equal(t, strings.Contains(cached, password[:5]) || strings.Contains(cached, madeUpToken(1)[4:12]), false)
}

// Whatever happens to a session between scans, the cache changes nothing in the result.
func TestTheScanForSecretsFollowsTheFiles(t *testing.T) {
	m := newMachine(t)
	s := m.Add(m.Session(m.project).Prompt("Use " + madeUpToken(1)).Reply("Yes").Title("Keys"))
	path := s.Place().Transcript()
	expect := func(numbers ...int) {
		t.Helper()
		describe := func() (all []string) {
			for fingerprint, secret := range m.secrets() {
				first, last := secret.Seen()
				all = append(all, fmt.Sprint(fingerprint, first, last, secret.Sightings[0].Offset))
			}
			return slices.Sorted(slices.Values(all))
		}
		withCache := describe()
		Equal(t, len(withCache), len(numbers))
		for _, n := range numbers {
			m.secret(madeUpToken(n))
		}
		m.Write(secrets.CacheFile, "damaged")
		Equal(t, fmt.Sprint(describe()), fmt.Sprint(withCache))
	}
	expect(1)
	m.say(s.ID, "And "+madeUpToken(2)+" or "+madeUpToken(1))
	expect(1, 2)
	m.Append(path, `{"type":"user","message":{"content":"`+madeUpToken(3)[:38])
	m.secrets()
	m.Append(path, madeUpToken(3)[38:]+`"}}`+"\n")
	expect(1, 2, 3)
	m.Write(path, strings.ReplaceAll(m.Read(path), madeUpToken(2), madeUpToken(4)))
	expect(1, 3, 4)
}

func TestASecretCountsAsSentOnlyOnceItsBytesAre(t *testing.T) {
	m := newMachine(t)
	id := m.Add(m.Session(m.project).Prompt("Use " + madeUpToken(1)).Reply("Yes").Title("Keys")).ID
	request := app.SyncRequest{Remote: m.Dir("remote"), Agreed: true}
	sync := func() {
		_, err := m.Sync(t.Context(), app.Caller{}, request, app.ChangeOptions{})
		Must(t, err)
	}
	sent := func() string { return fmt.Sprint(m.secret(madeUpToken(1)).Sent(), m.secret(madeUpToken(2)).Sent()) }
	first, err := m.PreviewFirstUpload(t.Context(), app.Caller{}, request, app.ChangeOptions{})
	Must(t, err)
	Equal(t, first.Secrets, 1)
	Equal(t, m.secret(madeUpToken(1)).Sent(), false)
	sync()

	// So many saves join the pack that was sent with later ones.
	for range 10 {
		m.say(id, "Now "+madeUpToken(2))
		_, err := m.Import(t.Context(), catalog.Filter{}, 0, app.ChangeOptions{})
		Must(t, err)
		Equal(t, sent(), "true false")
	}
	sync()
	Equal(t, sent(), "true true")
}

func TestADismissalOutlivesTheCache(t *testing.T) {
	m := newMachine(t)
	m.Add(m.Session(m.project).Prompt("Use " + madeUpToken(1)).Reply("Yes"))
	fingerprint := secrets.Hash(madeUpToken(1))
	Equal(t, secrets.Hash("x"), "35f309d0d43b")
	_, err := m.DismissSecrets(t.Context(), []string{madeUpToken(1)}, app.ChangeOptions{})
	Fails(t, err, "argument 1 is not a fingerprint")
	_, err = m.DismissSecrets(t.Context(), []string{fingerprint, "000000"}, app.ChangeOptions{})
	Fails(t, err, "no secret in the sessions has the fingerprint 000000")
	_, err = m.DismissSecrets(t.Context(), []string{fingerprint}, app.ChangeOptions{DryRun: true})
	Must(t, err)
	Equal(t, len(m.secrets()), 1)

	_, err = m.DismissSecrets(t.Context(), []string{strings.ToUpper(fingerprint[:6]) + "\r"}, app.ChangeOptions{})
	Must(t, err)
	m.Close()
	Must(t, os.RemoveAll(m.Path(cache.Dir)))
	Equal(t, len(m.secrets()), 0)
	bundle := app.ExportRequest{Output: filepath.Join(m.Root, "all.ccsbundle")}
	result, err := m.Export(t.Context(), app.Caller{}, nil, bundle, app.ChangeOptions{DryRun: true})
	Must(t, err)
	Equal(t, result.Unmasked, 0)

	_, err = m.UndismissSecrets(t.Context(), []string{fingerprint}, app.ChangeOptions{})
	Must(t, err)
	result, err = m.Export(t.Context(), app.Caller{}, nil, bundle, app.ChangeOptions{DryRun: true})
	Must(t, err)
	Equal(t, result.Unmasked, 1)

	m.Write(secrets.DismissedFile, `{"version":1,"fingerprints":["`+fingerprint+`"]}`)
	Equal(t, len(m.secrets()), 0)
	m.Write(secrets.DismissedFile, `{"version":99}`)
	_, err = m.DismissSecrets(t.Context(), []string{fingerprint}, app.ChangeOptions{})
	Fails(t, err, "upgrade ccs")
}

func TestASecretInTheFirstPromptReachesNoFileOfTheCache(t *testing.T) {
	m := newMachine(t)
	s := m.Add(m.Session(m.project).Prompt("Deploy the site with " + madeUpToken(1)).Reply("Done"))
	m.Add(m.Session(m.project).BuiltInCommand("/login "+madeUpToken(1), "Done"))
	Equal(t, len(m.secret(madeUpToken(1)).Sightings), 2)
	Equal(t, m.find(s.ID).Title, "Deploy the site with [REDACTED]")
	files, err := os.ReadDir(m.Path(cache.Dir))
	Must(t, err)
	for _, file := range files {
		if strings.Contains(m.Read(cache.Dir+"/"+file.Name()), madeUpToken(1)) {
			t.Error("the secret is in", file.Name())
		}
	}
}

func TestWhatTravelsIsListedAndCounted(t *testing.T) {
	m := newMachine(t)
	s := m.Session(m.project)
	s.Slug = "the-plan"
	m.Add(s.Prompt("Deploy").Checkpoint(".env", "A="+madeUpToken(0)).File(claude.PlanFile(s.Slug), "Use "+madeUpToken(1)).Reply("Done"))
	m.Write(s.Place().InFolder("memory/keys.md"), madeUpToken(2))
	m.Write("tasks/"+s.ID+"/1.json", `{"subject":"Rotate `+madeUpToken(3)+`"}`)
	save := func() {
		_, err := m.Import(t.Context(), catalog.Filter{}, 0, app.ChangeOptions{})
		Must(t, err)
	}
	check := func() {
		t.Helper()
		for n, part := range []secrets.Part{secrets.Checkpoint, secrets.EarlierVersion, secrets.Memory, secrets.OtherFile} {
			Equal(t, fmt.Sprintf("%v", m.secret(madeUpToken(n)).Sightings[0].Parts), "["+part.String()+"]")
		}
	}
	inBundle := func(refs ...string) int {
		request := app.ExportRequest{Output: filepath.Join(m.Root, "all.ccsbundle")}
		result, err := m.Export(t.Context(), app.Caller{}, refs, request, app.ChangeOptions{DryRun: true})
		Must(t, err)
		return result.Unmasked
	}
	inSync := func() int {
		first, err := m.PreviewFirstUpload(t.Context(), app.Caller{}, app.SyncRequest{Remote: m.Dir("remote")}, app.ChangeOptions{})
		Must(t, err)
		return first.Secrets
	}
	save()
	m.Write(claude.PlanFile(s.Slug), "Use no key")
	check()
	save()
	check()
	Equal(t, fmt.Sprint(inBundle(), inBundle(s.ID), inSync()), "3 2 3")

	_, err := m.Scrub(t.Context(), app.ScrubRequest{Fingerprints: []string{secrets.Hash(madeUpToken(0))}}, app.ChangeOptions{})
	Must(t, err)
	Equal(t, fmt.Sprint(inBundle(), inSync()), "3 2")
	m.Sweep(s.ID)
	Must(t, os.RemoveAll(m.Path("tasks")))
	Equal(t, fmt.Sprintf("%v", m.secret(madeUpToken(3)).Sightings[0].Parts), "[other file]")
}

func TestAPasswordsFingerprintCannotBeWorkedOutElsewhere(t *testing.T) {
	const password = "tulip47" + "harbor"
	var fingerprints []string
	for range 2 {
		m := newMachine(t)
		s := m.Add(m.Session(m.project).Prompt("Hello").Bash("cat .env", "DB_PASSWORD="+password+"\nA="+madeUpToken(1)))
		_, err := m.Scrub(t.Context(), app.ScrubRequest{Fingerprints: []string{secrets.Hash(password)}}, app.ChangeOptions{})
		Fails(t, err, "no secret in the sessions has the fingerprint")
		listed := m.secrets()
		delete(listed, secrets.Hash(madeUpToken(1)))
		Equal(t, len(listed), 1)
		for fingerprint := range listed {
			fingerprints = append(fingerprints, fingerprint)
			// The first scrub erases the cache, and the fingerprint still holds.
			for _, toScrub := range []string{secrets.Hash(madeUpToken(1)), fingerprint} {
				_, err := m.Scrub(t.Context(), app.ScrubRequest{Fingerprints: []string{toScrub}}, app.ChangeOptions{})
				Must(t, err)
			}
		}
		Lacks(t, m.Read(s.Place().Transcript()), password)
	}
	Equal(t, fingerprints[0] == fingerprints[1], false)
}
