package config_test

import (
	"testing"

	"ccs/internal/config"
	"ccs/internal/disk"
	. "ccs/internal/fixture"
)

func TestAnEditChangesNothingElse(t *testing.T) {
	const version = "version = 1\n"
	for name, test := range map[string]struct{ before, key, value, after string }{
		"a trailing comment": {
			before: "  auto_save=false  # for now\n", key: "auto_save", value: "on",
			after: "  auto_save=true  # for now\n",
		},
		"a quoted key and a long string": {
			before: "\"AI_Model\" = \"\"\"\nopus\"\"\" # big\n", key: "ai_model", value: "a#b",
			after: "\"AI_Model\" = \"a#b\" # big\n",
		},
		"a string that looks like settings": {
			before: "note = '''\n[x]\nauto_save = 1\n'''", key: "auto_save", value: "on",
			after: "note = '''\n[x]\nauto_save = 1\n'''\nauto_save = true\n",
		},
		"a new key before a table's comment": {
			before: "\n# Mine\n[prices.m]\ninput = 1\n", key: "auto_save", value: "on",
			after: "auto_save = true\n\n# Mine\n[prices.m]\ninput = 1\n",
		},
		"a value that does not parse": {
			before: "storage_cap = 2GB # small disk\n", key: "storage_cap", value: "2GB",
			after: "storage_cap = \"2GB\" # small disk\n",
		},
		"a string that is not closed": {
			before: "ai_model = \"opus\nauto_save = true\n", key: "ai_model", value: "opus",
			after: "ai_model = \"opus\"\nauto_save = true\n",
		},
		"a new price beside a table": {
			before: "[prices.M]\ninput = 1\n", key: "prices.m", value: "3,15",
			after: "prices.\"m\" = { input = 3, output = 15 }\n[prices.M]\ninput = 1\n",
		},
		"a new price under a header": {
			before: "[prices] # mine\n", key: "prices.m.1", value: "3,15",
			after: "[prices] # mine\n\"m.1\" = { input = 3, output = 15 }\n",
		},
		"a new price inside braces": {
			before: "prices = { a = { input = 1 } }\n", key: "prices.m", value: "3,15",
			after: "prices = { a = { input = 1 }, \"m\" = { input = 3, output = 15 } }\n",
		},
		"a changed table": {
			before: "[prices.m]\ninput = 1 # list\ncache_write = 2\n", key: "prices.m", value: "3,15,0.5",
			after: "[prices.m]\ninput = 3 # list\noutput = 15\ncache_read = 0.5\n",
		},
		"changed dotted keys": {
			before: "prices.m.input = 1\n", key: "prices.m", value: "3,15",
			after: "prices.m.input = 3\nprices.\"m\".output = 15\n",
		},
		"a removed table": {
			before: "[ prices.'m' ]\ninput = 1\noutput = 2 # why\n[prices.b]\ninput = 1\n", key: "prices.m", value: "default",
			after: "# why\n[prices.b]\ninput = 1\n",
		},
		"a removed line": {
			before: "prices.m = { input = 1, output = 2 }\nauto_save = true\n", key: "prices.m", value: "default",
			after: "auto_save = true\n",
		},
		"a removed first member": {
			before: "prices = { m = { input = 1 }, b = { input = 2 } }\n", key: "prices.m", value: "default",
			after: "prices = { b = { input = 2 } }\n",
		},
		"a removed last member": {
			before: "prices = { b = { input = 2 }, m.input = 1, m.output = 1 }\n", key: "prices.m", value: "default",
			after: "prices = { b = { input = 2 } }\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			Equal(t, fileAfterSet(t, version+test.before, test.key, test.value), version+test.after)
		})
	}
}

func TestNewLinesEndAsTheFilesDo(t *testing.T) {
	Equal(t, fileAfterSet(t, "", "auto_save", "on"), "version = 1\nauto_save = true\n")
	Equal(t, fileAfterSet(t, "ask_title = true\r\n", "auto_save", "on"), "version = 1\r\nask_title = true\r\nauto_save = true\r\n")
}

func TestAnErrorOnAnotherLineIsNamed(t *testing.T) {
	for _, broken := range []string{"storage_cap = 2GB\n", "storage_cap = 5\n", "storage_cap", "storage_cap ="} {
		w := New(t)
		w.Write(config.File, "auto_save = true\n"+broken)
		_, err := config.Set(w.Home, "auto_save", "off")
		Fails(t, err, "needs an edit by hand", "storage_cap")
	}
}

func fileAfterSet(t *testing.T, before, key, value string) string {
	t.Helper()
	w := New(t)
	w.Write(config.File, before)
	edit, err := config.Set(w.Home, key, value)
	Must(t, err)
	Must(t, edit.Save(disk.OS{}))
	return w.Read(config.File)
}
