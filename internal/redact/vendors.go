package redact

import "strings"

// vendor is the shape of a service's tokens: a prefix, and at least so many bytes of an alphabet.
// The tests make each one's examples and counter-examples from its row.
type vendor struct {
	kind, prefixes string
	alphabet       func(byte) bool
	shortest       int
}

func isCapitalOrDigit(c byte) bool { return isUpper(c) || isDigit(c) }
func isURLPath(c byte) bool        { return isURLSafe(c) || c == '/' || c == '@' }

func vendors() []vendor {
	return []vendor{
		{"1Password token", "ops_eyJ", isAnyBase64, 40},
		{"Adobe secret", "p8e-", isAlphanumeric, 32},
		{"age key", "AGE-SECRET-KEY-1", isCapitalOrDigit, 40},
		{"Alibaba key", "LTAI", isAlphanumeric, 16},
		{"Anthropic key", "sk-ant-", isURLSafe, 16},
		{"Artifactory token", "AKCp cmVmdGtu", isAlphanumeric, 50},
		{"Atlassian token", "ATATT3 ATCTT3 ATBB", isAnyBase64, 28},
		{"AWS access key", "AKIA ASIA ABIA ACCA", isCapitalOrDigit, 16},
		{"AWS Bedrock key", "ABSK bedrock-api-key-", isBase64, 60},
		{"AWS session token", "IQoJb3JpZ2lu FwoGZXIvYXdz", isBase64, 40},
		{"Brevo key", "xkeysib- xsmtpsib-", isURLSafe, 40},
		{"Buildkite token", "bkua_", isAlphanumeric, 30},
		{"CircleCI token", "CCIPAT_", isWord, 30},
		{"Clojars token", "CLOJARS_", isHex, 50},
		{"Databricks token", "dapi", isHex, 32},
		{"DigitalOcean token", "dop_v1_ doo_v1_ dor_v1_", isAlphanumeric, 20},
		{"Discord webhook", "discord.com/api/webhooks/ discordapp.com/api/webhooks/", isURLPath, 40},
		{"Docker token", "dckr_pat_ dckr_oat_", isURLSafe, 20},
		{"Doppler token", "dp.pt. dp.st. dp.sa. dp.ct.", isName, 30},
		{"Duffel token", "duffel_live_ duffel_test_", isURLSafe, 30},
		{"Dynatrace token", "dt0c01.", isName, 60},
		{"EasyPost token", "EZAK EZTK", isAlphanumeric, 50},
		{"Facebook token", "EAAC EAAM EAAG", isAlphanumeric, 80},
		{"Figma token", "figd_", isURLSafe, 30},
		{"Flutterwave key", "FLWSECK_TEST- FLWSECK-", isURLSafe, 12},
		{"Fly.io token", "fo1_ fm1a_ fm1r_ fm2_", isAnyBase64, 40},
		{"Frame.io token", "fio-u-", isAnyBase64, 50},
		{"GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", isWord, 20},
		{"GitLab token", "glpat- gldt- glrt- glptt- glcbt- glft- gloas- glsoat- glagent- glimt- GR1348941", isName, 20},
		{"Google API key", "AIza", isURLSafe, 30},
		{"Google OAuth secret", "GOCSPX-", isURLSafe, 20},
		{"Google OAuth token", "ya29. 1//0", isName, 30},
		{"Grafana token", "glc_ glsa_ eyJrIjoi", isAnyBase64, 30},
		{"Groq key", "gsk_", isAlphanumeric, 20},
		{"Heroku key", "HRKU-", isURLSafe, 30},
		{"HubSpot token", "pat-na1- pat-eu1-", isURLSafe, 30},
		{"Hugging Face token", "hf_ api_org_", isAlphanumeric, 20},
		{"JSON Web Token", "eyJ", isName, 30},
		{"LangSmith key", "lsv2_pt_ lsv2_sk_", isWord, 30},
		{"Linear key", "lin_api_ lin_oauth_", isAlphanumeric, 30},
		{"Mailgun key", "key-", isHex, 32},
		{"Mapbox token", "sk.eyJ", isName, 40},
		{"Neon key", "napi_ npg_", isAlphanumeric, 12},
		{"Netlify token", "nfp_", isAlphanumeric, 30},
		{"New Relic key", "NRAK- NRII- NRAA-", isURLSafe, 25},
		{"Notion token", "ntn_ secret_", isAlphanumeric, 40},
		{"npm token", "npm_", isAlphanumeric, 20},
		{"NuGet key", "oy2", isAlphanumeric, 43},
		{"NVIDIA key", "nvapi-", isURLSafe, 40},
		{"OpenAI key", "sk-proj- sk-svcacct- sk-admin-", isURLSafe, 20},
		{"OpenRouter key", "sk-or-", isURLSafe, 20},
		{"OpenShift token", "sha256~", isURLSafe, 40},
		{"Perplexity key", "pplx-", isAlphanumeric, 40},
		{"Pinecone key", "pcsk_", isWord, 40},
		{"PlanetScale token", "pscale_tkn_ pscale_pw_ pscale_oauth_", isName, 30},
		{"PostHog key", "phx_", isAlphanumeric, 30},
		{"Postman key", "PMAK-", isURLSafe, 40},
		{"Prefect token", "pnu_", isAlphanumeric, 36},
		{"private key", "LS0tLS1CRUdJTiBSU0EgUFJJVkFURS LS0tLS1CRUdJTiBQUklWQVRF", isBase64, 40}, // PEM, in base64.
		{"private key", "LS0tLS1CRUdJTiBFQyBQUklWQVRF LS0tLS1CRUdJTiBPUEVOU1NI", isBase64, 40},
		{"Pulumi token", "pul-", isHex, 40},
		{"PyPI token", "pypi-Ag", isURLSafe, 20},
		{"ReadMe key", "rdme_", isAlphanumeric, 60},
		{"Render key", "rnd_", isAlphanumeric, 24},
		{"Replicate token", "r8_", isAlphanumeric, 30},
		{"Resend key", "re_", isWord, 32},
		{"RubyGems key", "rubygems_", isHex, 40},
		{"SendGrid key", "SG.", isName, 40},
		{"Sentry token", "sntrys_ sntryu_", isAnyBase64, 40},
		{"Shippo token", "shippo_live_ shippo_test_", isHex, 40},
		{"Shopify token", "shpat_ shpca_ shppa_ shpss_", isAlphanumeric, 20},
		{"Slack token", "xoxa- xoxb- xoxc- xoxd- xoxe- xoxe.xox xoxp- xoxr- xoxs- xapp-", isURLSafe, 10},
		{"Slack webhook", "hooks.slack.com/services/ hooks.slack.com/workflows/ hooks.slack.com/triggers/", isURLPath, 20},
		{"Sonar token", "squ_ sqp_ sqa_", isHex, 40},
		{"Sourcegraph token", "sgp_", isWord, 40},
		{"Square token", "sq0atp- sq0csp-", isURLSafe, 22},
		{"Stripe key", "sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_", isAlphanumeric, 16},
		{"Supabase token", "sbp_ sb_secret_", isURLSafe, 20},
		{"Tailscale key", "tskey-", isURLSafe, 20},
		{"Tavily key", "tvly-", isURLSafe, 24},
		{"Teams webhook", "webhook.office.com/webhookb2/", isURLPath, 40},
		{"Typeform token", "tfp_", isName, 40},
		{"Vault token", "hvs. hvb. hvr.", isURLSafe, 24},
		{"Vercel token", "vcp_ vck_ vercel_blob_rw_", isWord, 24},
		{"webhook secret", "whsec_", isBase64, 20},
		{"xAI key", "xai-", isAlphanumeric, 20},
		{"API key", "sk- sk_", isURLSafe, 20},
	}
}

