version: "2"

linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocognit, gocritic, lll, misspell, nolintlint, revive, unconvert, unparam, usestdlibvars]
  settings:
    gocognit:
      min-complexity: 25
    misspell:
      ignore-rules: [cancelled, zepplein]
    staticcheck:
      checks: [all, -QF1008]
    revive:
      rules:
        - name: package-comments
        - name: error-return
        - name: error-naming
        - name: indent-error-flow
        - name: var-naming
        - name: unreachable-code
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    lll:
      line-length: 140
      tab-width: 4
    gocritic:
      enabled-checks: [ruleguard]
      settings:
        ruleguard:
          rules: ${config-path}/scripts/lint/rules.go
          failOn: all
    # Imports only go down the layers of docs/architecture.md.
    depguard:
      rules:
        binary-size:
          list-mode: lax
          files: ["$all", "!$test"]
          deny:
            - {pkg: text/template, desc: it makes the linker keep every method}
            - {pkg: html/template, desc: it makes the linker keep every method}
        front-ends:
          list-mode: lax
          files: ["**/tui/*.go", "**/internal/web/*.go", "**/internal/hooks/*.go", "**/internal/mcp/*.go", "!$test"]
          deny: [{pkg: ccs/, desc: it is not in a lower layer}]
          allow: [ccs/internal/wording$, ccs/internal/app$, ccs/internal/doctor$, ccs/internal/export$, ccs/internal/relink$, ccs/internal/remote$,
            ccs/internal/bundle$, ccs/internal/setup$, ccs/internal/secrets$, ccs/internal/blame$, ccs/internal/carry$, ccs/internal/changes$, ccs/internal/search$, ccs/internal/stats$,
            ccs/internal/summary$, ccs/internal/pages$, ccs/mover$, ccs/internal/catalog$, ccs/internal/launch$,
            ccs/backup$, ccs/internal/archive$, ccs/internal/notes$, ccs/internal/render$, ccs/internal/llm$,
            ccs/internal/config$, ccs/internal/cache$, ccs/demo$, ccs/sessions/, ccs/sessions$,
            ccs/internal/rawjson$, ccs/internal/scrub$, ccs/internal/disk$, ccs/internal/redact$, ccs/internal/dates$,
            ccs/internal/words$, ccs/internal/syntax$, ccs/internal/text$, ccs/internal/anypath$, ccs/internal/gitdir$, ccs/internal/gitlog$,
            ccs/internal/shell$, ccs/internal/debuglog$, ccs/internal/parallel$, ccs/internal/hashset$, ccs/internal/order$, ccs/internal/heap$, ccs/plugin$]
        wording:
          list-mode: lax
          files: ["**/internal/wording/*.go", "!$test"]
          deny: [{pkg: ccs/, desc: it is not in a lower layer}]
          allow: [ccs/internal/app$, ccs/internal/doctor$, ccs/internal/export$, ccs/internal/relink$, ccs/internal/remote$, ccs/internal/bundle$,
            ccs/internal/setup$, ccs/internal/secrets$, ccs/internal/blame$, ccs/internal/carry$, ccs/internal/changes$, ccs/internal/search$, ccs/internal/stats$, ccs/internal/summary$,
            ccs/internal/pages$, ccs/mover$, ccs/internal/catalog$, ccs/internal/launch$, ccs/backup$,
            ccs/internal/archive$, ccs/internal/notes$, ccs/internal/render$, ccs/internal/llm$,
            ccs/internal/config$, ccs/internal/cache$, ccs/demo$, ccs/sessions/, ccs/sessions$,
            ccs/internal/rawjson$, ccs/internal/scrub$, ccs/internal/disk$, ccs/internal/redact$, ccs/internal/dates$,
            ccs/internal/words$, ccs/internal/syntax$, ccs/internal/text$, ccs/internal/anypath$, ccs/internal/gitdir$, ccs/internal/gitlog$,
            ccs/internal/shell$, ccs/internal/debuglog$, ccs/internal/parallel$, ccs/internal/hashset$, ccs/internal/order$, ccs/internal/heap$, ccs/plugin$]
        app:
          list-mode: lax
          files: ["**/internal/app/*.go", "!$test"]
          deny: [{pkg: ccs/, desc: it is not in a lower layer}]
          allow: [ccs/internal/doctor$, ccs/internal/export$, ccs/internal/relink$, ccs/internal/remote$, ccs/internal/bundle$,
            ccs/internal/setup$, ccs/internal/secrets$, ccs/internal/blame$, ccs/internal/carry$, ccs/internal/changes$, ccs/internal/search$, ccs/internal/stats$, ccs/internal/summary$,
            ccs/internal/pages$, ccs/mover$, ccs/internal/catalog$, ccs/internal/launch$, ccs/backup$,
            ccs/internal/archive$, ccs/internal/notes$, ccs/internal/render$, ccs/internal/llm$,
            ccs/internal/config$, ccs/internal/cache$, ccs/demo$, ccs/sessions/, ccs/sessions$,
            ccs/internal/rawjson$, ccs/internal/scrub$, ccs/internal/disk$, ccs/internal/redact$, ccs/internal/dates$,
            ccs/internal/words$, ccs/internal/syntax$, ccs/internal/text$, ccs/internal/anypath$, ccs/internal/gitdir$, ccs/internal/gitlog$,
            ccs/internal/shell$, ccs/internal/debuglog$, ccs/internal/parallel$, ccs/internal/hashset$, ccs/internal/order$, ccs/internal/heap$, ccs/plugin$]
        doctor:
          list-mode: lax
          files: ["**/internal/doctor/*.go", "!$test"]
          deny: [{pkg: ccs/, desc: it is not in a lower layer}]
          allow: [ccs/internal/export$, ccs/internal/relink$, ccs/internal/remote$, ccs/internal/bundle$, ccs/internal/setup$, ccs/internal/secrets$, ccs/internal/blame$, ccs/internal/carry$, ccs/internal/changes$,
            ccs/internal/search$, ccs/internal/stats$, ccs/internal/summary$, ccs/internal/pages$, ccs/mover$,
            ccs/internal/catalog$, ccs/internal/launch$, ccs/backup$, ccs/internal/archive$, ccs/internal/notes$,
            ccs/internal/render$, ccs/internal/llm$, ccs/internal/config$, ccs/internal/cache$, ccs/demo$,
            ccs/sessions/, ccs/sessions$, ccs/internal/rawjson$, ccs/internal/scrub$, ccs/internal/disk$, ccs/internal/redact$,
            ccs/internal/dates$, ccs/internal/words$, ccs/internal/syntax$, ccs/internal/text$, ccs/internal/anypath$,
            ccs/internal/gitdir$, ccs/internal/gitlog$, ccs/internal/shell$, ccs/internal/debuglog$, ccs/internal/parallel$, ccs/internal/hashset$, ccs/internal/order$, ccs/internal/heap$, ccs/plugin$]
        features:
          list-mode: lax
          files: ["**/internal/export/*.go", "**/internal/relink/*.go", "**/internal/remote/*.go", "**/internal/bundle/*.go", "**/internal/setup/*.go", "**/internal/secrets/*.go", "**/internal/changes/*.go", "**/internal/blame/*.go", "**/internal/carry/*.go", "!$test"]
          deny: [{pkg: ccs/, desc: it is not in a lower layer}]
          allow: [ccs/internal/search$, ccs/internal/stats$, ccs/internal/summary$, ccs/internal/pages$, ccs/mover$,
            ccs/internal/catalog$, ccs/internal/launch$, ccs/backup$, ccs/internal/archive$, ccs/internal/notes$,
            ccs/internal/render$, ccs/internal/llm$, ccs/internal/config$, ccs/internal/cache$, ccs/demo$,
            ccs/sessions/, ccs/sessions$, ccs/internal/rawjson$, ccs/internal/scrub$, ccs/internal/disk$, ccs/internal/redact$,
            ccs/internal/dates$, ccs/internal/words$, ccs/internal/syntax$, ccs/internal/text$, ccs/internal/anypath$,
            ccs/internal/gitdir$, ccs/internal/gitlog$, ccs/internal/shell$, ccs/internal/debuglog$, ccs/internal/parallel$, ccs/internal/hashset$, ccs/internal/order$, ccs/internal/heap$, ccs/plugin$]
        questions:
          list-mode: lax
          files: ["**/internal/search/*.go", "**/internal/stats/*.go", "**/internal/pages/*.go", "!$test"]
          deny: [{pkg: ccs/, desc: it is not in a lower layer}]
          allow: [ccs/mover$, ccs/internal/catalog$, ccs/internal/launch$, ccs/backup$, ccs/internal/archive$, ccs/internal/notes$,
            ccs/internal/render$, ccs/internal/llm$, ccs/internal/config$, ccs/internal/cache$, ccs/demo$,
            ccs/sessions/, ccs/sessions$, ccs/internal/rawjson$, ccs/internal/scrub$, ccs/internal/disk$, ccs/internal/redact$,
            ccs/internal/dates$, ccs/internal/words$, ccs/internal/syntax$, ccs/internal/text$, ccs/internal/anypath$,
            ccs/internal/gitdir$, ccs/internal/gitlog$, ccs/internal/shell$, ccs/internal/debuglog$, ccs/internal/parallel$, ccs/internal/hashset$, ccs/internal/order$, ccs/internal/heap$, ccs/plugin$]
        changes-and-catalog:
          list-mode: lax
          files: ["**/mover/*.go", "**/internal/catalog/*.go", "**/internal/launch/*.go", "!$test"]
          deny: [{pkg: ccs/, desc: it is not in a lower layer}]
          allow: [ccs/internal/summary$, ccs/backup$, ccs/internal/archive$, ccs/internal/notes$, ccs/internal/render$, ccs/internal/llm$,
            ccs/internal/config$, ccs/internal/cache$, ccs/demo$, ccs/sessions/, ccs/sessions$,
            ccs/internal/rawjson$, ccs/internal/scrub$, ccs/internal/disk$, ccs/internal/redact$, ccs/internal/dates$,
            ccs/internal/words$, ccs/internal/syntax$, ccs/internal/text$, ccs/internal/anypath$, ccs/internal/gitdir$, ccs/internal/gitlog$,
            ccs/internal/shell$, ccs/internal/debuglog$, ccs/internal/parallel$, ccs/internal/hashset$, ccs/internal/order$, ccs/internal/heap$, ccs/plugin$]
        summary:
          list-mode: lax
          files: ["**/internal/summary/*.go", "!$test"]
          deny: [{pkg: ccs/, desc: it is not in a lower layer}]
          allow: [ccs/internal/llm$, ccs/sessions$, ccs/internal/redact$, ccs/internal/text$, ccs/internal/anypath$]
        stores:
          list-mode: lax
          files: ["**/backup/*.go", "**/internal/archive/*.go", "**/internal/notes/*.go", "**/internal/render/*.go", "**/internal/llm/*.go", "**/internal/config/*.go", "**/internal/cache/*.go", "**/demo/*.go", "!$test"]
          deny: [{pkg: ccs/, desc: it is not in a lower layer}]
          allow: [ccs/sessions/, ccs/sessions$, ccs/internal/rawjson$, ccs/internal/scrub$, ccs/internal/disk$, ccs/internal/redact$,
            ccs/internal/dates$, ccs/internal/words$, ccs/internal/syntax$, ccs/internal/text$, ccs/internal/anypath$,
            ccs/internal/gitdir$, ccs/internal/gitlog$, ccs/internal/shell$, ccs/internal/debuglog$, ccs/internal/parallel$, ccs/internal/hashset$, ccs/internal/order$, ccs/internal/heap$, ccs/plugin$]
        formats:
          list-mode: lax
          files: ["**/sessions/claude/*.go", "**/sessions/codex/*.go", "**/sessions/gemini/*.go", "!$test"]
          deny: [{pkg: ccs/, desc: it is not in a lower layer}]
          allow: [ccs/sessions$, ccs/internal/rawjson$, ccs/internal/scrub$, ccs/internal/disk$, ccs/internal/redact$, ccs/internal/dates$,
            ccs/internal/words$, ccs/internal/syntax$, ccs/internal/text$, ccs/internal/anypath$, ccs/internal/gitdir$, ccs/internal/gitlog$,
            ccs/internal/shell$, ccs/internal/debuglog$, ccs/internal/parallel$, ccs/internal/hashset$, ccs/internal/order$, ccs/internal/heap$, ccs/plugin$]
        model:
          list-mode: lax
          files: ["**/sessions/*.go", "!$test"]
          deny: [{pkg: ccs/, desc: it is not in a lower layer}]
          allow: [ccs/internal/rawjson$, ccs/internal/scrub$, ccs/internal/disk$, ccs/internal/redact$, ccs/internal/dates$, ccs/internal/words$, ccs/internal/syntax$,
            ccs/internal/text$, ccs/internal/anypath$, ccs/internal/gitdir$, ccs/internal/gitlog$, ccs/internal/shell$,
            ccs/internal/debuglog$, ccs/internal/parallel$, ccs/internal/hashset$, ccs/internal/order$, ccs/internal/heap$, ccs/plugin$]
        json:
          list-mode: lax
          files: ["**/internal/rawjson/*.go", "**/internal/words/*.go", "**/internal/scrub/*.go", "!$test"]
          deny: [{pkg: ccs/, desc: it is not in a lower layer}]
          allow: [ccs/internal/disk$, ccs/internal/redact$, ccs/internal/dates$, ccs/internal/words$, ccs/internal/syntax$, ccs/internal/text$,
            ccs/internal/anypath$, ccs/internal/gitdir$, ccs/internal/gitlog$, ccs/internal/shell$, ccs/internal/debuglog$, ccs/internal/parallel$, ccs/internal/hashset$, ccs/internal/order$, ccs/internal/heap$, ccs/plugin$]
        helpers:
          list-mode: lax
          files: ["**/internal/disk/*.go", "**/internal/redact/*.go", "**/internal/dates/*.go", "**/internal/syntax/*.go", "**/internal/text/*.go", "**/internal/anypath/*.go", "**/internal/gitdir/*.go", "**/internal/gitlog/*.go", "**/internal/shell/*.go", "**/internal/debuglog/*.go", "**/internal/parallel/*.go", "**/internal/hashset/*.go", "**/internal/heap/*.go", "**/plugin/*.go", "!$test"]
          deny: [{pkg: ccs/, desc: it is not in a lower layer}]
  exclusions:
    rules:
      # Closing something that was only read cannot lose data.
      - linters: [errcheck]
        source: 'defer .*\.Close\(\)'

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
