package scrub

// IsGuessable reports whether a text may be one that a person thought up, so that a hash of it could give it away.
// A key that a program made is long, and changes often between digits, small letters and capitals.
func IsGuessable(value string) bool {
	const fewestChanges, beyondGuessing = 8, 100
	if len(value) < longText || len(value) >= beyondGuessing {
		return len(value) < longText
	}
	isDigit := func(char byte) bool { return char >= '0' && char <= '9' }
	changes := 0
	for i := 1; i < len(value); i++ {
		before, char := value[i-1], value[i]
		startsCapital := before >= 'a' && before <= 'z' && char >= 'A' && char <= 'Z'
		if isAlphanumeric(before) && isAlphanumeric(char) && (startsCapital || isDigit(before) != isDigit(char)) {
			changes++
		}
	}
	return changes < fewestChanges
}