// reader returns the function that reads the tokens with one of the vendor's prefixes.
func (v vendor) reader(prefix string) func(s *scanner, start, end int) {
	return func(s *scanner, start, end int) {
		if s.text[start:end] != prefix || !s.startsWord(start) {
			return
		}
		body := s.text[end : end+span(s.text[end:], v.alphabet)]
		s.hasRead(end + len(body))
		body = strings.TrimRight(body, ".")
		if len(body) < v.shortest || isAlphanumeric(s.at(end+len(body))) || !v.accepts(prefix, body) {
			return
		}
		// A webhook's address is the secret only from its path on.
		if strings.HasSuffix(prefix, "/") {
			start = end
		}
		s.skipTo(end + len(body))
		s.addSure(start, end+len(body), v.kind)
	}
}

// accepts tells a token from a name or an example that starts like one.
func (v vendor) accepts(prefix, body string) bool {
	switch {
	case prefix == "eyJ":
		return strings.Count(body, ".") >= 2
	case isPlaceholder(body):
		return false
	case len(prefix) == 3:
		return isRandom(body) || isOpaque(body) && all(body, isAlphanumeric)
	}
	return isOpaque(body) || all(body, isUpper)
}

// readInfixed reads the tokens whose mark is in the middle: Telegram's, Terraform's and Azure's.
func readInfixed(s *scanner, markStart, markEnd int) {
	kind, head, alphabet := "Terraform token", isAlphanumeric, isAnyBase64
	switch s.text[markStart:markEnd] {
	case ":AA":
		kind, head, alphabet = "Telegram token", isDigit, isURLSafe
	case "8Q~", "7Q~":
		kind, head = "Azure secret", isName
		alphabet = func(c byte) bool { return isName(c) || c == '~' }
	}
	start := s.skipBack(markStart, head)
	body := s.text[markEnd : markEnd+span(s.text[markEnd:], alphabet)]
	s.hasRead(markEnd + len(body))
	if markStart-start >= 3 && len(body) >= 30 && isOpaque(body) && !isPlaceholder(body) {
		s.skipTo(markEnd + len(body))
		s.addSure(start, markEnd+len(body), kind)
	}
}
