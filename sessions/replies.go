package sessions

// ReplyKey is the same for all the records of one reply, and differs between replies.
type ReplyKey struct{ message, firstLine uint64 }

// ReplyKeys returns the key of each record. The list must hold every record of the message ids that are in it.
//
// A message id normally names one reply. If a transcript shows an id on several, as with some gateways,
// they are told apart by their first lines, which forks keep.
func ReplyKeys(records []Usage) []ReplyKey {
	keys := make([]ReplyKey, len(records))
	reusedIDs := map[uint64]bool{}
	for i := range records {
		keys[i].message = records[i].Message
		if records[i].ReusesID {
			reusedIDs[records[i].Message] = true
		}
	}
	if len(reusedIDs) == 0 {
		return keys
	}

	// A relayed copy may lack the reply's first line, so it is matched with the subagent's own record by the size of its prompt.
	type request struct {
		message      uint64
		promptTokens int64
	}
	firstLines := map[request]uint64{}
	for i, u := range records {
		if reusedIDs[u.Message] && !u.Relayed {
			keys[i].firstLine = u.FirstLine
			sent := request{message: u.Message, promptTokens: u.Tokens.Prompt()}
			firstLines[sent] = max(firstLines[sent], u.FirstLine)
		}
	}
	for i, u := range records {
		if reusedIDs[u.Message] && u.Relayed {
			firstLine, hasOriginal := firstLines[request{message: u.Message, promptTokens: u.Tokens.Prompt()}]
			if !hasOriginal {
				firstLine = uint64(u.Tokens.Prompt())
			}
			keys[i].firstLine = firstLine
		}
	}
	return keys
}

// LastReply is what a reader remembers of a transcript's latest reply, to tell whether the next line goes on with it.
type LastReply struct {
	// Message, FirstLine and ReusesID are as in a Usage.
	Message, FirstLine uint64
	ReusesID           bool
	// Request is a hash of the request's id, or 0 if the line had none.
	Request      uint32
	PromptTokens int64
	// These say what has followed the reply's latest line.
	ResultFollowed, PromptFollowed bool
}
