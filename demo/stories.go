package demo

import (
	"strings"
	"time"

	"ccs/sessions/claude"
)

const day = 24 * time.Hour

// These files are both in the projects and in the sessions that wrote them.
const (
	paginatorGo = "package orders\n\n// Page returns the nth page of items.\n" +
		"func Page(items []Order, n, size int) []Order {\n\treturn items[n*size : min(len(items), n*size+size)]\n}\n"
	totalsPy    = "def total(lines):\n    return sum(Decimal(line.amount) for line in lines).quantize(CENT, ROUND_HALF_EVEN)\n"
	invoiceHTML = "<h1>Invoice {{ invoice.number }}</h1>\n<p>Due {{ invoice.due | date }}</p>\n"
	themeCSS    = ":root {\n  --surface: light-dark(#fff, #16161d);\n  --text: light-dark(#1f1f28, #dcd7ba);\n}\n"
)

// stagingEnv has made-up secrets, for `ccs secrets` to find. They are in pieces, so that no scanner takes them for real ones.
const stagingEnv = "GITHUB_TOKEN=gh" + "p_" + "Zq3vXk81LmNw" + "Rt5yHb27CdFg" + "Jp94sVa60UeT\n" +
	"DB_PASS" + "WORD=" + "tulip-47-" + "harbor\n"

const apiReadme = "# Orders API\n\nThe HTTP service behind the storefront.\n\n## Run\n\n```sh\ngo run ./cmd/serve\n```\n"

// projectFiles are created in the workspace. The project that the stories call "invoicing" is in "billing",
// as if its folder had been renamed, so that the demo has something to relink.
var projectFiles = map[string]string{
	"api/README.md":                  apiReadme,
	"api/orders/page.go":             paginatorGo,
	"storefront/README.md":           "# Storefront\n\nThe shop that customers see.\n",
	"storefront/src/theme.css":       themeCSS,
	"billing/totals.py":              totalsPy,
	"billing/templates/invoice.html": invoiceHTML,
	"infra/README.md":                "# Infrastructure\n",
	"文档/README.md":                   "# 文档\n",
}

// story is a hand-written session.
type story struct {
	project, branch string
	// age is how long ago the session started.
	age time.Duration
	// script adds the session's messages.
	script func(t *Transcript, home claude.Home)
}

