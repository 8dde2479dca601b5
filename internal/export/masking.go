package export

import "ccs/internal/text"

// mask hides a text's secrets and home directories.
func (x *exporter) mask(content string) string { return x.Homes.Shorten(x.Masker.Mask(content)) }

// maskUncounted is mask for a text that repeats a part of another.
func (x *exporter) maskUncounted(content string) string {
	return x.Homes.Shorten(x.Masker.MaskUncounted(content))
}

// clean makes a text printable and masks it. It masks last, since an escape sequence could be hiding a secret's shape.
func (x *exporter) clean(content string) string { return x.mask(text.Printable(content)) }

// cleanValue is clean for one input of a tool call, whose key can show that it is a secret.
func (x *exporter) cleanValue(key, content string) string {
	if key == "" {
		return x.clean(content)
	}
	return x.Homes.Shorten(x.Masker.MaskValue(key, text.Printable(content)))
}

// keepCount returns the function that takes back the counting of all secrets that are masked from now on.
func (x *exporter) keepCount() (restore func()) {
	if x.Masker == nil {
		return func() {}
	}
	count := x.Masker.Count
	return func() { x.Masker.Count = count }
}
