package search

import (
	"slices"

	"ccs/internal/catalog"
	"ccs/internal/render"
	"ccs/sessions"
)

// putShippersFirst moves the sessions that shipped what a query names, if it names a commit or a pull request,
// ahead of those that only mention it. allowed says, by position, which sessions pass the filter.
func (r *Results) putShippersFirst(query string, snapshot catalog.Snapshot, allowed []bool, limit int) {
	ref, ok := sessions.ParseShippedRef(query)
	if !ok {
		return
	}
	best := 0.0
	if len(r.Hits) > 0 {
		best = r.Hits[0].Score
	}
	var first []Hit
	for _, shipment := range ref.Find(snapshot.Sessions) {
		hit := Hit{Session: shipment.Session, position: slices.Index(snapshot.Sessions, shipment.Session)}
		if !allowed[hit.position] {
			continue
		}
		if i := slices.IndexFunc(r.Hits, func(other Hit) bool { return other.Session == hit.Session }); i >= 0 {
			hit = r.Hits[i]
			r.Hits = slices.Delete(r.Hits, i, i+1)
		}
		hit.Score = best + 1
		hit.Snippets = append([]Snippet{snippetOfShipment(shipment)}, hit.Snippets[:max(len(hit.Snippets)-1, 0)]...)
		first = append(first, hit)
	}
	if first == nil {
		return
	}
	r.Note = "" // It is about the words, which no longer decide the answer.
	r.Hits = append(first, r.Hits...)
	for _, hit := range r.Hits[min(limit, len(r.Hits)):] {
		r.CutOff = append(r.CutOff, hit.Session)
		r.More = true
	}
	r.Hits = r.Hits[:min(limit, len(r.Hits))]
}

// snippetOfShipment shows the summary's line. For a commit it leads to the command that made it.
func snippetOfShipment(shipment sessions.Shipment) Snippet {
	line := render.Line(shipment.String())
	if commit := shipment.Commit; commit != nil {
		return Snippet{Field: InToolInput, Text: line, around: line, File: commit.File, Offset: commit.Offset, Matches: [][2]int{}}
	}
	return Snippet{Field: InSummary, Text: line, around: line, Offset: noOffset, Matches: [][2]int{}}
}
