package web

import (
	"context"
	"net/http"
	"net/url"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"ccs/internal/app"
	"ccs/internal/catalog"
	"ccs/internal/pages"
	"ccs/internal/render"
	"ccs/sessions"
)

const sessionsPerPage = 30

// sessionRow is a session in a list.
type sessionRow struct {
	*sessions.Session
	Project, Brief string
	// Pending says that Brief is not ready yet, and has the page's script fetch it.
	Pending bool
}

// sessionRows pairs each session with its brief. The rows name no project.
func sessionRows(list []*sessions.Session, briefs []brief) []sessionRow {
	rows := make([]sessionRow, len(list))
	for i, s := range list {
		rows[i] = sessionRow{Session: s, Brief: briefs[i].text, Pending: !briefs[i].ready}
	}
	return rows
}

func (row sessionRow) html() g.Node {
	return h.Li(
		h.H3(itemLink(pages.SessionURL(row.Session), pages.Name(row.Title)), pages.Badges(row.Session)),
		row.briefHTML(),
		metaLine(
			g.If(row.Project != "", h.A(h.Href(pages.RepositoryURL(row.Repository().Dir)), pages.Line(row.Project))),
			branchName(row.Session),
			lastActive(row.Session),
			g.Text(render.Duration(row.Duration())),
			g.Text(render.CompactCount(row.Tokens.Total(), "token")),
		),
	)
}

func (row sessionRow) briefHTML() g.Node {
	shown := row.Brief
	if row.Pending {
		shown = "…"
	}
	return h.P(h.Class("brief"), h.ID("brief-"+row.ID), pages.Pending(row.Pending), g.Text(shown))
}

func rowList(rows []sessionRow) g.Node { return h.Ol(h.Class("rows"), g.Map(rows, sessionRow.html)) }

// branchName is nil for a session that is on no branch.
func branchName(s *sessions.Session) g.Node {
	return g.If(s.Facts.Branch != "", pages.Line(s.Facts.Branch))
}

func lastActive(s *sessions.Session) g.Node {
	return h.Time(g.Textf("%s (%s)", render.Date(s.LastActiveAt), render.Ago(s.LastActiveAt, time.Now())))
}

// listSessions returns the sessions, newest first, or says why there are none.
// Like the command line, it leaves out the lost ones.
func (s *Server) listSessions(ctx context.Context) (list []*sessions.Session, whyEmpty string, err error) {
	snapshot, err := s.app.ShownSessions(ctx, nil)
	if err != nil {
		return nil, "", err
	}
	list = app.WithAtLeast(sessions.SummaryOnly, snapshot.Sessions)
	if len(list) == 0 {
		whyEmpty = s.app.WhyEmpty()
	}
	return list, whyEmpty, nil
}

// withoutHidden leaves out the sessions that are hidden by default, unless there are no others.
func withoutHidden(list []*sessions.Session) []*sessions.Session {
	if shown := app.WithoutHidden(list); len(shown) > 0 {
		return shown
	}
	return list
}

// findProject returns the project that a request names. Its lost sessions are left out, unless it has no others.
func (s *Server) findProject(r *http.Request) (*catalog.Project, error) {
	snapshot, err := s.app.ShownSessions(r.Context(), nil)
	if err != nil {
		return nil, err
	}
	if project, err := requestedProject(r, app.WithAtLeast(sessions.SummaryOnly, snapshot.Sessions)); err == nil {
		return project, nil
	}
	return requestedProject(r, snapshot.Sessions)
}

// requestedProject returns the repository in the parameter repo, or else the directory in dir. It fails if that has no sessions,
// so a request can never have ccs read the README of a directory that is not a project.
func requestedProject(r *http.Request, all []*sessions.Session) (*catalog.Project, error) {
	if r.URL.Query().Has("repo") {
		if list := (catalog.Filter{RepositoryDir: new(r.FormValue("repo"))}).Apply(all); len(list) > 0 {
			return catalog.Repositories(list)[0], nil
		}
	} else if list := (catalog.Filter{Dir: new(r.FormValue("dir"))}).Apply(all); len(list) > 0 {
		project := catalog.Projects(list)[0]
		project.Name = catalog.ProjectNames(all)[project.Dir]
		return project, nil
	}
	return nil, notFoundError("No session is in that directory.")
}

// projectQuery is the reverse of requestedProject.
func projectQuery(project *catalog.Project) string {
	if project.Key().IsRepository {
		return "repo=" + url.QueryEscape(project.Dir)
	}
	return "dir=" + url.QueryEscape(project.Dir)
}

type sessionsPage struct {
	pageFrame
	Filter filterForm
	Total  int
	// Hidden counts the sessions that are left out by default, and All links to the list with them.
	Hidden int
	All    string
	// InHiddenProjects counts those that are left out because their project is hidden.
	InHiddenProjects int
	Rows             []sessionRow
	Pager            pager
}

func (p sessionsPage) html() g.Node {
	showAll := h.A(h.Href(p.All), g.Text("Show "+render.Count(p.Hidden, "empty or continued session")))
	showProjects := h.A(h.Href(p.All), g.Text("Show "+render.Count(p.InHiddenProjects, "session")+" of hidden projects"))
	return p.around(p.countedHeading(p.Total), p.Filter.html(), p.whyEmpty(), rowList(p.Rows), p.Pager.html(),
		g.If(p.Hidden > 0, metaLine(showAll)), g.If(p.InHiddenProjects > 0, metaLine(showProjects)))
}

// serveSessions lists all sessions, or those of the project in the parameter repo or dir.
// The parameter all adds those that are hidden by default, and those of filterForm narrow the list.
func (s *Server) serveSessions(w http.ResponseWriter, r *http.Request) error {
	list, whyEmpty, err := s.listSessions(r.Context())
	if err != nil {
		return err
	}
	title := "Sessions"
	var inHiddenProjects []*sessions.Session
	if r.URL.Query().Has("dir") || r.URL.Query().Has("repo") {
		project, err := s.findProject(r)
		if err != nil {
			return err
		}
		list, whyEmpty = project.Sessions, ""
		title = "Sessions in " + project.Name
	} else if !r.URL.Query().Has("all") {
		list, inHiddenProjects = app.SplitByHiddenProject(list)
	}
	form := newFilterForm(r, list)
	status := http.StatusOK
	filter, err := form.parse()
	if err != nil {
		status = http.StatusBadRequest
		form.Problem = err.Error()
		list, inHiddenProjects = nil, nil
	}
	list = filter.Apply(list)
	inHiddenProjects = filter.Apply(inHiddenProjects)
	withHidden := len(list)
	if !r.URL.Query().Has("all") {
		list = app.WithoutHidden(list)
	}
	if len(list) == 0 && form.isSet() && form.Problem == "" {
		whyEmpty = "No session passes this filter."
	}
	allQuery := r.URL.Query()
	allQuery.Set("all", "1")
	shown, links := paginate(r, list, sessionsPerPage)
	rows := sessionRows(shown, s.briefs.get(shown, briefWait))
	for i := range rows {
		rows[i].Project = rows[i].Repository().Name
	}
	return writePage(w, status, sessionsPage{
		pageFrame:        pageFrame{Title: title, Section: "sessions", Empty: whyEmpty},
		Filter:           form,
		Total:            len(list),
		Hidden:           withHidden - len(list),
		All:              "/sessions?" + allQuery.Encode(),
		Rows:             rows,
		InHiddenProjects: len(inHiddenProjects),
		Pager:            links,
	}.html())
}
