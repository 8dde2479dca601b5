package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"ccs/internal/app"
	"ccs/internal/render"
	"ccs/internal/secrets"
	"ccs/internal/wording"
)

// sightingsShown is how many sessions the list names for one secret. --json has all.
const sightingsShown = 5

func (c *cli) secretsCommand() *cobra.Command {
	var request app.SecretsRequest
	var filters app.FilterRequest
	var options app.ChangeOptions
	var dismiss, undismiss []string
	cmd := &cobra.Command{
		Use: "secrets [--dismiss FINGERPRINT...]", Short: "List the keys, tokens and passwords that lie in sessions",
		Long: "List each distinct secret in the sessions, live and archived, the sure ones first. No value is ever printed.\n" +
			"A FINGERPRINT is the first column of the list, or 4 or more of its first characters.",
	}
	cmd.RunE = c.run(func(ctx context.Context, args []string) (err error) {
		dismisses := cmd.Flags().Changed("dismiss")
		undismisses := cmd.Flags().Changed("undismiss")
		lists := request.Dismissed || filters != app.FilterRequest{}
		switch {
		case dismisses && undismisses, (dismisses || undismisses) && lists:
			return usagef("--dismiss and --undismiss go with neither each other, nor --dismissed, nor a filter")
		case dismisses:
			fingerprints, err := c.app.DismissSecrets(ctx, append(dismiss, args...), options)
			return c.printDismissal("dismiss", fingerprints, options, err)
		case undismisses:
			fingerprints, err := c.app.UndismissSecrets(ctx, append(undismiss, args...), options)
			return c.printDismissal("undismiss", fingerprints, options, err)
		case len(args) > 0:
			return usagef("fingerprints go after --dismiss or --undismiss")
		}
		request.Filter, err = filters.Parse(c.caller)
		if err != nil {
			return err
		}
		return c.listSecrets(ctx, request)
	})
	flags := cmd.Flags()
	flags.StringArrayVar(&dismiss, "dismiss", nil, "stop listing and counting the false alarms with these `fingerprints`")
	flags.StringArrayVar(&undismiss, "undismiss", nil, "take back the dismissal of these `fingerprints`")
	flags.BoolVar(&request.Dismissed, "dismissed", false, "list the dismissed ones instead")
	flags.BoolVar(&options.DryRun, "dry-run", false, "say what would be dismissed or taken back, and change nothing")
	addFilterFlags(cmd, &filters)
	return cmd
}

func (c *cli) listSecrets(ctx context.Context, request app.SecretsRequest) error {
	progress, finish := c.progress("Looking for secrets")
	request.Progress = progress
	list, err := c.app.Secrets(ctx, request)
	finish()
	if err != nil {
		return err
	}
	for _, problem := range list.Problems {
		c.note("ccs: %s", problem)
	}
	if c.json {
		return c.printJSON(each(list.Secrets, describeSecret))
	}
	for _, secret := range list.Secrets {
		c.printSecret(secret)
	}
	switch {
	case request.Dismissed && len(list.Secrets) == 0:
		c.note("No dismissed secrets are in the sessions.")
	case request.Dismissed:
		c.note("\n%s. `ccs secrets --undismiss FINGERPRINT` lists one again.", render.Count(len(list.Secrets), "dismissed secret"))
	case len(list.Secrets) == 0:
		c.note("No secrets found.")
	default:
		c.note("\n%s. %s", render.Count(len(list.Secrets), "secret"), wording.RotateAdvice)
		c.note("Then `ccs scrub FINGERPRINT` removes it here. `ccs secrets --dismiss FINGERPRINT` hides a false alarm.")
	}
	if !request.Dismissed && list.LeftOut > 0 {
		c.note("%s left out; --dismissed lists them.", render.Count(list.LeftOut, "dismissed secret"))
	}
	return nil
}

func (c *cli) printSecret(secret secrets.Secret) {
	kind := c.theme.Strong.Render(wording.SecretKind(secret))
	heading := fmt.Sprintf("%s  %s  %s  in %s", c.theme.Accent.Render(secret.Fingerprint), kind,
		render.Line(secret.Preview), render.Count(len(secret.Sightings), "session"))
	if secret.Sent() {
		heading += ", " + c.theme.Warning.Render("sent to a sync remote")
	}
	c.print(heading)
	for _, sighting := range secret.Sightings[:min(len(secret.Sightings), sightingsShown)] {
		const narrowestTitle = 20
		start := fmt.Sprintf("  %s  %s  ", sighting.Session.ShortID(), wording.SightingDates(sighting))
		end := "  (" + wording.SightingPlaces(sighting) + ")"
		title := render.Cut(render.Line(sighting.Title), max(c.width-render.Width(start+end), narrowestTitle))
		c.print(c.theme.Muted.Render(render.Text(start)) + title + c.theme.Muted.Render(end))
	}
	if more := len(secret.Sightings) - sightingsShown; more > 0 {
		c.print(c.theme.Muted.Render(fmt.Sprintf("  and %s more; --json has all", render.Number(more))))
	}
}

type dismissalJSON struct {
	changeJSON
	Fingerprints []string `json:"fingerprints"`
}

func (c *cli) printDismissal(action string, fingerprints []string, options app.ChangeOptions, err error) error {
	if err != nil {
		return err
	}
	if c.json {
		return c.printJSON(dismissalJSON{changeJSON: c.plainChange(action, options, nil), Fingerprints: fingerprints})
	}
	verb := tense(options, "Dismissed", "Would dismiss")
	if action == "undismiss" {
		verb = tense(options, "Took back the dismissal of", "Would take back the dismissal of")
	}
	c.print(verb + " " + strings.Join(fingerprints, ", "))
	return nil
}

type secretJSON struct {
	Fingerprint string         `json:"fingerprint"`
	Kind        string         `json:"kind"`
	Preview     string         `json:"preview"`
	Sure        bool           `json:"sure"`
	Dismissed   bool           `json:"dismissed"`
	Synced      bool           `json:"synced"`
	FirstSeenAt time.Time      `json:"firstSeenAt"`
	LastSeenAt  time.Time      `json:"lastSeenAt"`
	Sessions    []sightingJSON `json:"sessions"`
}

type sightingJSON struct {
	ID          string    `json:"id"`
	Agent       string    `json:"agent"`
	Title       string    `json:"title"`
	Dir         string    `json:"dir"`
	Places      []string  `json:"places"`
	Synced      bool      `json:"synced"`
	FirstSeenAt time.Time `json:"firstSeenAt"`
	LastSeenAt  time.Time `json:"lastSeenAt"`
}

func describeSecret(secret secrets.Secret) secretJSON {
	first, last := secret.Seen()
	return secretJSON{
		Fingerprint: secret.Fingerprint, Kind: secret.Kind, Preview: secret.Preview,
		Sure: secret.Sure, Dismissed: secret.Dismissed, Synced: secret.Sent(), FirstSeenAt: first.UTC(), LastSeenAt: last.UTC(),
		Sessions: each(secret.Sightings, func(s secrets.Sighting) sightingJSON {
			return sightingJSON{
				ID: s.Session.ID, Agent: s.Session.Agent(), Title: s.Title, Dir: s.Session.Dir, Places: each(s.Parts, secrets.Part.String),
				Synced: s.Sent, FirstSeenAt: s.First.UTC(), LastSeenAt: s.Last.UTC(),
			}
		}),
	}
}
