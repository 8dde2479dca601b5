package web

import (
	"errors"
	"net/http"

	"ccs/internal/catalog"
)

// followingMoves serves a project's page. If the project has moved, it redirects to the same page of the new directory.
func (s *Server) followingMoves(serve pageHandler) pageHandler {
	return func(w http.ResponseWriter, r *http.Request) error {
		pageErr := serve(w, r)
		if !errors.As(pageErr, new(notFoundError)) {
			return pageErr
		}
		query := r.URL.Query()
		param := "dir"
		if query.Has("repo") {
			param = "repo"
		}
		dir, err := s.app.MovedTo(r.Context(), catalog.ProjectKey{Dir: query.Get(param), IsRepository: param == "repo"})
		if err != nil || dir == "" {
			return pageErr
		}
		query.Set(param, dir)
		http.Redirect(w, r, r.URL.Path+"?"+query.Encode(), http.StatusFound) // It is not permanent, since a move can be undone.
		return nil
	}
}
