package web

import (
	"net/http"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"ccs/internal/app"
	"ccs/internal/catalog"
	"ccs/internal/pages"
	"ccs/internal/render"
	"ccs/sessions"
)

const (
	projectsPerPage = 24
	// cardChartDays is the span of the small chart on a project's card, and pageChartDays that of the chart on its own page.
	cardChartDays  = 30
	pageChartDays  = 90
	recentSessions = 6
)

type projectsPage struct {
	pageFrame
	Total int
	// Hidden counts the projects that the user has hidden, and that are left out.
	Hidden int
	Cards  []projectCard
	Pager  pager
}

// projectCard is a project's tile on the front page. Its row is the project's latest session.
type projectCard struct {
	sessionRow
	// Dirs counts the repository's directories that have sessions.
	RepositoryDir string
	Count, Dirs   int
	Gone          bool
	Days          []bar
}

func (p projectsPage) html() g.Node {
	showAll := h.A(h.Href("/?all=1"), g.Text("Show "+render.Count(p.Hidden, "hidden project")))
	cards := h.Ul(h.Class("cards"), g.Map(p.Cards, projectCard.html))
	return p.around(p.countedHeading(p.Total), p.whyEmpty(), cards, p.Pager.html(), g.If(p.Hidden > 0, metaLine(showAll)))
}

func (card projectCard) html() g.Node {
	return h.Li(h.Class("panel"),
		h.H2(
			itemLink(pages.RepositoryURL(card.RepositoryDir), pages.Name(card.Project)),
			g.If(card.Gone, pages.Badge("directory gone")),
			g.If(card.ProjectHidden, pages.Badge("hidden")),
		),
		h.P(h.Class("title"), pages.Line(card.Title)),
		card.briefHTML(),
		// The chart lies above the heading's link, which covers the card, so that its bars can show their labels.
		h.A(h.Class("card-chart"), h.Href(pages.RepositoryURL(card.RepositoryDir)), h.TabIndex("-1"), chartHTML(card.Days)),
		metaLine(
			g.Text(render.Count(card.Count, "session")),
			g.If(card.Dirs > 1, g.Text(render.Count(card.Dirs, "directory"))),
			h.Time(h.Title(render.Date(card.LastActiveAt)), g.Text(render.Ago(card.LastActiveAt, time.Now()))),
		),
	)
}

// serveProjects serves the front page, with a card for each repository. The parameter all adds the hidden ones.
func (s *Server) serveProjects(w http.ResponseWriter, r *http.Request) error {
	list, whyEmpty, err := s.listSessions(r.Context())
	if err != nil {
		return err
	}
	var hidden []*sessions.Session
	if !r.URL.Query().Has("all") {
		list, hidden = app.SplitByHiddenProject(list)
	}
	all := catalog.Repositories(withoutHidden(list))
	projects, links := paginate(r, all, projectsPerPage)

	latest := make([]*sessions.Session, len(projects))
	for i, project := range projects {
		latest[i] = project.Sessions[0]
	}
	rows := sessionRows(latest, s.briefs.get(latest, briefWait))
	cards := make([]projectCard, len(projects))
	for i, project := range projects {
		rows[i].Project = project.Name
		cards[i] = projectCard{
			sessionRow:    rows[i],
			RepositoryDir: project.Dir,
			Count:         len(project.Sessions),
			Dirs:          len(project.Members),
			Gone:          !project.Exists,
			Days:          activityChart(project),
		}
	}
	return writePage(w, http.StatusOK, projectsPage{
		pageFrame: pageFrame{Title: "Projects", Section: "projects", Empty: whyEmpty},
		Total:     len(all),
		Hidden:    len(catalog.Repositories(hidden)),
		Cards:     cards,
		Pager:     links,
	}.html())
}

// activityChart counts a project's recent sessions by the day on which each was last active.
func activityChart(project *catalog.Project) []bar {
	sessionsByDay := map[string]int64{}
	for _, s := range project.Sessions {
		if time.Since(s.LastActiveAt) > cardChartDays*24*time.Hour {
			break // The sessions are newest first.
		}
		sessionsByDay[s.LastActiveAt.Format(time.DateOnly)]++
	}
	return dailyChart(sessionsByDay, time.Now(), cardChartDays, "session")
}

