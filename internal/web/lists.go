package web

import (
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"time"

	"ccs/internal/app"
	"ccs/internal/catalog"
	"ccs/internal/pages"
	"ccs/internal/render"
	"ccs/sessions"
)

const (
	cardsOnPage, rowsOnPage, recentRows = 24, 30, 6
	cardDays, chartDays                 = 30, 90
)

// row is a session in a list.
type row struct {
	*sessions.Session
	Project, Brief string
	Pending        bool
}

func rowsOf(list []*sessions.Session, briefs []brief, projects map[string]string) []row {
	rows := make([]row, len(list))
	for i, s := range list {
		rows[i] = row{s, projects[s.Dir], briefs[i].text, briefs[i].revision == 0}
	}
	return rows
}

// bar is a day in a chart.
type bar struct {
	Label  string
	Height int64
	Idle   bool
}

// chart has the days up to the last, with values by their dates.
func chart(values map[string]int64, last time.Time, days int, unit string) []bar {
	bars, most := make([]bar, days), int64(1)
	for i := range bars {
		date := last.AddDate(0, 0, i+1-days).Format(time.DateOnly)
		bars[i], most = bar{fmt.Sprint(date, ": ", render.Compact(values[date]), " ", unit), values[date], values[date] == 0}, max(most, values[date])
	}
	for i := range bars {
		bars[i].Height = 4 + 96*bars[i].Height/most
	}
	return bars
}

// listed leaves out the sessions of which only the prompts are left, as the command line does.
func (s *Server) listed(r *http.Request) (list []*sessions.Session, whyEmpty string, err error) {
	snapshot, err := s.app.Sessions(r.Context(), nil)
	if list = app.WithAtLeast(sessions.SummaryOnly, snapshot.Sessions); len(list) == 0 {
		whyEmpty = s.app.WhyEmpty()
	}
	return list, whyEmpty, err
}

func (s *Server) projects(w http.ResponseWriter, r *http.Request) error {
	list, whyEmpty, err := s.listed(r)
	if err != nil {
		return err
	}
	type card struct {
		row
		Count int
		Gone  bool
		Days  []bar
	}
	all := catalog.Projects(list)
	projects, links := paged(r, all, cardsOnPage)
	cards, latest := make([]card, len(projects)), make([]*sessions.Session, len(projects))
	for i, p := range projects {
		latest[i] = p.Sessions[0]
	}
	for i, row := range rowsOf(latest, s.briefs.get(latest, briefPatience), nil) {
		byDay := map[string]int64{}
		for _, session := range projects[i].Sessions {
			if time.Since(session.LastActiveAt) > cardDays*24*time.Hour {
				break
			}
			byDay[session.LastActiveAt.Format(time.DateOnly)]++
		}
		row.Project = projects[i].Name
		cards[i] = card{row, len(projects[i].Sessions), !projects[i].Exists, chart(byDay, time.Now(), cardDays, "sessions")}
	}
	return show(w, http.StatusOK, "projects", struct {
		frame
		Total int
		Cards []card
		Pager pager
	}{frame{Title: "Projects", Section: "projects", Empty: whyEmpty}, len(all), cards, links})
}

// inProject only takes a directory that sessions name, so no other's README is ever read.
func inProject(r *http.Request, all []*sessions.Session) (list []*sessions.Session, dir string, err error) {
	dir = r.FormValue("dir")
	if list = (catalog.Filter{Dir: &dir}).Apply(all); len(list) == 0 {
		err = notFound("No session is in that directory.")
	}
	return list, dir, err
}

func (s *Server) sessions(w http.ResponseWriter, r *http.Request) error {
	list, whyEmpty, err := s.listed(r)
	title, names := "Sessions", catalog.ProjectNames(list)
	if err == nil && r.URL.Query().Has("dir") {
		var dir string
		list, dir, err = inProject(r, list)
		title = "Sessions in " + names[dir]
	}
	if err != nil {
		return err
	}
	shown, links := paged(r, list, rowsOnPage)
	return show(w, http.StatusOK, "sessions", struct {
		frame
		Total int
		Rows  []row
		Pager pager
	}{frame{Title: title, Section: "sessions", Empty: whyEmpty}, len(list), rowsOf(shown, s.briefs.get(shown, briefPatience), names), links})
}

func (s *Server) project(w http.ResponseWriter, r *http.Request) error {
	all, _, err := s.listed(r)
	if err != nil {
		return err
	}
	list, dir, err := inProject(r, all)
	if err != nil {
		return err
	}
	stats, err := s.app.Stats(r.Context(), catalog.Filter{Dir: &dir})
	if err != nil {
		return err
	}
	byDay, last := map[string]int64{}, list[0].LastActiveAt
	for _, day := range stats.Days {
		byDay[day.Name] = day.Tokens.Total()
	}
	briefs, done, pending := s.briefs.get(list, briefPatience), 0, false
	for _, b := range briefs {
		done, pending = done+b.done, pending || b.revision == 0
	}
	var readme template.HTML
	if text, isMarkdown := app.Readme(dir); isMarkdown {
		readme = pages.Document(text)
	} else if text != "" {
		readme = template.HTML("<pre>" + template.HTMLEscapeString(text) + "</pre>")
	}
	return show(w, http.StatusOK, "project", struct {
		frame
		Dir, All, From, Until string
		Total, Done           int
		Pending               bool
		Tokens                int64
		Active                time.Duration
		Days                  []bar
		Rows                  []row
		Readme                template.HTML
	}{
		frame{Title: catalog.ProjectNames(all)[dir], Section: "projects"}, dir, "/sessions?dir=" + url.QueryEscape(dir),
		last.AddDate(0, 0, 1-chartDays).Format(time.DateOnly), last.Format(time.DateOnly), len(list), done, pending, stats.Tokens.Total(), stats.Active,
		chart(byDay, last, chartDays, "tokens"), rowsOf(list[:min(len(list), recentRows)], briefs, nil), readme,
	})
}
