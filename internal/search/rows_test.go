package search

import (
	"testing"

	"ccs/internal/cache/cachetest"
)

// If this fails after a field was added, list the field in its type's encodeOrDecode function, and raise the schema's Version.
func TestEveryFieldOfEveryRowIsStored(t *testing.T) {
	for _, err := range []error{
		cachetest.RoundTrip((*chunk).encodeOrDecode),
		cachetest.RoundTrip((*indexedSession).encodeOrDecode),
		cachetest.RoundTrip((*indexedFiles).encodeOrDecode),
		cachetest.RoundTrip((*editedPaths).encodeOrDecode),
	} {
		if err != nil {
			t.Error(err)
		}
	}
}
