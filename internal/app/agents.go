package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ccs/internal/catalog"
	"ccs/internal/disk"
	"ccs/sessions"
	"ccs/sessions/agents"
	"ccs/sessions/claude"
)

const (
	agentsSetting = "agents"

	offersFile    = claude.OwnDir + "/offers.json"
	offersVersion = 1
)

// ShowAgents overrides the setting that says whose sessions are shown. Call it before any other action.
func (a *App) ShowAgents(typed string) (err error) {
	a.agentsOverride, err = agents.Parse(typed)
	if err != nil {
		return badRequest("--agent: %w", err)
	}
	return nil
}

// Agents returns the agents whose sessions are shown.
func (a *App) Agents() agents.Set {
	if a.agentsOverride != 0 {
		return a.agentsOverride
	}
	settings, _ := a.Settings() // Sessions must be listed even if the settings cannot be read.
	return settings.Agents.Set()
}

// ShownSessions is Sessions for an action that only reads. It leaves out Claude Code's sessions if that agent is not shown.
func (a *App) ShownSessions(ctx context.Context, partial func(catalog.Snapshot)) (catalog.Snapshot, error) {
	return a.catalog.Refresh(ctx, catalog.Options{Partial: partial, OnlyShown: true})
}

// CheckedShownSessions is ShownSessions with the archive checked as well.
func (a *App) CheckedShownSessions(ctx context.Context) (catalog.Snapshot, error) {
	return a.catalog.Refresh(ctx, catalog.Options{CheckArchive: true, OnlyShown: true})
}

// hiddenAgentsWithData returns the other agents that are not shown, and have a data dir. It takes one stat for each.
func (a *App) hiddenAgentsWithData() (hidden []sessions.Agent) {
	shown := a.Agents()
	for _, agent := range agents.Others() {
		if dir, err := agent.DataDir(); !shown.Has(agent) && err == nil && disk.IsDir(dir) {
			hidden = append(hidden, agent)
		}
	}
	return hidden
}

// listWithoutCache lists an agent's sessions, and leaves nothing of them in the cache.
func listWithoutCache(agent sessions.Agent) []sessions.Listed {
	dir, err := agent.DataDir()
	if err != nil {
		return nil
	}
	return agent.List(sessions.ListRequest{DataDir: dir, Memo: sessions.NoMemo{}, KnownDirs: func() []string { return nil }}).Sessions
}

// AgentOffer is the agents that have sessions here which are not shown.
type AgentOffer struct {
	Agents agents.Set
}

// Labels names the agents in a sentence.
func (o AgentOffer) Labels() string { return labelsOf(o.Agents) }

func labelsOf(set agents.Set) string {
	var labels []string
	for _, format := range set.Formats() {
		labels = append(labels, format.Label())
	}
	return strings.Join(labels, " and ")
}

type storedOffers struct {
	Version int `json:"version"`
	// Agents names those that the user has been asked about.
	Agents []string `json:"agents"`
}

// OfferAgents returns the agents to ask the user about: those with sessions that were never offered. It changes nothing.
func (a *App) OfferAgents() (offer AgentOffer, found bool) {
	canStore := disk.IsDir(a.Home.Dir) && !disk.OwnedByOther(a.Home.Dir) || a.needsNoClaudeDir(agents.Every())
	if _, err := a.Settings(); err != nil || a.agentsOverride != 0 || !canStore {
		return offer, false
	}
	offered := a.offeredAgents()
	for _, agent := range a.hiddenAgentsWithData() {
		if !slices.Contains(offered, agent.Name()) && len(listWithoutCache(agent)) > 0 {
			offer.Agents |= agents.Of(agent)
		}
	}
	return offer, offer.Agents != 0
}

func (a *App) offeredAgents() []string {
	var stored storedOffers
	_ = disk.ReadJSON(a.Home.Path(offersFile), offersVersion, &stored) // At worst, the user is asked again.
	return stored.Agents
}

// MarkOffered keeps an offer from being made again.
func (a *App) MarkOffered(offer AgentOffer) error {
	names := slices.Concat(a.offeredAgents(), offer.Agents.Names())
	slices.Sort(names)
	data, err := disk.EncodeJSON(storedOffers{Version: offersVersion, Agents: slices.Compact(names)})
	if err != nil {
		return err
	}
	if err := disk.MkdirIgnored(disk.OS{}, a.Home.Path(claude.OwnDir)); err != nil {
		return err
	}
	return disk.WriteFile(disk.OS{}, a.Home.Path(offersFile), data)
}

