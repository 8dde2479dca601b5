package catalog

import (
	"ccs/internal/cache"
	"ccs/sessions"
)

// encodeOrDecodeFacts lists every field of the facts for the cache.
func encodeOrDecodeFacts(c *cache.Codec, f *sessions.Facts) {
	c.Strings(&f.FirstDir, &f.RelocatedDir, &f.Branch, &f.Worktree, &f.WorktreeOf, &f.ContinuedIn)
	c.Strings(&f.CustomTitle, &f.AITitle, &f.Topic.Text, &f.Command, &f.AgentName)
	cache.Varint(c, &f.Topic.Weight)
	cache.Fixed(c, &f.Topic.Follows)
	c.StringList(&f.Plans)
	c.Varints(&f.Read, &f.Started, &f.LastActive, &f.Active, &f.Unbilled, &f.Records, &f.Prompts, &f.Replies, &f.Damaged)
	c.Flags(&f.Titled, &f.Interactive, &f.SDK, &f.Desktop)
	encodeOrDecodeLastReply(c, &f.LastReply)
	cache.Fixed(c, &f.Root)
	c.Strings(&f.Model, &f.ReaderState)
	c.Varints(&f.Context.Tokens, &f.Context.Window, &f.Tail.From, &f.Tail.TasksFrom)
	c.Flags(&f.Tail.HasTasks, &f.Tail.TasksAreCurrent)
	cache.Varint(c, &f.Checksum)
	encodeOrDecodeShipped(c, &f.Shipped)
}

func encodeOrDecodeShipped(c *cache.Codec, s *sessions.Shipped) {
	cache.List(c, &s.Commits, func(commit *sessions.Commit) {
		c.Strings(&commit.Hash, &commit.Subject, &commit.Branch, &commit.Dir, &commit.File)
		c.Varints(&commit.Time, &commit.Offset)
		c.Flags(&commit.Amends, &commit.Replaced, &commit.Inherited)
	})
	cache.List(c, &s.PullRequests, func(pull *sessions.PullRequest) {
		c.Strings(&pull.URL, &pull.Repository)
		c.Varints(&pull.Number)
		c.Flags(&pull.Opened, &pull.Inherited)
	})
	cache.List(c, &s.Awaited, func(command *sessions.AwaitedCommand) {
		c.Strings(&command.CallID, &command.Command, &command.Dir, &command.Branch)
		c.Varints(&command.Time, &command.Offset)
		c.Flags(&command.Inherited)
	})
	c.Flags(&s.Forked)
}
