package claude

// IsInherited goes by the two marks of a fork: /branch names the original, and --fork-session leaves its id in session_id.
func (format) IsInherited(line string) (inherited bool) {
	var record Record
	record.Each(line, func(r *Record) { inherited = r.isInherited() })
	return inherited
}

func (r *Record) isInherited() bool {
	original := r.raw.Get("session_id")
	return r.raw.Get("forkedFrom") != "" || original != "" && original != r.session
}

func (format) Overwritten(resultLine string) (content string) {
	var record Record
	record.Each(resultLine, func(r *Record) {
		if file := r.fileRecord(); file != nil && file.Before != nil {
			content = *file.Before
		}
	})
	return content
}
