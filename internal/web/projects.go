package web

import (
	"html/template"
	"net/http"
	"net/url"
	"time"

	"ccs/internal/app"
	"ccs/internal/catalog"
	"ccs/internal/pages"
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
	Cards []projectCard
	Pager pager
}

// projectCard is a project's tile on the front page. Its row is the project's latest session.
type projectCard struct {
	sessionRow
	Count int
	Gone  bool
	Days  []bar
}

// serveProjects serves the front page.
func (s *Server) serveProjects(w http.ResponseWriter, r *http.Request) error {
	list, whyEmpty, err := s.listSessions(r.Context())
	if err != nil {
		return err
	}
	all := catalog.Projects(withoutHidden(list))
	projects, links := paginate(r, all, projectsPerPage)

	latest := make([]*sessions.Session, len(projects))
	for i, project := range projects {
		latest[i] = project.Sessions[0]
	}
	rows := sessionRows(latest, s.briefs.get(latest, briefWait), nil)
	cards := make([]projectCard, len(projects))
	for i, project := range projects {
		rows[i].Project = project.Name
		cards[i] = projectCard{sessionRow: rows[i], Count: len(project.Sessions), Gone: !project.Exists, Days: activityChart(project)}
	}
	return writePage(w, http.StatusOK, "projects", projectsPage{
		pageFrame: pageFrame{Title: "Projects", Section: "projects", Empty: whyEmpty},
		Total:     len(all),
		Cards:     cards,
		Pager:     links,
	})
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
	return dailyChart(sessionsByDay, time.Now(), cardChartDays, "sessions")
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
	Readme      template.HTML
}

// serveProject serves the page of the project in the parameter dir.
func (s *Server) serveProject(w http.ResponseWriter, r *http.Request) error {
	all, _, err := s.listSessions(r.Context())
	if err != nil {
		return err
	}
	dir := r.FormValue("dir")
	list, err := sessionsIn(dir, all)
	if err != nil {
		return err
	}
	list = withoutHidden(list)
	report, err := s.app.Stats(r.Context(), catalog.Filter{Dir: &dir})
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
		pageFrame: pageFrame{Title: catalog.ProjectNames(all)[dir], Section: "projects"},
		Dir:       dir,
		Total:     len(list),
		All:       "/sessions?dir=" + url.QueryEscape(dir),
		Tokens:    report.Tokens.Total(),
		Active:    report.Active,
		Days:      dailyChart(tokensByDay, lastDay, pageChartDays, "tokens"),
		From:      lastDay.AddDate(0, 0, 1-pageChartDays).Format(time.DateOnly),
		Until:     lastDay.Format(time.DateOnly),
		Rows:      sessionRows(list[:min(len(list), recentSessions)], briefs, nil),
		Readme:    readmeHTML(dir),
	}
	for _, b := range briefs {
		page.Done += b.tasksDone
		if !b.ready {
			page.Pending = true
		}
	}
	return writePage(w, http.StatusOK, "project", page)
}

// readmeHTML renders a project's README. It is empty if there is none.
func readmeHTML(dir string) template.HTML {
	content, isMarkdown := app.Readme(dir)
	switch {
	case isMarkdown:
		return pages.Document(content)
	case content != "":
		return template.HTML("<pre>" + template.HTMLEscapeString(content) + "</pre>")
	}
	return ""
}