var stories = []story{
	{project: "infra", branch: "main", age: 27 * day, script: func(t *Transcript, _ claude.Home) {
		t.Prompt("The staging certificate expired again. Can we renew it automatically?").
			Bash("kubectl get certificate -n staging; cat .env", "NAME      READY   AGE\nstaging   False   91d\n"+stagingEnv).
			Reply("cert-manager is installed, but its issuer points at a DNS zone that was deleted.").
			Edit("k8s/issuer.yaml", "zone: old.example.com\n", "zone: old.example.com", "zone: staging.example.com").
			Reply("The issuer now uses the live zone. Renewal starts 30 days before expiry.").
			Title("Renew staging certificates automatically")
	}},
	{project: "invoicing", branch: "main", age: 19 * day, script: func(t *Transcript, _ claude.Home) {
		t.Prompt("Invoice totals are sometimes off by one cent").
			Think("Floats cannot hold most decimal fractions, so the sum drifts.").
			Checkpoint("totals.py", "def total(lines):\n    return round(sum(line.amount for line in lines), 2)\n").
			Edit("totals.py", "", "    return round(sum(line.amount for line in lines), 2)", strings.Split(totalsPy, "\n")[1]).
			Bash("pytest -q", "41 passed in 0.8s").
			Commit("b52d0f3", "Sum invoice totals as decimals").
			Reply("The totals were summed as floats. I chose `Decimal` with banker's rounding, because the ledger rounds that way too.").
			Title("Fix one-cent errors in invoice totals")
	}},
	{project: "api", branch: "main", age: 15 * day, script: func(t *Transcript, _ claude.Home) {
		t.Prompt("Which queue should we use for background jobs?").
			Reply("| Option | For | Against |\n|---|---|---|\n" +
				"| Postgres | No new service | About 5,000 jobs a second |\n" +
				"| Redis streams | Fast | One more thing to run |\n\n" +
				"I recommend Postgres with `SKIP LOCKED`.")
		fork := t.LastUUID()
		t.Prompt("What about Kafka?").
			Reply("Kafka is far more than 40 jobs a second need.").
			RewindTo(fork).
			Prompt("Write the decision down").
			Create("docs/queue.md", "# Job queue\n\nPostgres with SKIP LOCKED.\n").
			Reply("Decision: Postgres with `SKIP LOCKED`, to be revisited above 2,000 jobs a second.").
			Compact("The user chose Postgres for the job queue, and the decision is in docs/queue.md.").
			Rename("Choose a job queue")
	}},
	{project: "invoicing", branch: "pdf-export", age: 12 * day, script: func(t *Transcript, _ claude.Home) {
		tasks := []string{"Write the invoice template", "Render it to PDF", "Attach the PDF to the email"}
		t.Prompt("Customers want their invoices as PDF").
			Todos(0, tasks...).
			Create("templates/invoice.html", invoiceHTML).
			Todos(1, tasks...).
			BashFails("python -m weasyprint templates/invoice.html out.pdf", "OSError: cannot load library 'libpango-1.0-0'").
			Reply("The template is written. Rendering is blocked until Pango is added to the Docker image.").
			Title("Export invoices as PDF")
	}},
	{project: "文档", branch: "", age: 9 * day, script: func(t *Transcript, _ claude.Home) {
		t.Prompt("把安装指南翻译成中文，保留代码块").
			Create("安装.md", "# 安装\n\n运行 `make install`。\n").
			Reply("翻译完成，代码块保持原样。").
			Title("翻译安装指南 📚")
	}},
	{project: "storefront", branch: "main", age: 6 * day, script: func(t *Transcript, _ claude.Home) {
		t.Prompt("The product page takes four seconds to show on a phone").
			Agent("Find the largest assets on the product page", "The hero image is a 3.1 MB PNG.", func(agent *Transcript) {
				agent.Bash("du -h public/img/* | sort -h | tail -2", "220K\tpublic/img/logo.svg\n3.1M\tpublic/img/hero.png")
			}).
			Edit("src/Hero.tsx", "", `<img src="/img/hero.png" />`, `<img src="/img/hero.avif" fetchPriority="high" />`).
			Commit("7c41e9b", "Serve the hero image as AVIF").
			PullRequest("example/storefront", 186).
			Reply("The hero image was a 3.1 MB PNG. As AVIF it is 84 KB, and the largest paint comes after **1.2 s**.").
			Title("Speed up the product page on mobile")
	}},
	{project: "api", branch: "main", age: 4 * day, script: func(t *Transcript, _ claude.Home) {
		t.Entrypoint = "sdk-cli"
		t.Prompt("Write release notes for v2.4.0").
			Bash("git log --oneline v2.3.0..", "9f2c1ab Add order notes\n41d07ce Retry webhooks").
			Reply("## v2.4.0\n\n- Orders can carry notes.\n- Failed webhooks are retried.")
	}},
	{project: "api", branch: "fix/flaky-ws", age: 3 * day, script: func(t *Transcript, home claude.Home) {
		testLog := strings.Repeat("ok  \tws\t0.02s\n", 180) + "websocket: close 1006 (abnormal closure)\n"
		t.Prompt("TestReconnect fails about one run in ten on CI").
			Persisted(home, "go test -run TestReconnect -count=200 ./ws", testLog).
			Think("The client dials again before the server has released the old connection.").
			Edit("ws/client_test.go", "", "\ttime.Sleep(50 * time.Millisecond)", "\t<-server.Closed()").
			Bash("go test -run TestReconnect -count=500 ./ws", "ok  \tws\t9.4s").
			Reply("The test slept for 50 ms and hoped. It now waits for the close, and passed 500 runs in a row.").
			Title("Fix the flaky websocket reconnect test")
	}},
	{project: "infra", branch: "postgres-17", age: 2 * day, script: func(t *Transcript, _ claude.Home) {
		t.Prompt("Plan the upgrade to Postgres 17 with under a minute of downtime").
			Todos(2, "Check the extensions", "Set up logical replication", "Rehearse the switch on staging", "Switch production").
			Reply("Replication to the new cluster is running.\n\n" +
				"## Next steps\n\n1. Rehearse the switch on staging\n2. Agree on a window with support").
			Title("Upgrade to Postgres 17")
	}},
	{project: "storefront", branch: "dark-mode", age: 26 * time.Hour, script: func(t *Transcript, _ claude.Home) {
		tasks := []string{"Define colour tokens", "Replace hard-coded colours", "Add a theme switch"}
		t.Prompt("Add a dark mode that follows the system setting").
			Todos(0, tasks...).
			Create("src/theme.css", themeCSS).
			Edit("src/Card.css", "", "  background: #fff;", "  background: var(--surface);").
			Todos(2, tasks...).
			Reply("Every colour now comes from `src/theme.css`, through `light-dark()`. The switch in the header is still to do.").
			Title("Add dark mode 🌙")
	}},
	{project: "api", branch: "rate-limits", age: 5 * time.Hour, script: func(t *Transcript, _ claude.Home) {
		t.Prompt("Rate-limit the login endpoint").
			Create("auth/limit.go", "package auth\n\nvar loginLimit = rate.Every(12 * time.Second)\n").
			Reply("Logins are limited to five a minute for each account.").
			Prompt("Tell clients when they can try again").
			Edit("auth/login.go", "", "\tw.WriteHeader(429)", "\tw.Header().Set(\"Retry-After\", seconds(wait))\n\tw.WriteHeader(429)").
			Reply("A refused login now carries a `Retry-After` header.").
			Title("Rate-limit the login endpoint")
	}},
	{project: "api", branch: "main", age: 40 * time.Minute, script: func(t *Transcript, _ claude.Home) {
		broken := strings.Replace(paginatorGo, "min(len(items), n*size+size)", "n*size+size-1", 1)
		t.Prompt("The last order on every page is missing").
			Read("orders/page.go", broken).
			Checkpoint("orders/page.go", broken).
			Reply("A slice's upper bound is exclusive, so the `-1` drops one item.").
			Edit("orders/page.go", broken,
				"\treturn items[n*size : n*size+size-1]",
				"\treturn items[n*size : min(len(items), n*size+size)]").
			Bash("go test ./orders", "ok  \torders\t0.01s").
			Reply("Fixed, and a short last page no longer panics:\n\n```go\nreturn items[n*size : min(len(items), n*size+size)]\n```").
			Title("Fix the off-by-one in pagination")
	}},
}
