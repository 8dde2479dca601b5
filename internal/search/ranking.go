package search

import (
	"math"

	"ccs/internal/dates"
	"ccs/sessions"
)

// This file has every rule that gives a session its score. It reads neither the index nor a transcript.
//
// A score has three main parts: BM25 over the session's prompts and replies, BM25 of its best single message, and its title.
// A term's frequency is the number of messages that have it. Tool traffic counts only as present or absent.

// fieldWeights says which of two matches makes the better snippet, or the better hit of a regular expression.
var fieldWeights = [...]float64{
	InSubagent: 1.2, InToolOutput: 1.2, InToolInput: 1.2, InThinking: 1.2,
	InReply: 2.4, InPlace: 3, InPrompt: 4, InSummary: 4.5, InTitle: 6,
}

func (f Field) weight() float64 { return fieldWeights[f] }

const (
	// These are how many replies one match in another place is worth.
	promptFrequency  = 2.0
	summaryFrequency = 3.0
	titleFrequency   = 8.0
	placeFrequency   = 2.0
	workFrequency    = 0.05

	// These are BM25's k1 and b: how late repeats stop counting, and how much length is held against a text.
	saturation           = 4.5
	sessionLengthPenalty = 0.75
	messageLengthPenalty = 0.15
	typicalMessageWords  = 100.0

	// These weigh the other parts of a score against BM25 over the session.
	bestPromptFactor = 1.2
	bestWorkFactor   = 0.3
	titleWeight      = 0.4
	nameWeight       = 2.0
	timeHintBonus    = 1.0

	// A session that has a term only in its tool traffic makes the term this much less rare.
	workShareOfRarity = 0.25

	// Pasted text that stands verbatim outranks all else. Two or three plain words may do so by chance, and gain less.
	pastedBonus     = 20.0
	plainWordsBonus = 1.5
	// A session that lacks some of the terms is a hit only with this share of the best score.
	leastShareOfBest = 0.4
	// An empty session has only a place, and perhaps a subagent's greeting.
	emptySessionFactor = 0.25
)

// ranking scores sessions for one query.
type ranking struct {
	// rarity has a weight for each wanted term, and the weights add up to 1. The fewer sessions have a term, the higher its weight.
	rarity []float64
	// nameRarity is on the same scale, and is 0 for ordinary words. It lets a rare name count even if only tool traffic has it.
	nameRarity []float64
	// typicalLength is the mean number of words in a session's prompts and replies.
	typicalLength float64
	around        dates.Span
}

// newRanking weighs the wanted terms, which come first in the table.
func newRanking(table *evidenceTable, indexed []*indexedSession, q parsedQuery) ranking {
	r := ranking{typicalLength: 1, around: q.around}
	having := make([]float64, len(q.wanted))
	havingAnywhere := make([]float64, len(q.wanted))
	for position, s := range indexed {
		r.typicalLength += float64(s.proseWords) / float64(len(indexed))
		found := table.of(position)
		for t := range having {
			if !found.has(t) {
				continue
			}
			havingAnywhere[t]++
			if found.hasOutsideWork(t) {
				having[t]++
			} else {
				having[t] += workShareOfRarity
			}
		}
	}
	r.rarity = raritiesOf(q.wanted, having, len(indexed))
	r.nameRarity = raritiesOf(q.wanted, havingAnywhere, len(indexed))
	total := math.SmallestNonzeroFloat64
	for _, rarity := range r.rarity {
		total += rarity
	}
	for t := range r.rarity {
		r.rarity[t] /= total
		r.nameRarity[t] /= total
		if !q.wanted[t].looksLikeName() {
			r.nameRarity[t] = 0
		}
	}
	return r
}

// raritiesOf gives BM25's inverse document frequency, from how many sessions have each term. It is 0 for a term that none has.
func raritiesOf(terms []term, having []float64, sessionCount int) []float64 {
	// Among a handful of sessions, a word that one has would outweigh any number of words that two have.
	const imaginedSessions = 20
	sessionCount += imaginedSessions
	rarities := make([]float64, len(terms))
	for t, count := range having {
		if count == 0 {
			continue
		}
		rarities[t] = math.Log(1 + (float64(sessionCount)-count+0.5)/(count+0.5))
		if s := terms[t].substitute; s != nil {
			if having[s.original] > 0 {
				rarities[t] = min(rarities[t], rarities[s.original])
			}
			rarities[t] *= s.weight
		}
	}
	return rarities
}

// score never rises with less evidence, which pickHits relies on.
func (r ranking) score(c *candidate) float64 {
	halfway := saturation * (1 - sessionLengthPenalty + sessionLengthPenalty*float64(c.proseWords)/r.typicalLength)
	_, bestRowScore := r.bestRow(c.evidence)
	var score, shareInTitle float64
	for t, rarity := range r.rarity {
		frequency := frequencyOf(c.evidence, t)
		score += rarity * frequency * (saturation + 1) / (frequency + halfway)
		if c.evidence.has(t) {
			score += r.nameRarity[t] * nameWeight
		}
		if c.evidence.labels[t].has(InTitle) {
			shareInTitle += rarity
		}
	}
	titleAsMessage := shareInTitle * rowFactor(rowOf(0, wholeChunk, 1, InPrompt.tier()))
	score += max(bestRowScore, titleAsMessage) + titleWeight*shareInTitle
	if r.wasActiveAround(c.session) {
		score += timeHintBonus
	}
	if c.session.Empty() {
		score *= emptySessionFactor
	}
	return score + c.verbatimBonus
}

func (r ranking) wasActiveAround(s *sessions.Session) bool {
	return !r.around.From.IsZero() && s.LastActiveAt.After(r.around.From) && s.StartedAt().Before(r.around.Until)
}

// frequencyOf counts a session's matches of a term, in replies' worth.
func frequencyOf(found evidence, term int) (frequency float64) {
	inWork := 0.0
	for _, row := range found.rows[term] {
		switch row.field() {
		case InReply:
			frequency++
		case InPrompt:
			frequency += promptFrequency
		case InSummary:
			frequency += summaryFrequency
		default:
			inWork = workFrequency
		}
	}
	if found.labels[term].has(InTitle) {
		frequency += titleFrequency
	}
	if found.labels[term].has(InPlace) {
		frequency += placeFrequency
	}
	return frequency + inWork
}

// termWeight is what a match of a wanted term in a field is worth in a snippet.
func (r ranking) termWeight(term int, field Field) float64 { return r.rarity[term] * field.weight() }

// bestRow returns the message, or failing that the tool traffic, that has most of the query. The row is 0 if there is none.
func (r ranking) bestRow(found evidence) (best rowID, bestScore float64) {
	const noRow = rowID(math.MaxInt64)
	// The terms' rows are sorted, and are merged here. next has each term's first row that is still to come.
	var next [mostTerms + mostSubstitutes]int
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
		score *= rowFactor(row)
		if score > bestScore {
			best, bestScore = row, score
		}
	}
}

// rowFactor is what BM25 gives for one match in a row, by the row's kind and length.
func rowFactor(row rowID) float64 {
	if row.tier() == workTier {
		return bestWorkFactor
	}
	halfway := saturation * (1 - messageLengthPenalty + messageLengthPenalty*row.wordCount()/typicalMessageWords)
	factor := max((saturation+1)/(1+halfway), bestWorkFactor)
	if row.field() != InReply {
		factor *= bestPromptFactor
	}
	return factor
}
