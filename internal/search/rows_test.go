package search

import (
	"testing"

	"ccs/internal/cache/cachetest"
)

// If this fails after a field was added, list the field in its type's code function, and raise the schema's Version.
func TestEveryFieldOfEveryRowIsStored(t *testing.T) {
	for _, err := range []error{
		cachetest.RoundTrip((*chunk).code),
		cachetest.RoundTrip((*indexedSession).code),
		cachetest.RoundTrip((*indexedFiles).code),
		cachetest.RoundTrip((*editedPaths).code),
	} {
		if err != nil {
			t.Error(err)
		}
	}
}
