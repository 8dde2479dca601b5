package claude

import (
	"strings"
	"sync"
)

// KindName names a kind of thing in a transcript. Group is "record", "attachment", "system" or "block".
type KindName struct {
	Group string `json:"group"`
	Name  string `json:"name"`
}

// KindCounts says how often each kind that ccs does not know was seen. A new one shows that the client has changed.
type KindCounts map[KindName]int

// knownKinds lists, by group, the kinds that ccs either reads or knows to hold nothing that was said.
var knownKinds = sync.OnceValue(func() map[KindName]bool { return kindSet(knownNames) })

var knownNames = map[string]string{
	"record": `user assistant system attachment progress summary custom-title agent-name ai-title tag relocated last-prompt
		worktree-state cost-state file-history-snapshot file-history-delta mode permission-mode tools-used call-started queue-operation
		atis-latch api-request api-request-blob api-request-shape api-request-route pr-link continued-in`,
	"system": `api_error away_summary bridge_status compact_boundary informational local_command microcompact_boundary
		stop_hook_summary turn_duration`,
	"attachment": `auto_mode auto_mode_exit command_permissions date_change deferred_tools_delta edited_text_file
		hook_additional_context hook_non_blocking_error hook_success hook_system_message mcp_instructions_delta
		plan_mode plan_mode_exit plan_mode_reentry prompt_snapshot queued_command skill_listing task_reminder
		agent_listing_delta date environment model remote_session_change session_context`,
	"block": `text image document thinking redacted_thinking tool_use tool_result tool_reference
		server_tool_use advisor_tool_result web_search_tool_result`,
}

func kindSet(namesByGroup map[string]string) map[KindName]bool {
	set := map[KindName]bool{}
	for group, names := range namesByGroup {
		for _, name := range strings.Fields(names) {
			set[KindName{Group: group, Name: name}] = true
		}
	}
	return set
}

// add counts what is unknown in a record.
func (k KindCounts) add(r *Record) {
	k.addIfUnknown("record", r.kind)
	switch r.kind {
	case "system":
		k.addIfUnknown("system", r.subtype.Text())
	case "attachment":
		k.addIfUnknown("attachment", r.attachment.Get("type").Text())
	case "user", "assistant":
		r.message.eachBlock(func(b block) {
			k.addIfUnknown("block", b.kind)
			if b.kind == "tool_result" {
				eachBlock(b.content, func(part block) { k.addIfUnknown("block", part.kind) })
			}
		})
	}
}

func (k KindCounts) addIfUnknown(group, name string) {
	if name != "" && !knownKinds()[KindName{Group: group, Name: name}] {
		k[KindName{Group: group, Name: strings.Clone(name)}]++
	}
}
