version: "2"

linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocognit, gocritic, misspell, nolintlint, revive, unconvert, unparam, usestdlibvars]
  settings:
    gocognit:
      min-complexity: 35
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
    # Imports only go down the layers of docs/architecture.md: each rule bars its own layer and those above.
    depguard:
      rules:
        layer-2:
          files: ["**/tui/*.go", "**/internal/web/*.go", "**/internal/hooks/*.go", "!$test"]
          deny:
            - pkg: ccs/internal/cli
            - pkg: ccs/tui
            - pkg: ccs/internal/web
            - pkg: ccs/internal/hooks
        layer-3:
          files: ["**/internal/app/*.go", "!$test"]
          deny:
            - pkg: ccs/internal/cli
            - pkg: ccs/tui
            - pkg: ccs/internal/web
            - pkg: ccs/internal/hooks
        layer-4:
          files: ["**/internal/doctor/*.go", "!$test"]
          deny:
            - pkg: ccs/internal/cli
            - pkg: ccs/tui
            - pkg: ccs/internal/web
            - pkg: ccs/internal/hooks
            - pkg: ccs/internal/app
        layer-5:
          files: ["**/internal/export/*.go", "**/internal/relink/*.go", "**/internal/remote/*.go", "**/internal/bundle/*.go", "**/internal/setup/*.go", "!$test"]
          deny:
            - pkg: ccs/internal/cli
            - pkg: ccs/tui
            - pkg: ccs/internal/web
            - pkg: ccs/internal/hooks
            - pkg: ccs/internal/app
            - pkg: ccs/internal/doctor
            - pkg: ccs/internal/export
            - pkg: ccs/internal/relink
            - pkg: ccs/internal/remote
            - pkg: ccs/internal/bundle
            - pkg: ccs/internal/setup
        layer-6:
          files: ["**/mover/*.go", "**/internal/catalog/*.go", "**/internal/summary/*.go", "**/internal/launch/*.go", "**/internal/pages/*.go", "!$test"]
          deny:
            - pkg: ccs/internal/cli
            - pkg: ccs/tui
            - pkg: ccs/internal/web
            - pkg: ccs/internal/hooks
            - pkg: ccs/internal/app
            - pkg: ccs/internal/doctor
            - pkg: ccs/internal/export
            - pkg: ccs/internal/relink
            - pkg: ccs/internal/remote
            - pkg: ccs/internal/bundle
            - pkg: ccs/internal/setup
            - pkg: ccs/mover
            - pkg: ccs/internal/catalog
            - pkg: ccs/internal/summary
            - pkg: ccs/internal/launch
            - pkg: ccs/internal/pages
        layer-7:
          files: ["**/backup/*.go", "**/internal/archive/*.go", "**/internal/notes/*.go", "**/internal/render/*.go", "**/internal/llm/*.go", "**/internal/config/*.go", "**/demo/*.go", "!$test"]
          deny:
            - pkg: ccs/internal/cli
            - pkg: ccs/tui
            - pkg: ccs/internal/web
            - pkg: ccs/internal/hooks
            - pkg: ccs/internal/app
            - pkg: ccs/internal/doctor
            - pkg: ccs/internal/export
            - pkg: ccs/internal/relink
            - pkg: ccs/internal/remote
            - pkg: ccs/internal/bundle
            - pkg: ccs/internal/setup
            - pkg: ccs/mover
            - pkg: ccs/internal/catalog
            - pkg: ccs/internal/summary
            - pkg: ccs/internal/launch
            - pkg: ccs/internal/pages
            - pkg: ccs/backup
            - pkg: ccs/internal/archive
            - pkg: ccs/internal/notes
            - pkg: ccs/internal/render
            - pkg: ccs/internal/llm
            - pkg: ccs/internal/config
            - pkg: ccs/demo
        layer-8:
          files: ["**/sessions/*.go", "!$test"]
          deny:
            - pkg: ccs/internal/cli
            - pkg: ccs/tui
            - pkg: ccs/internal/web
            - pkg: ccs/internal/hooks
            - pkg: ccs/internal/app
            - pkg: ccs/internal/doctor
            - pkg: ccs/internal/export
            - pkg: ccs/internal/relink
            - pkg: ccs/internal/remote
            - pkg: ccs/internal/bundle
            - pkg: ccs/internal/setup
            - pkg: ccs/mover
            - pkg: ccs/internal/catalog
            - pkg: ccs/internal/summary
            - pkg: ccs/internal/launch
            - pkg: ccs/internal/pages
            - pkg: ccs/backup
            - pkg: ccs/internal/archive
            - pkg: ccs/internal/notes
            - pkg: ccs/internal/render
            - pkg: ccs/internal/llm
            - pkg: ccs/internal/config
            - pkg: ccs/demo
        layer-9:
          files: ["**/internal/disk/*.go", "**/internal/redact/*.go", "**/internal/gitdir/*.go", "**/internal/words/*.go", "**/internal/shell/*.go", "**/plugin/*.go", "!$test"]
          deny:
            - pkg: ccs/internal/cli
            - pkg: ccs/tui
            - pkg: ccs/internal/web
            - pkg: ccs/internal/hooks
            - pkg: ccs/internal/app
            - pkg: ccs/internal/doctor
            - pkg: ccs/internal/export
            - pkg: ccs/internal/relink
            - pkg: ccs/internal/remote
            - pkg: ccs/internal/bundle
            - pkg: ccs/internal/setup
            - pkg: ccs/mover
            - pkg: ccs/internal/catalog
            - pkg: ccs/internal/summary
            - pkg: ccs/internal/launch
            - pkg: ccs/internal/pages
            - pkg: ccs/backup
            - pkg: ccs/internal/archive
            - pkg: ccs/internal/notes
            - pkg: ccs/internal/render
            - pkg: ccs/internal/llm
            - pkg: ccs/internal/config
            - pkg: ccs/demo
            - pkg: ccs/sessions
            - pkg: ccs/internal/disk
            - pkg: ccs/internal/redact
            - pkg: ccs/internal/gitdir
            - pkg: ccs/internal/words
            - pkg: ccs/internal/shell
            - pkg: ccs/plugin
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
