package search

import "math"

// This file has every rule that gives a session its score. It reads neither the index nor a transcript.

var fieldWeights = [...]float64{
	InSubagent: 1.2, InToolOutput: 1.2, InToolInput: 1.2, InThinking: 1.2,
	InReply: 2.4, InPlace: 3, InPrompt: 4, InSummary: 4.5, InTitle: 6,
}

func (f Field) weight() float64 { return fieldWeights[f] }

const (
	// Terms that are in one row add this share of that row's score.
	togetherBonus = 0.5
	// An empty session has only a place, and perhaps a subagent's greeting.
	emptySessionFactor = 0.25
)

// ranking scores sessions for one query.
type ranking struct {
	// rarity has a weight for each wanted term. The fewer sessions have the term, the higher it is.
	rarity []float64
}

// newRanking weighs the first wantedCount terms of the table by BM25's inverse document frequency.
func newRanking(table *evidenceTable, sessionCount, wantedCount int) ranking {
	having := make([]int, wantedCount)
	for position := range sessionCount {
		found := table.of(position)
		for t := range having {
			if found.has(t) {
				having[t]++
			}
		}
	}
	rarity := make([]float64, wantedCount)
	for t, count := range having {
		rarity[t] = math.Log(1 + (float64(sessionCount-count)+0.5)/(float64(count)+0.5))
	}
	return ranking{rarity: rarity}
}

// score counts each term by its rarity and its best field, and adds to that for terms that are together.
// Less evidence never gives a higher score, which pickHits relies on.
func (r ranking) score(found evidence, sessionIsEmpty bool) (score float64) {
	for t := range r.rarity {
		if found.has(t) {
			score += r.termWeight(t, bestField(found, t))
		}
	}
	if len(r.rarity) > 1 {
		_, rowScore := r.bestRow(found)
		score += rowScore * togetherBonus
	}
	if sessionIsEmpty {
		score *= emptySessionFactor
	}
	return score
}

// termWeight is what a match of a wanted term in a field is worth.
func (r ranking) termWeight(term int, field Field) float64 { return r.rarity[term] * field.weight() }

func bestField(found evidence, term int) Field {
	fields := found.labels[term]
	for _, row := range found.rows[term] {
		fields |= row.fields()
	}
	return fields.highest()
}

// bestRow returns the row that has most of the query, by rarity and by field. The row is 0 if there is none.
func (r ranking) bestRow(found evidence) (best rowID, bestScore float64) {
	const noRow = rowID(math.MaxInt64)
	// The terms' rows are sorted, and are merged here. next has each term's first row that is still to come.
	var next [mostTerms]int
	for {
		row := noRow
		for t := range r.rarity {
			if next[t] < len(found.rows[t]) {
				row = min(row, found.rows[t][next[t]])
			}
		}
		if row == noRow {
			return best, bestScore
		}
		score := 0.0
		for t, rarity := range r.rarity {
			if next[t] < len(found.rows[t]) && found.rows[t][next[t]] == row {
				score += rarity
				next[t]++
			}
		}
		score *= math.Sqrt(row.field().weight())
		if score > bestScore {
			best, bestScore = row, score
		}
	}
}