// AcceptOffer adds the offered agents to those that are shown.
func (a *App) AcceptOffer(ctx context.Context, offer AgentOffer) error {
	_, err := a.Set(ctx, SettingRequest{Key: agentsSetting, Value: (a.Agents() | offer.Agents).String()}, ChangeOptions{})
	return err
}

// needsNoClaudeDir reports whether the data dir is missing only because the user works with other agents.
// ccs then makes it for its own files. A missing one that was named by hand is more likely a typing error.
func (a *App) needsNoClaudeDir(shown agents.Set) bool {
	return a.Home.Implicit && shown != agents.Claude && !disk.Exists(a.Home.Dir)
}

// AdviceOnHiddenAgents says how to see the sessions of the agents that are not shown, if any has a data dir.
func (a *App) AdviceOnHiddenAgents() string {
	var hidden agents.Set
	for _, agent := range a.hiddenAgentsWithData() {
		hidden |= agents.Of(agent)
	}
	if hidden == 0 {
		return ""
	}
	return fmt.Sprintf("\nFor the sessions of %s, add `--agent all`, or run `ccs settings agents all`.", labelsOf(hidden))
}

// whyNoneOfShown explains an empty list when other agents are shown.
func (a *App) whyNoneOfShown() string {
	var places []string
	for _, format := range a.Agents().Formats() {
		dir := a.Home.Dir
		if agent, isOther := format.(sessions.Agent); isOther {
			dir, _ = agent.DataDir() // The listing reports a data dir that cannot be found.
		}
		places = append(places, fmt.Sprintf("%s in %s", format.Label(), dir))
	}
	return "No sessions of " + strings.Join(places, ", or of ") + "."
}

// explainHidden turns the error for a REF that matches nothing into advice, if the REF names a hidden agent's session:
// by its id, by as much of that as a list shows, or by its row in a list that had the agent.
func (a *App) explainHidden(refs []string, all []*sessions.Session, err error) error {
	const shortestListed = 8
	if gone, isGone := errors.AsType[goneRowError](err); isGone {
		refs = []string{gone.id}
	} else if !isNoMatch(err) {
		return err
	}
	for _, ref := range refs {
		id := strings.ToLower(strings.TrimSpace(ref))
		isShown := slices.ContainsFunc(all, func(s *sessions.Session) bool { return strings.HasPrefix(s.ID, id) })
		if len(id) < shortestListed || strings.Trim(id, "0123456789abcdef-") != "" || isShown {
			continue
		}
		if owner := a.hiddenOwnerOf(id); owner != nil {
			const advice = "%s is a session of %s, which is not shown; add `--agent %s`, or run `ccs settings agents %s`"
			return noMatchError(fmt.Sprintf(advice, id, owner.Label(), owner.Name(), a.Agents()|agents.Of(owner)))
		}
	}
	return err
}

// hiddenOwnerOf returns the agent that is not shown and has a session with an id, or the start of one. It may be nil.
func (a *App) hiddenOwnerOf(id string) sessions.Format {
	for _, agent := range a.hiddenAgentsWithData() {
		if slices.ContainsFunc(listWithoutCache(agent), func(s sessions.Listed) bool { return strings.HasPrefix(s.ID, id) }) {
			return agent
		}
	}
	if a.Agents().Has(claude.Format) {
		return nil
	}
	folders, _ := a.Home.ProjectFolderNames() // This is only for advice.
	for _, folder := range folders {
		if disk.Exists(a.Home.Path(claude.Place{Folder: folder, ID: id}.Transcript())) {
			return claude.Format
		}
	}
	return nil
}

// StatusOfShown is Status for the agents that are shown. Only a listing tells which sessions of other agents run, so it is slower.
func (a *App) StatusOfShown(ctx context.Context) (status Status, err error) {
	if a.Agents().Has(claude.Format) {
		status = a.Status()
	}
	if a.Agents() == agents.Claude {
		return status, nil
	}
	listing, err := a.List(ctx, ListRequest{Filter: catalog.Filter{Running: true}})
	for _, s := range where(listing.Sessions, (*sessions.Session).IsReadOnly) {
		switch s.Running.State() {
		case sessions.StateBusy:
			status.Busy++
		case sessions.StateUnknown:
			status.Unknown++
		default:
			status.Idle++
		}
	}
	return status, err
}
