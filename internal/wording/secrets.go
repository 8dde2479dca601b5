package wording

import (
	"strings"

	"ccs/internal/render"
	"ccs/internal/secrets"
)

// RotateAdvice says what to do about a real secret.
const RotateAdvice = "Rotate each real one: it lies on disk in clear, and what was in a conversation has gone to the model."

// SecretKind names a secret's kind, and says so if it is not sure to be one.
func SecretKind(secret secrets.Secret) string {
	if secret.Sure {
		return secret.Kind
	}
	return "likely " + secret.Kind
}

// SightingDates gives the day, or the first and the last day, on which a secret was written to a session.
func SightingDates(sighting secrets.Sighting) string {
	const day = "2006-01-02"
	first := sighting.First.Local().Format(day)
	last := sighting.Last.Local().Format(day)
	if first == last {
		return first
	}
	return first + " to " + last
}

// SightingPlaces says which of a session's files hold a secret, and whether a remote has it.
func SightingPlaces(sighting secrets.Sighting) string {
	var places []string
	for _, part := range sighting.Parts {
		places = append(places, part.String())
	}
	if sighting.Sent {
		places = append(places, "sync remote")
	}
	return strings.Join(places, ", ")
}

// SecretsTravelling says how many secrets are in the sessions that a sync or a bundle takes along.
func SecretsTravelling(count int) string {
	if count == 0 {
		return "No secrets were found in these sessions."
	}
	return render.Count(count, "secret") + " would travel with these sessions; see `ccs secrets`."
}