type projectPage struct {
	pageFrame
	Dir string
	// Total counts the sessions, and All links to the list of them.
	Total int
	All   string
	// Done counts the completed tasks. Pending says that some sessions have not been counted yet.
	Done    int
	Pending bool
	Tokens  int64
	Active  time.Duration
	// Days is the chart, whose first and last dates are From and Until.
	Days        []bar
	From, Until string
	Rows        []sessionRow
	// Members has a repository's worktrees and subdirectories, unless all its sessions are in the main checkout.
	Members []*catalog.Project
	// Readme is nil if the project has none.
	Readme g.Node
}

func (p projectPage) html() g.Node {
	done := render.Number(p.Done)
	if p.Pending {
		done += "…"
	}
	return p.around(
		h.Header(h.H1(pages.Name(p.Title)), metaLine(pages.Line(render.Path(p.Dir)))),
		h.Dl(h.Class("figures"),
			figure("Sessions", render.Number(p.Total)),
			figure("Tokens", render.Compact(p.Tokens)),
			figure("Active time", render.Duration(p.Active)),
			figure("Tasks done", done, h.ID("done"), pages.Pending(p.Pending)),
		),
		h.Section(h.Class("panel"),
			h.H2(g.Text("Tokens by day")),
			chartHTML(p.Days),
			h.P(h.Class("meta axis"), h.Span(g.Text(p.From)), h.Span(g.Text(p.Until))),
		),
		h.H2(h.Class("section"), g.Text("Recent work "), itemLink(p.All, g.Text("All "+render.Count(p.Total, "session")+" →"))),
		rowList(p.Rows),
		g.If(p.Members != nil, g.Group{
			h.H2(h.Class("section"), g.Text("Worktrees and directories")),
			h.Ol(h.Class("rows"), g.Map(p.Members, memberHTML)),
		}),
		g.If(p.Readme != nil, g.Group{h.H2(h.Class("section"), g.Text("README")), h.Article(h.Class("panel prose"), p.Readme)}),
	)
}

func memberHTML(member *catalog.Project) g.Node {
	latest := member.Sessions[0]
	return h.Li(
		h.H3(itemLink(pages.ProjectURL(member.Dir), pages.Name(member.Name)), g.If(!member.Exists, pages.Badge("directory gone"))),
		metaLine(g.Text(render.Count(len(member.Sessions), "session")), branchName(latest), lastActive(latest)),
	)
}

// figure is a panel with one number. The attributes go on the number.
func figure(name, value string, attributes ...g.Node) g.Node {
	return h.Div(h.Class("panel"), h.Dt(g.Text(name)), h.Dd(g.Group(attributes), g.Text(value)))
}

// serveProject serves the page of the repository in the parameter repo, or of the directory in dir.
func (s *Server) serveProject(w http.ResponseWriter, r *http.Request) error {
	project, err := s.findProject(r)
	if err != nil {
		return err
	}
	dir := project.Dir
	list := withoutHidden(project.Sessions)
	report, err := s.app.Stats(r.Context(), project.Key().Filter())
	if err != nil {
		return err
	}
	tokensByDay := map[string]int64{}
	for _, day := range report.Days {
		tokensByDay[day.Name] = day.Tokens.Total()
	}
	lastDay := list[0].LastActiveAt
	briefs := s.briefs.get(list, briefWait)

	page := projectPage{
		pageFrame: pageFrame{Title: project.Name, Section: "projects"},
		Dir:       dir,
		Total:     len(list),
		All:       "/sessions?" + projectQuery(project),
		Done:      countTasksDone(list, briefs),
		Tokens:    report.Tokens.Total(),
		Active:    report.Active,
		Days:      dailyChart(tokensByDay, lastDay, pageChartDays, "token"),
		From:      lastDay.AddDate(0, 0, 1-pageChartDays).Format(time.DateOnly),
		Until:     lastDay.Format(time.DateOnly),
		Rows:      sessionRows(list[:min(len(list), recentSessions)], briefs),
		Readme:    readmeHTML(dir),
	}
	if project.IsSplit() {
		page.Members = project.Members
	}
	for _, b := range briefs {
		if !b.ready {
			page.Pending = true
		}
	}
	return writePage(w, http.StatusOK, page.html())
}

// readmeHTML renders a project's README. It is nil if there is none.
func readmeHTML(dir string) g.Node {
	content, isMarkdown := app.Readme(dir)
	switch {
	case isMarkdown:
		return pages.Document(content)
	case content != "":
		return h.Pre(g.Text(content))
	}
	return nil
}
