package claude

// WorktreesDir is where, inside a checkout, the client makes its worktrees.
const WorktreesDir = ".claude/worktrees"
